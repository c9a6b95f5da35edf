set(samples ${PROJECT_SOURCE_DIR}/samples/doca_dpa)
foreach(level O0 O2)
  softdpa_add_dpa_program(watch_${level} APP_NAME app_${level} SOURCES program/device.c
                          OPTIONS -${level} -I${samples})
endforeach()
add_executable(watched program/host.c)
target_include_directories(watched PRIVATE ${samples})
target_compile_definitions(watched PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
target_link_libraries(watched PRIVATE doca_rdma doca_dpa doca_common watch_O0 watch_O2)

find_package(nlohmann_json REQUIRED)
softdpa_add_test(watch DEPENDS watched softdpa dpa-ps dpacc
                 LIBRARIES softdpa_trace nlohmann_json::nlohmann_json)
target_compile_definitions(watch_test PRIVATE "WATCHED=\"$<TARGET_FILE:watched>\"")
