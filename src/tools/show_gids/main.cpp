// Prints the ports' GID tables, in the columns that scripts cut from the tool of this name.
#include <fmt/core.h>

#include "roce/wire.h"
#include "runtime/card.h"

namespace {

using namespace softdpa;

void print_gids(std::span<const card::Function> functions) {
  fmt::print("DEV\tPORT\tINDEX\tGID\t\t\t\t\tIPv4  \t\tVER\tDEV\n");
  fmt::print("---\t----\t-----\t---\t\t\t\t\t------------  \t---\t---\n");
  u32 total = 0;
  for (const card::Function& function : functions) {
    u32 index = 0;
    for (const auto& [gid, version] : function.gids()) {
      const std::string ipv4 = roce::is_ipv4(gid) ? card::to_ip_string(gid) + "  " : "\t";
      fmt::print("{}\t1\t{}\t{}\t{}\tv{}\t{}\n", function.name, index++, card::to_string(gid), ipv4,
                 version, function.interface);
    }
    total += index;
  }
  fmt::print("n_gids_found={}\n", total);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view argument = argc > 1 ? argv[1] : "";
  if (argc > 2 || argument.starts_with('-')) {
    const bool asked = argument == "-h" || argument == "--help";
    std::fputs("usage: show_gids [DEVICE]\n", asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  try {
    const card::Card& card = runtime::card();
    print_gids(argc > 1 ? std::span(&card.function(argument), 1) : card.functions());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "show_gids: %s\n", error.what());
    return 1;
  }
}
