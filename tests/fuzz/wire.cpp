#include "../roce/untrusted_input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  softdpa::test::check_untrusted_input({data, size});
  return 0;
}
