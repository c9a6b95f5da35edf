# Every preset compiles the fuzzers. Only `fuzz`, which has clang's libFuzzer, links them.
if(SOFTDPA_SANITIZE MATCHES fuzzer)
  add_executable(wire_fuzzer wire.cpp)
  target_compile_options(wire_fuzzer PRIVATE -O1)
  target_link_options(wire_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(wire_fuzzer OBJECT wire.cpp)
endif()
target_link_libraries(wire_fuzzer PRIVATE softdpa_roce)
