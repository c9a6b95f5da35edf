softdpa_add_dpa_program(echo_bench_app APP_NAME sample_app SOURCES device.c)
softdpa_add_benchmark(echo host.c)
target_link_libraries(echo_bench PRIVATE echo_bench_app doca_rdma)
