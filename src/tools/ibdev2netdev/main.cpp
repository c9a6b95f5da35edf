// Prints which network interface goes with each verbs device.
#include <fmt/core.h>

#include "runtime/card.h"

int main(int argc, char** argv) {
  using namespace softdpa;
  const std::string_view option = argc > 1 ? argv[1] : "";
  const bool verbose = option == "-v" || option == "--verbose";
  if (argc > 1 + verbose) {
    const bool asked = option == "-h" || option == "--help";
    std::fputs("usage: ibdev2netdev [-v]\n", asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  try {
    const card::Model& model = runtime::card().model();
    for (const card::Function& function : runtime::card().functions()) {
      if (verbose) {
        fmt::print("{} {} (MT{} - {}) {} fw {} port 1 (ACTIVE)", card::to_string(function.pci),
                   function.name, model.part_id, model.board_id, model.product, model.firmware);
      } else {
        fmt::print("{} port 1", function.name);
      }
      fmt::print(" ==> {} (Up)\n", function.interface);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ibdev2netdev: %s\n", error.what());
    return 1;
  }
}
