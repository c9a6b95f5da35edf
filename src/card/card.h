// The card as one process sees it: constant data, made from the settings and from what is stored.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "card/address.h"
#include "card/execution_units.h"
#include "card/model.h"
#include "card/network.h"

namespace softdpa::card {

class Home;

/// The host, or the card's own Arm cores.
enum class Side { host, dpu };

enum class FunctionType { pf, vf, sf };

struct GidEntry {
  Gid gid;
  u8 roce_version;  ///< 1 or 2.
};

/// A PCI function or a subfunction: one verbs device, with one Ethernet port.
struct Function {
  Side side;
  FunctionType type;
  std::string name;       ///< Such as mlx5_0. The two sides use the same names.
  std::string interface;  ///< What a card's network interface would be called.
  u32 interface_index;
  PciAddress pci;                     ///< A subfunction has that of its parent.
  u32 port;                           ///< The card's physical port, from 0.
  u16 vhca_id;                        ///< Differs between any two functions of the card.
  u32 sf_index;                       ///< Only for a subfunction.
  Ipv4 ipv4;                          ///< Within this machine.
  std::optional<Attachment> network;  ///< The same for all functions.
  bool has_dpa;                       ///< Its card has one.

  Mac mac() const { return mac_of(ipv4); }
  u64 guid() const { return guid_of(mac()); }
  /// By which programs know it.
  Gid address() const { return network ? network->address : mapped_gid(ipv4); }
  Ipv4 shown_ipv4() const { return ipv4_of(address()).value_or(ipv4); }
  Gid shown_ipv6() const { return ipv4_of(address()) ? link_local_gid(mac()) : address(); }
  u8 log_mtu() const { return network ? network->log_mtu : 12; }
  /// Link-local for RoCE v1 and v2, then address() for v1 and v2. On a network all four are
  /// address(), so that any index connects.
  std::array<GidEntry, 4> gids() const;
};

/// The Arm side's stand-in for a function in the card's switch.
struct Representor {
  const Function* function;
  std::string interface;
  u32 interface_index;
  std::string vuid;
};

class Card : Pinned {
 public:
  /// Fails with bad_config if the settings describe no possible card.
  explicit Card(const Settings& settings);
  /// With the model and the firmware that are stored there, unless the settings name others.
  Card(const Settings& settings, Home& home);

  const Model& model() const { return model_; }
  Side side() const { return side_; }
  const std::optional<Attachment>& network() const { return host_.front().network; }
  /// All of them, with the groups of the eu_groups setting. A program gets those of its partition.
  const ExecutionUnits& eus() const { return eus_; }
  /// These fail with not_supported if the model has none.
  void require_dpa() const;
  void require_arm_cores(std::string_view needed_by) const;

  /// The functions of our side, in the order of their names.
  std::span<const Function> functions() const { return side_ == Side::host ? host_ : dpu_; }

  /// Those of both sides.
  std::vector<const Function*> all_functions() const;

  /// By name, interface, PCI address or /dev/mst path. Null if our side has none.
  const Function* find(std::string_view name) const;
  /// Like find(), but fails with not_found and lists what there is.
  const Function& function(std::string_view name) const;
  /// The function, of either side, that has this address. Null if it is another machine's.
  const Function* find(const Ipv4& address) const;

  /// Those under `manager`. Only a PF of the Arm side has any.
  std::vector<Representor> representors(const Function& manager) const;

 private:
  const std::string firmware_;
  const Model model_;
  Side side_;
  ExecutionUnits eus_;
  std::vector<Function> host_;
  std::vector<Function> dpu_;
};

std::string_view name_of(FunctionType type);

}  // namespace softdpa::card
