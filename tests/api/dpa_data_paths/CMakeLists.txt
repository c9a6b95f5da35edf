file(GLOB device_sources CONFIGURE_DEPENDS device/*.c)
foreach(level O0 O2)
  softdpa_add_dpa_program(data_paths_${level} APP_NAME app_${level} SOURCES ${device_sources} OPTIONS -${level})
endforeach()
add_executable(stuck programs/host.c)
target_include_directories(stuck PRIVATE ${PROJECT_SOURCE_DIR}/samples/doca_dpa)
target_link_libraries(stuck PRIVATE doca_rdma doca_dpa doca_common data_paths_O2)
target_compile_definitions(stuck PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)

softdpa_add_test(dpa_data_paths DEPENDS stuck softdpa
  LIBRARIES softdpa_core doca_comch doca_verbs doca_rdma doca_dpa doca_common data_paths_O0 data_paths_O2)
target_sources(dpa_data_paths_test PRIVATE ../doca_dpa/fixture.cpp)
target_compile_definitions(dpa_data_paths_test PRIVATE DOCA_ALLOW_EXPERIMENTAL_API
                           STUCK="$<TARGET_FILE:stuck>")
