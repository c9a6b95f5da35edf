#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "parsers.h"

namespace {

const softdpa::test::FuzzedParser& chosen() {
  return *std::ranges::find(softdpa::test::fuzzed_parsers(), PARSER,
                            &softdpa::test::FuzzedParser::name);
}

}  // namespace

/// scripts/fuzz runs us beside the folder `corpus`.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  setenv("SOFTDPA_HOME", std::filesystem::absolute("home").c_str(), 1);
  std::filesystem::create_directory("corpus");
  int count = 0;
  for (const std::string& seed : chosen().seeds())
    softdpa::write_file("corpus/seed-" + std::to_string(++count), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen().accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
