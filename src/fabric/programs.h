#pragma once

#include "fabric/network.h"
#include "fabric/simulation.h"

namespace softdpa::fabric {

/// Runs the algorithm's programs: an instance on each NIC, loaded when it is first needed. NICs of
/// one speed share an instance if the programs have no global variables, which is several times
/// faster in a large fabric. A NIC is named by its link to the network.
class Programs : Pinned {
 public:
  Programs(const Scenario& scenario, const Algorithm& algorithm, const Audience& audience,
           const Calendar& calendar, Network& network);
  ~Programs();

  bool wants(pcc::EventType type) const { return (wanted_ >> static_cast<int>(type) & 1) != 0; }
  /// For flows that negotiate one.
  u8 slot() const { return slot_; }
  pcc::ProbeFormat probe_format() const { return probe_format_; }

  pcc::Verdict react(u32 link, pcc::FlowContext& context, const pcc::Event& event);
  std::optional<pcc::Response> answer(u32 link, const pcc::Probe& probe);

  ProgramResult result() const;

 private:
  struct Card;
  struct Nic;

  Nic& nic(u32 link);
  void load_reaction_point(Nic& nic);
  [[noreturn]] void crashed(u32 link) const;

  const Scenario& scenario_;
  const Algorithm& algorithm_;
  const Audience& audience_;
  const Calendar& calendar_;
  Network& network_;
  const pcc::ProbeFormat probe_format_;
  const bool shared_;
  std::unique_ptr<Card> card_;
  std::vector<std::unique_ptr<Nic>> nics_;
  std::vector<Nic*> by_link_;
  u32 wanted_ = 0;
  u8 slot_ = 0;
  std::array<HandlerCost, 8> costs_;
};

/// Whether a key of a scenario's `params` means this parameter: by its name, or its number.
bool names_parameter(const Value& key, std::string_view name, size_t number);

}  // namespace softdpa::fabric
