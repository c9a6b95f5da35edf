softdpa_add_benchmark(idle_qps idle_qps.cpp)
target_link_libraries(idle_qps_bench PRIVATE ibverbs)
target_include_directories(idle_qps_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
