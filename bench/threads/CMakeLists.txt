softdpa_add_dpa_program(threads_bench_app APP_NAME threads_bench_app SOURCES device.c OPTIONS -O2)
softdpa_add_benchmark(threads main.cpp)
target_link_libraries(threads_bench PRIVATE threads_bench_app)
