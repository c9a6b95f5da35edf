#include <fmt/core.h>

#include <filesystem>

#include "runner.h"
#include "tools.h"

namespace softdpa::dpacc {
namespace {

void run_tool(const std::string& name, const Words& arguments) {
  if (name == "dpa-app-attributes2blob") return run_attributes2blob(arguments);
  if (name == "dpacc-extract") return run_extract(arguments);
  if (name == "dpa-clang") return run_clang(arguments);
  if (name == "dpa-objdump") return run_objdump(arguments);
  if (name == "dpa-ar" || name == "dpa-nm" || name == "dpa-size") {
    return run_llvm_tool("llvm" + name.substr(3), arguments);
  }
  run_dpacc(arguments);
}

}  // namespace
}  // namespace softdpa::dpacc

int main(int argc, char** argv) {
  if (argc < 1) return 2;
  const std::string name = std::filesystem::path(argv[0]).filename();
  try {
    softdpa::dpacc::run_tool(name, {argv + 1, argv + argc});
    return 0;
  } catch (const softdpa::dpacc::Interrupted& interrupted) {
    interrupted.end_process();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", name.c_str(), error.what());
  }
  return 1;
}
