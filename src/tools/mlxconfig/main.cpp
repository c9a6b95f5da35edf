#include <cstdio>
#include <filesystem>

#include "tools.h"

int main(int argc, char** argv) {
  using namespace softdpa::mft;
  const std::string name = std::filesystem::path(argc > 0 ? argv[0] : "").filename();
  const Words words(argv + (argc > 0), argv + argc);
  const bool counts = name == "pcc_counters.sh" || name == "doca_pcc_counter";
  try {
    if (counts) return show_counters(words);
    if (name == "mlxfwreset") return reset_firmware(words);
    if (name == "flint" || name == "mstflint") return query_flash(words);
    return name == "mlxreg" ? access_register(words) : configure(words);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s %s\n", counts ? "ERROR:" : "-E-", error.what());
    return 1;
  }
}
