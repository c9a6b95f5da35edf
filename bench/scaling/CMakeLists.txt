softdpa_add_dpa_program(scaling_bench_app APP_NAME scaling_app SOURCES device.c OPTIONS -O2)
softdpa_add_benchmark(scaling main.cpp)
target_link_libraries(scaling_bench PRIVATE scaling_bench_app ibverbs ${CMAKE_DL_LIBS})
target_include_directories(scaling_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
