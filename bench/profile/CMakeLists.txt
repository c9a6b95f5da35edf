softdpa_add_dpa_program(profile_bench_app APP_NAME profile_bench_app
  SOURCES device.c ../engine/device.c ../engine/kernels.c OPTIONS -O2)
softdpa_add_benchmark(profile main.cpp)
target_link_libraries(profile_bench PRIVATE profile_bench_app softdpa_base)
target_compile_definitions(profile_bench PRIVATE SOFTDPA_TOOL="$<TARGET_FILE:softdpa>")
add_dependencies(profile_bench softdpa)
