#include "listing.h"

#include "base/text.h"
#include "capabilities.h"
#include "doca/device.h"

namespace softdpa::caps {
namespace {

template <class Value>
void print_field(int depth, std::string_view name, const Value& value) {
  fmt::print("{:{}}{:{}} {}\n", "", 4 * depth, name, 52 - 4 * depth, value);
}

}  // namespace

void print_device(const doca_devinfo* device) {
  const card::Function& function = live(device).function();
  fmt::print("PCI: {}\n", to_string(function.pci));
  print_field(1, "ibdev_name", function.name);
  print_field(1, "iface_name", function.interface);
  print_field(1, "iface_index", function.interface_index);
  print_field(1, "pci_func_type", name_of(function.type));
  print_field(1, "uplink_ib_port", 1);
  print_field(1, "mac_addr", card::to_string(function.mac()));
  print_field(1, "ipv4_addr", card::to_string(function.ipv4));
  print_field(1, "ipv6_addr", card::to_string(card::link_local_gid(function.mac())));
}

void print_representors(const doca_devinfo* device) {
  const card::Function& manager = live(device).function();
  const std::vector<card::Representor> representors = live(device).card().representors(manager);
  if (!representors.empty()) fmt::print("PCI: {}\n", to_string(manager.pci));
  for (const card::Representor& representor : representors) {
    fmt::print("    representor-PCI: {}\n", to_string(representor.function->pci));
    print_field(2, "iface_name", representor.interface);
    print_field(2, "iface_index", representor.interface_index);
    print_field(2, "pci_func_type", name_of(representor.function->type));
    print_field(2, "vuid", representor.vuid);
  }
}

void print_capabilities(const doca_devinfo* device, std::string_view library) {
  for (const Library& each : libraries()) {
    if (each.query == nullptr || (!library.empty() && library != each.name)) continue;
    fmt::print("    {}\n", each.name);
    for (const auto& [name, value] : each.query(device)) {
      const bool* const supported = std::get_if<bool>(&value);
      print_field(2, name,
                  supported == nullptr ? std::get<std::string>(value)
                  : *supported         ? "supported"
                                       : "unsupported");
    }
  }
}

void print_libraries() {
  for (const Library& library : libraries()) print_field(0, library.name, "installed");
}

void require_library(std::string_view name) {
  std::string known;
  for (const Library& library : libraries()) {
    if (library.name == name) return;
    known += fmt::format(", {}", library.name);
  }
  fail(Status::not_found, "there is no library '{}'; there are {}", printable(name),
       known.substr(2));
}

}  // namespace softdpa::caps
