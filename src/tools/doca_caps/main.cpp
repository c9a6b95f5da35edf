#include <doca_argp.h>
#include <doca_version.h>

#include <algorithm>
#include <filesystem>

#include "json.h"
#include "listing.h"
#include "runtime/environment.h"

namespace softdpa::caps {
namespace {

template <auto member>
doca_error_t store(void* value, void* request) {
  auto& field = static_cast<Request*>(request)->*member;
  if constexpr (std::is_same_v<decltype(field), bool&>) {
    field = *static_cast<bool*>(value);
  } else {
    field = static_cast<const char*>(value);
  }
  return DOCA_SUCCESS;
}

void add_option(const char* letter, const char* name, const char* value, const char* help,
                doca_argp_param_cb_t callback) {
  doca_argp_param* param = nullptr;
  doca_argp_param_create(&param);
  doca_argp_param_set_short_name(param, letter);
  doca_argp_param_set_long_name(param, name);
  doca_argp_param_set_arguments(param, value);
  doca_argp_param_set_description(param, help);
  doca_argp_param_set_type(param, *value == '\0' ? DOCA_ARGP_TYPE_BOOLEAN : DOCA_ARGP_TYPE_STRING);
  doca_argp_param_set_callback(param, callback);
  doca_argp_register_param(param);
}

/// To the parser, --json names a file of options. With no file it asks for JSON.
bool take_bare_json(int& argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]) != "--json" || (i + 1 < argc && argv[i + 1][0] != '-')) continue;
    std::copy(argv + i + 1, argv + argc + 1, argv + i);
    --argc;
    return true;
  }
  return false;
}

bool read_options(int argc, char** argv, Request& request) {
  request.json = take_bare_json(argc, argv);
  doca_argp_init("doca_caps", &request);
  add_option("", "list-devs", "",
             "List the devices and their capabilities (the default); --json with no path prints "
             "any list as JSON",
             store<&Request::devices>);
  add_option("", "list-rep-devs", "", "List the representors", store<&Request::representors>);
  add_option("", "list-libs", "", "List the libraries", store<&Request::libraries>);
  add_option("", "list-loggers", "", "List the libraries' loggers", store<&Request::loggers>);
  add_option("p", "pci-addr", "<device>", "Only this PCI address, or mlx5_N",
             store<&Request::device>);
  add_option("b", "lib", "<name>", "Only this library's capabilities", store<&Request::library>);
  doca_argp_register_version_callback([](void*, void*) {
    std::puts(doca_version_runtime());
    return DOCA_SUCCESS;
  });
  const doca_error_t result = doca_argp_start(argc, argv);
  doca_argp_destroy();
  return result == DOCA_SUCCESS;
}

/// Returns the exit status.
int print_json(const std::string& name, int argc, char** argv, std::string (*make)()) {
  const std::string_view option = argc > 1 ? argv[1] : "--json";
  const bool wants_help = option == "--help" || option == "-h";
  if (argc > 2 || option != "--json") {
    fmt::print(wants_help ? stdout : stderr,
               "Usage: {} [--json]\nPrints one JSON object; docs/commands.md describes it.\n",
               name);
    return wants_help ? 0 : 2;
  }
  fmt::print("{}\n", make());
  return 0;
}

}  // namespace
}  // namespace softdpa::caps

int main(int argc, char** argv) {
  using namespace softdpa;
  try {
    runtime::log().redirect(LogLevel::off, {});  // A refusal is an answer here, and gets printed.
    const std::string name = std::filesystem::path(argv[0]).filename();
    if (name == "doca-env") return caps::print_json(name, argc, argv, caps::environment_json);
    if (name == "doca-capability-snapshot")
      return caps::print_json(name, argc, argv, caps::snapshot_json);
    caps::Request request;
    if (!caps::read_options(argc, argv, request)) return 2;
    caps::print_listing(request);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
