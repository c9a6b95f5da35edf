set(samples ${PROJECT_SOURCE_DIR}/samples/doca_dpa)
foreach(level O0 O2)
  softdpa_add_dpa_program(watch_${level} APP_NAME app_${level} SOURCES program/device.c
                          OPTIONS -${level} -I${samples})
endforeach()
add_executable(watched program/host.c)
target_include_directories(watched PRIVATE ${samples})
target_compile_definitions(watched PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
target_link_libraries(watched PRIVATE doca_rdma doca_dpa doca_common watch_O0 watch_O2)

softdpa_add_dpa_program(watch_flexio APP_NAME flex_app SOURCES program/flexio_device.c)
add_executable(watched_flexio program/flexio_host.c)
target_include_directories(watched_flexio PRIVATE ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(watched_flexio PRIVATE flexio mlx5 ibverbs watch_flexio)

find_package(nlohmann_json REQUIRED)
softdpa_add_test(watch DEPENDS watched watched_flexio softdpa dpa-ps dpacc
                 LIBRARIES softdpa_trace nlohmann_json::nlohmann_json)
target_compile_definitions(watch_test PRIVATE "WATCHED=\"$<TARGET_FILE:watched>\""
                           "WATCHED_FLEXIO=\"$<TARGET_FILE:watched_flexio>\"")
