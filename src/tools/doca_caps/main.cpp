#include <doca_argp.h>
#include <doca_version.h>

#include <filesystem>

#include "doca/device.h"
#include "json.h"
#include "listing.h"
#include "runtime/card.h"
#include "runtime/environment.h"

namespace softdpa::caps {
namespace {

struct Request {
  bool devices = false;
  bool representors = false;
  bool libraries = false;
  std::string device;
  std::string library;
};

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

bool read_options(int argc, char** argv, Request& request) {
  doca_argp_init("doca_caps", &request);
  add_option("", "list-devs", "", "List the devices and their capabilities (the default)",
             store<&Request::devices>);
  add_option("", "list-rep-devs", "", "List the representors", store<&Request::representors>);
  add_option("", "list-libs", "", "List the libraries", store<&Request::libraries>);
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

/// An address selects a PF together with its subfunctions.
std::vector<std::unique_ptr<doca::DeviceInfo>> chosen_devices(const std::string& name) {
  auto devices = doca::describe_devices(runtime::card());
  if (name.empty()) return devices;
  const card::Function& named = runtime::card().function(name);
  std::erase_if(devices, [&](const auto& device) {
    return &device->function() != &named && card::parse_pci_address(name) != device->function().pci;
  });
  return devices;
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

void answer(const Request& request) {
  if (!request.library.empty()) require_library(request.library);
  const auto devices = chosen_devices(request.device);
  if (request.libraries) print_libraries();
  if (request.devices || (!request.libraries && !request.representors)) {
    for (const auto& device : devices) {
      print_device(device.get());
      print_capabilities(device.get(), request.library);
    }
  }
  if (!request.representors) return;
  for (const auto& device : devices) print_representors(device.get());
  if (runtime::card().side() == card::Side::host) {
    std::fputs("doca_caps: only the Arm side (SOFTDPA_SIDE=dpu) has representors\n", stderr);
  }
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
    caps::answer(request);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
