#include "card/card.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "card/stored_settings.h"

namespace softdpa::card {
namespace {

constexpr u8 pci_bus = 3;

/// The host's PFs, then the Arm side's, then its SFs.
constexpr u32 functions_per_port = 3;

ExecutionUnits configured_eus(const Settings& settings) {
  try {
    return {static_cast<u32>(settings.eus), settings.eu_groups};
  } catch (const Error& error) {
    fail(Status::bad_config, "setting eu_groups: {}", error.what());
  }
}

const Model& configured_model(const Settings& settings) {
  return settings.model == "stored" ? models().front() : model_named(settings.model);
}

std::string configured_firmware(const Settings& settings) {
  if (settings.firmware.empty()) return std::string(configured_model(settings).firmware);
  try {
    check_firmware_version(settings.firmware);
  } catch (const Error& error) {
    fail(Status::bad_config, "setting firmware: {}", error.what());
  }
  return settings.firmware;
}

/// Firmware is stored for one model, so it does not carry over to another.
Settings with_stored_card(Settings settings, const StoredSettings& stored) {
  const std::string_view model = stored.model().name;
  if (settings.model == "stored") settings.model = model;
  if (settings.model == model && settings.firmware.empty()) settings.firmware = stored.firmware();
  return settings;
}

Model with_firmware(Model model, std::string_view firmware) {
  model.firmware = firmware;
  return model;
}

/// One address for each function, by vHCA ID. Those not given are 127.0.0.1, 127.0.0.2 and so on.
std::vector<Ipv4> configured_addresses(const Settings& settings, size_t count) {
  std::vector<Ipv4> addresses;
  for (const std::string_view text : split(settings.addresses, ", ")) {
    const std::optional<Ipv4> address = parse_ipv4(text);
    if (!address || (*address)[0] == 0 || (*address)[0] >= 224) {
      fail(Status::bad_config, "setting addresses: '{}' is not a unicast IPv4 address",
           printable(text));
    }
    addresses.push_back(*address);
  }
  if (addresses.size() > count) {
    fail(Status::bad_config, "setting addresses: the card has only {} functions", count);
  }
  while (addresses.size() < count) addresses.push_back({127, 0, 0, u8(addresses.size() + 1)});
  for (const Ipv4& address : addresses) {
    if (std::ranges::count(addresses, address) > 1) {
      fail(Status::bad_config, "setting addresses: two functions have {}", to_string(address));
    }
  }
  return addresses;
}

std::string interface_name(Side side, FunctionType type, u32 port) {
  if (type == FunctionType::sf) return fmt::format("enp{}s0f{}s0", pci_bus, port);
  if (side == Side::dpu) return fmt::format("p{}", port);
  return fmt::format("enp{}s0f{}np{}", pci_bus, port, port);
}

std::string mst_path(const Model& model, const Function& function) {
  const std::string card = fmt::format("/dev/mst/mt{}_pciconf0", model.part_id);
  return function.port == 0 ? card : fmt::format("{}.{}", card, function.port);
}

}  // namespace

std::array<GidEntry, 4> Function::gids() const {
  const Gid local = network ? address() : link_local_gid(mac());
  return {{{local, 1}, {local, 2}, {address(), 1}, {address(), 2}}};
}

Card::Card(const Settings& settings)
    : firmware_(configured_firmware(settings)),
      model_(with_firmware(configured_model(settings), firmware_)),
      side_(settings.side == "dpu" ? Side::dpu : Side::host),
      eus_(configured_eus(settings)) {
  if (side_ == Side::dpu && !model_.has_arm_cores)
    fail(Status::bad_config, "setting side: a {} has no Arm side", model_.product);
  const std::vector<Ipv4> addresses = configured_addresses(
      settings, model_.ports * (model_.has_arm_cores ? functions_per_port : 1));
  const std::optional network =
      settings.address.empty() ? std::nullopt : std::optional(attach_to(settings.address));
  const auto add_on_each_port = [&](Side side, FunctionType type) {
    std::vector<Function>& list = side == Side::host ? host_ : dpu_;
    for (u32 port = 0; port < model_.ports; ++port) {
      const u16 vhca_id = host_.size() + dpu_.size();
      list.push_back({.side = side,
                      .type = type,
                      .name = fmt::format("mlx5_{}", list.size()),
                      .interface = interface_name(side, type, port),
                      .interface_index = 100U + vhca_id,
                      .pci = {.bus = pci_bus, .function = u8(port)},
                      .port = port,
                      .vhca_id = vhca_id,
                      .sf_index = 0,
                      .ipv4 = addresses[vhca_id],
                      .network = network,
                      .has_dpa = model_.has_dpa});
    }
  };
  add_on_each_port(Side::host, FunctionType::pf);
  if (!model_.has_arm_cores) return;
  add_on_each_port(Side::dpu, FunctionType::pf);
  add_on_each_port(Side::dpu, FunctionType::sf);
}

Card::Card(const Settings& settings, Home& home)
    : Card(with_stored_card(settings, StoredSettings(home))) {}

void Card::require_dpa() const {
  if (model_.has_dpa) return;
  fail(Status::not_supported,
       "the card is a {}, which has no DPA; choose another with `softdpa card set model=bf3` or "
       "the model setting",
       model_.product);
}

void Card::require_arm_cores(std::string_view needed_by) const {
  if (model_.has_arm_cores) return;
  fail(Status::not_supported, "{} needs a BlueField's Arm side, and the card is a {}", needed_by,
       model_.product);
}

const Function* Card::find(std::string_view name) const {
  const std::optional<PciAddress> pci = parse_pci_address(name);
  for (const Function& function : functions()) {  // A PF comes before its subfunctions.
    if (name == function.name || name == function.interface || pci == function.pci ||
        name == mst_path(model_, function)) {
      return &function;
    }
  }
  return nullptr;
}

const Function& Card::function(std::string_view name) const {
  if (const Function* found = find(name)) return *found;
  std::string known;
  for (const Function& function : functions()) {
    known += fmt::format(", {} ({})", function.name, to_string(function.pci));
  }
  fail(Status::not_found, "there is no device '{}'; the card has {}", printable(name),
       known.substr(2));
}

std::vector<const Function*> Card::all_functions() const {
  std::vector<const Function*> all;
  for (const std::vector<Function>* list : {&host_, &dpu_}) {
    for (const Function& function : *list) all.push_back(&function);
  }
  return all;
}

const Function* Card::find(const Ipv4& address) const {
  for (const std::vector<Function>* list : {&host_, &dpu_}) {
    const auto found = std::ranges::find(*list, address, &Function::ipv4);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

std::vector<Representor> Card::representors(const Function& manager) const {
  std::vector<Representor> found;
  if (manager.side != Side::dpu || manager.type != FunctionType::pf) return found;
  const auto add = [&](const Function& function, std::string interface, std::string_view suffix) {
    found.push_back({.function = &function,
                     .interface = std::move(interface),
                     .interface_index = function.interface_index + 100,
                     .vuid = fmt::format("SOFTDPA00000MLNXS0D0F{}{}", function.port, suffix)});
  };
  add(host_[manager.port], fmt::format("pf{}hpf", manager.port), "");
  for (const Function& sf : dpu_) {
    if (sf.type != FunctionType::sf || sf.port != manager.port) continue;
    add(sf, fmt::format("en{}f{}pf{}sf{}", pci_bus, sf.port, sf.port, sf.sf_index),
        fmt::format("SF{}", sf.sf_index));
  }
  return found;
}

std::string_view name_of(FunctionType type) {
  constexpr std::array<std::string_view, 3> names{"PF", "VF", "SF"};
  return names[static_cast<size_t>(type)];
}

}  // namespace softdpa::card
