#include "listing.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "capabilities.h"
#include "doca/device.h"
#include "runtime/card.h"

namespace softdpa::caps {
namespace {

using Tree = nlohmann::ordered_json;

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

std::span<const Library> chosen_libraries(std::string_view name) {
  if (name.empty()) return libraries();
  std::string known;
  for (const Library& library : libraries()) {
    if (library.name == name) return {&library, 1};
    known += fmt::format(", {}", library.name);
  }
  fail(Status::not_found, "there is no library '{}'; there are {}", printable(name),
       known.substr(2));
}

Tree device_tree(const doca::DeviceInfo& device, std::span<const Library> chosen) {
  const card::Function& function = device.function();
  Tree tree{{"pci", to_string(function.pci)},
            {"ibdev_name", function.name},
            {"iface_name", function.interface},
            {"iface_index", function.interface_index},
            {"pci_func_type", name_of(function.type)},
            {"vhca_id", function.vhca_id},
            {"uplink_ib_port", 1},
            {"mac_addr", card::to_string(function.mac())},
            {"ipv4_addr", card::to_string(function.shown_ipv4())},
            {"ipv6_addr", card::to_string(function.shown_ipv6())}};
  for (const Library& library : chosen) {
    if (library.query == nullptr) continue;
    Tree& answers = tree[std::string(library.name)];
    for (const Capability& each : library.query(&device))
      answers[each.name] = std::visit([](const auto& value) { return Tree(value); }, each.value);
  }
  return tree;
}

Tree representors_tree(const doca::DeviceInfo& device) {
  Tree list = Tree::array();
  for (const card::Representor& representor : device.card().representors(device.function())) {
    const card::Function& function = *representor.function;
    Tree tree{{"pci", to_string(function.pci)},
              {"ib_port", list.size() + 2},  // After the uplink.
              {"host_index", function.side == card::Side::host ? 1 : 0},
              {"pf_index", function.port},
              {"pci_func_type", name_of(function.type)},
              {"hotplug", "no"},
              {"vuid", representor.vuid},
              {"iface_name", representor.interface},
              {"iface_index", representor.interface_index}};
    if (function.type == card::FunctionType::sf) tree["sf_index"] = function.sf_index;
    list.push_back(std::move(tree));
  }
  return list;
}

Tree listing_tree(const Request& request) {
  const std::span<const Library> chosen = chosen_libraries(request.library);
  const auto devices = chosen_devices(request.device);
  Tree tree{{"version", 1}};
  if (request.libraries) {
    for (const Library& library : chosen)
      tree["libraries"][std::string(library.name)] =
          is_installed(library.name) ? "installed" : "not installed";
  }
  if (request.loggers) tree["loggers"] = Tree::array({"softdpa"});  // The libraries share one.
  if (request.devices || !(request.libraries || request.representors || request.loggers)) {
    for (const auto& device : devices) tree["devices"].push_back(device_tree(*device, chosen));
  }
  if (!request.representors) return tree;
  tree["representors"] = Tree::array();
  for (const auto& device : devices) {
    const Tree list = representors_tree(*device);
    if (list.empty()) continue;
    tree["representors"].push_back(
        {{"pci", to_string(device->function().pci)}, {"representors", list}});
  }
  return tree;
}

std::string word_for(const Tree& value) {
  if (value.is_boolean()) return value == true ? "supported" : "unsupported";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void print_fields(const Tree& object, int indent) {
  for (const auto& field : object.items()) {
    const Tree& value = field.value();
    if (field.key() == "pci") continue;
    if (value.is_object()) {
      fmt::print("{:{}}{}\n", "", indent, field.key());
      print_fields(value, indent + 4);
    } else if (value.is_array()) {
      for (const Tree& representor : value) {
        fmt::print("{:{}}representor-PCI: {}\n", "", indent, word_for(representor["pci"]));
        print_fields(representor, indent + 4);
      }
    } else {
      fmt::print("{:{}}{:{}} {}\n", "", indent, field.key(), 52 - indent, word_for(value));
    }
  }
}

void print_text(const Tree& tree) {
  print_fields(tree.value("libraries", Tree::object()), 0);
  for (const Tree& logger : tree.value("loggers", Tree::array()))
    fmt::print("{}\n", word_for(logger));
  for (const char* const list : {"devices", "representors"}) {
    for (const Tree& device : tree.value(list, Tree::array())) {
      fmt::print("PCI: {}\n", word_for(device["pci"]));
      print_fields(device, 4);
    }
  }
}

}  // namespace

void print_listing(const Request& request) {
  const Tree tree = listing_tree(request);
  if (request.json) {
    fmt::print("{}\n", tree.dump(2));
  } else {
    print_text(tree);
  }
  if (request.representors && runtime::card().side() == card::Side::host)
    std::fputs("doca_caps: only the Arm side (SOFTDPA_SIDE=dpu) has representors\n", stderr);
}

}  // namespace softdpa::caps
