#include <cstdio>
#include <filesystem>

#include "base/status.h"
#include "commands.h"

int main(int argc, char** argv) {
  using namespace softdpa::admin;
  if (argc < 1) return 2;
  const bool manages_eus = std::filesystem::path(argv[0]).filename() == "dpaeumgmt";
  try {
    const Request request = (manages_eus ? parse_dpaeumgmt : parse_softdpa)(argc, argv);
    if (request.command != nullptr) request.command(request);
    if (std::fflush(stdout) != 0) softdpa::fail_errno("cannot write the output");
    return request.status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", manages_eus ? "dpaeumgmt" : "softdpa", error.what());
    return 1;
  }
}
