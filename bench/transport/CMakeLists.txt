add_executable(idle_qps_bench idle_qps.cpp)
target_link_libraries(idle_qps_bench PRIVATE ibverbs fmt::fmt)
target_include_directories(idle_qps_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
