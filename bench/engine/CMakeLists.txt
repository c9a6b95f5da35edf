# The native peer is scalar code from the compiler that dpacc uses.
find_program(NATIVE_CLANG NAMES clang-19 clang REQUIRED)
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels.c)
set(linux ${CMAKE_CURRENT_SOURCE_DIR}/linux.c)
add_custom_command(OUTPUT native.o DEPENDS ${kernels} kernels.h
  COMMAND ${NATIVE_CLANG} -O2 -fPIC -fno-vectorize -fno-slp-vectorize -c ${kernels} -o native.o)
add_custom_command(OUTPUT linux_kernels DEPENDS ${kernels} ${linux} kernels.h dpacc device_toolchain
  COMMAND ${SOFTDPA_PREFIX}/tools/dpa-clang -O2 ${kernels} ${linux} -Wl,-e,linux_start -o linux_kernels)
softdpa_add_dpa_program(engine_bench_app APP_NAME engine_bench_app SOURCES device.c kernels.c OPTIONS -O2)

softdpa_add_benchmark(engine main.cpp native.o linux_kernels)
target_link_libraries(engine_bench PRIVATE engine_bench_app softdpa_base)
target_compile_definitions(engine_bench PRIVATE QEMU_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/linux_kernels")
