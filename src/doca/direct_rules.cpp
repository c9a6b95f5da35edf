#include "doca/direct_rules.h"

#include <algorithm>

namespace softdpa::doca {
namespace {

constexpr u8 outer_headers_criterion = 1;

ether::Fields outer_headers_of(std::span<const u8> bytes) {
  std::array<u8, sizeof(ether::Fields)> outer{};
  const size_t size = std::min(bytes.size(), outer.size());
  if (std::ranges::any_of(bytes.subspan(size), [](u8 byte) { return byte != 0; }))
    fail(Status::not_supported, "only the outer headers, the first 64 bytes, can be matched");
  std::copy_n(bytes.begin(), size, outer.begin());
  return std::bit_cast<ether::Fields>(outer);
}

void add_effect(ether::Actions& all, const ether::Actions& one) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  if (one.pop_vlans != 0 && !all.push_vlans.empty())
    fail(Status::invalid_value, "a rule pops VLAN tags before it pushes any");
  append(all.counters, one.counters);
  all.pop_vlans += one.pop_vlans;
  append(all.push_vlans, one.push_vlans);
  all.drop |= one.drop;
  append(all.receivers, one.receivers);
  if (one.next) all.next = one.next;
}

}  // namespace

RuleMatcher::RuleMatcher(RuleTable& in, u16 own_priority, u8 criteria, std::span<const u8> own_mask)
    : table(in),
      priority(own_priority),
      looks_at_headers((criteria & outer_headers_criterion) != 0),
      mask(criteria != 0 ? outer_headers_of(own_mask) : ether::Fields{}) {}

RuleAction* RuleAction::to_table(RuleTable& table) {
  if (!table.table) fail(Status::invalid_value, "no rule can lead to a table of level 0");
  auto* const action = new RuleAction({.next = table.table});
  action->domain = &table.domain;
  action->uses.emplace_back(table.users, "destination action");
  return action;
}

RuleAction* RuleAction::to_wire(RuleDomain& domain) {
  if (domain.stage != ether::Stage::eswitch)
    fail(Status::invalid_value, "only the rules of an FDB domain can send to a port");
  auto* const action = new RuleAction({});
  action->domain = &domain;
  action->uses.emplace_back(domain.users, "destination action");
  return action;
}

RuleAction* RuleAction::to_all(RuleDomain& domain, std::span<RuleAction* const> destinations) {
  auto action = std::make_unique<RuleAction>(ether::Actions{});
  action->domain = &domain;
  action->uses.emplace_back(domain.users, "destination array");
  for (RuleAction* const destination : destinations) {
    if (destination->effect.receivers.empty())
      fail(Status::not_supported, "a destination array can hold only queue pairs and TIRs");
    add_effect(action->effect, destination->effect);
    action->uses.emplace_back(destination->users, "destination array");
  }
  return action.release();
}

DirectRule::DirectRule(RuleMatcher& matcher, std::span<const u8> value,
                       std::span<RuleAction* const> actions) {
  const RuleDomain& domain = matcher.table.domain;
  ether::RuleSpec spec{.priority = matcher.priority};
  if (matcher.looks_at_headers) {
    spec.mask = matcher.mask;
    spec.value = outer_headers_of(value);
  }
  const ether::Fields::Words mask = spec.mask.words();
  if (!std::ranges::equal(spec.value.words(), mask,
                          [](u64 bits, u64 allowed) { return (bits & ~allowed) == 0; }))
    fail(Status::invalid_value, "the value has bits that the matcher's mask does not");

  uses_.emplace_back(matcher.users, "rule");
  bool ended = false;
  for (RuleAction* const action : actions) {
    if (action->domain != nullptr && action->domain != &domain)
      fail(Status::invalid_value, "an action is of another domain than the rule");
    if (ended && action->ends_rule) fail(Status::invalid_value, "the rule has two destinations");
    ended |= action->ends_rule;
    add_effect(spec.actions, action->effect);
    uses_.emplace_back(action->users, "rule");
  }
  for (const auto& spread : spec.actions.receivers) {
    if (domain.stage != ether::Stage::receive)
      fail(Status::invalid_value, "only the rules of a NIC_RX domain can lead to a queue");
    for (const u32 queue : spread->queues())
      ether::check_receiver(domain.nic, domain.function, queue);
  }
  matcher.table.table
      ? rule_.emplace(domain.nic, domain.function, matcher.table.table, std::move(spec))
      : rule_.emplace(domain.nic, domain.function, domain.stage, std::move(spec));
}

}  // namespace softdpa::doca
