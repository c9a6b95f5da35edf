set(tool ${PROJECT_SOURCE_DIR}/src/tools/doca_bench)
softdpa_add_test(doca_bench DEPENDS doca_bench)
target_sources(doca_bench_test PRIVATE ${tool}/latencies.cpp)
target_include_directories(doca_bench_test PRIVATE ${tool})
