softdpa_add_dpa_program(hello_bench_app APP_NAME sample_app
                        SOURCES ${PROJECT_SOURCE_DIR}/samples/doca_dpa/dpa_kernel_launch/device.c)
softdpa_add_benchmark(hello hello.c)
target_link_libraries(hello_bench PRIVATE hello_bench_app)
