find_package(ZLIB REQUIRED)
softdpa_add_layer(ether USES base roce card nic LIBRARIES ZLIB::ZLIB)
softdpa_tune_hot_path(softdpa_ether)
# Steering keeps a pointer to a frame's headers, and uses it only while the frame is being steered.
target_compile_options(softdpa_ether PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
