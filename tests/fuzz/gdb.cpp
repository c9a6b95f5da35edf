#include "../debug/untrusted_input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  softdpa::test::check_gdb_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
