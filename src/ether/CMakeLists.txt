find_package(ZLIB REQUIRED)
softdpa_add_layer(ether USES base roce card nic LIBRARIES ZLIB::ZLIB)
softdpa_tune_hot_path(softdpa_ether)
