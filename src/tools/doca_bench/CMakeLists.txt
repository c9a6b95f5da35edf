find_package(CLI11 REQUIRED)
softdpa_add_tool(doca_bench LIBRARIES softdpa_base doca_common doca_dma doca_rdma CLI11::CLI11)
target_compile_definitions(doca_bench PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)  # a third of the time to build
