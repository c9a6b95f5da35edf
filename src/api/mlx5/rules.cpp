// Direct rules.
#include <infiniband/mlx5dv.h>

#include "doca/direct_rules.h"
#include "ether/devx.h"
#include "runtime/nic.h"
#include "runtime/verbs.h"

using namespace softdpa;
using namespace softdpa::runtime;
using doca::RuleAction;

namespace {

std::span<const u8> bytes_of(const mlx5dv_flow_match_parameters* parameters) {
  constexpr size_t longest = 1024;
  if (parameters == nullptr) return {};
  if (parameters->match_sz > longest)
    fail(Status::invalid_value, "match_sz is at most {}, not {}", longest, parameters->match_sz);
  return {reinterpret_cast<const u8*>(parameters->match_buf), parameters->match_sz};
}

template <class CType>
int destroy_unused(CType* handle, std::string_view what, const HostCall& call = SOFTDPA_CALLER) {
  return verbs_errno(
      [&] {
        live(handle).users.require_none(what);
        delete &live(handle);
      },
      call);
}

}  // namespace

mlx5dv_dr_domain* mlx5dv_dr_domain_create(ibv_context* ctx, mlx5dv_dr_domain_type type) {
  return verbs_pointer([&] {
    constexpr ether::Stage stages[] = {ether::Stage::receive, ether::Stage::send,
                                       ether::Stage::eswitch};
    if (type > MLX5DV_DR_DOMAIN_TYPE_FDB)
      fail(Status::invalid_value, "{} is not a type of domain", static_cast<int>(type));
    return new doca::RuleDomain(runtime::nic(), function_of(ctx), stages[type]);
  });
}

int mlx5dv_dr_domain_destroy(mlx5dv_dr_domain* domain) {
  return destroy_unused(domain, "the domain");
}

/// Rules are in force as soon as they are made.
int mlx5dv_dr_domain_sync(mlx5dv_dr_domain* domain, u32 /*flags*/) {
  return verbs_errno([&] { live(domain); });
}

// These two only tune a card's use of its memory.

void mlx5dv_dr_domain_set_reclaim_device_memory(mlx5dv_dr_domain* dmn, bool /*enable*/) {
  verbs_errno([&] { live(dmn); });
}

int mlx5dv_dr_matcher_set_layout(mlx5dv_dr_matcher* matcher, mlx5dv_dr_matcher_layout* /*layout*/) {
  return verbs_errno([&] { live(matcher); });
}

mlx5dv_dr_table* mlx5dv_dr_table_create(mlx5dv_dr_domain* domain, u32 level) {
  return verbs_pointer([&] { return new doca::RuleTable(live(domain), level); });
}

int mlx5dv_dr_table_destroy(mlx5dv_dr_table* table) {
  return destroy_unused(table, "the table");
}

mlx5dv_dr_matcher* mlx5dv_dr_matcher_create(mlx5dv_dr_table* table, u16 priority,
                                            u8 match_criteria_enable,
                                            mlx5dv_flow_match_parameters* mask) {
  return verbs_pointer([&] {
    return new doca::RuleMatcher(live(table), priority, match_criteria_enable, bytes_of(mask));
  });
}

int mlx5dv_dr_matcher_destroy(mlx5dv_dr_matcher* matcher) {
  return destroy_unused(matcher, "the matcher");
}

mlx5dv_dr_rule* mlx5dv_dr_rule_create(mlx5dv_dr_matcher* matcher,
                                      mlx5dv_flow_match_parameters* value, size_t num_actions,
                                      mlx5dv_dr_action* actions[]) {
  return verbs_pointer([&] {
    std::vector<RuleAction*> list(num_actions);
    for (size_t i = 0; i < num_actions; ++i) list[i] = &live((&required(actions))[i]);
    return new doca::DirectRule(live(matcher), bytes_of(value), list);
  });
}

int mlx5dv_dr_rule_destroy(mlx5dv_dr_rule* rule) {
  return verbs_errno([&] { delete &live(rule); });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_devx_tir(mlx5dv_devx_obj* devx_obj) {
  return verbs_pointer([&] {
    if (!live(devx_obj).tir) fail(Status::invalid_value, "the DevX object is not a TIR");
    return new RuleAction({.receivers = {live(devx_obj).tir}});
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_ibv_qp(ibv_qp* ibqp) {
  return verbs_pointer([&] {
    ether::check_receiver(runtime::nic(), function_of(required(ibqp).context), ibqp->qp_num);
    return new RuleAction({.receivers = {std::make_shared<ether::Spread>(ibqp->qp_num)}});
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_table(mlx5dv_dr_table* table) {
  return verbs_pointer([&] { return RuleAction::to_table(live(table)); });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_vport(mlx5dv_dr_domain* domain, u32 vport) {
  return verbs_pointer([&] {
    if (vport != 0xffff) fail(Status::not_supported, "the only vport is the wire, 0xffff");
    return RuleAction::to_wire(live(domain));
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_ib_port(mlx5dv_dr_domain* domain, u32 ib_port) {
  return verbs_pointer([&] {
    if (ib_port != 1) fail(Status::invalid_value, "each device has only port 1, not {}", ib_port);
    return RuleAction::to_wire(live(domain));
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_dest_array(mlx5dv_dr_domain* domain, size_t num_dest,
                                                     mlx5dv_dr_action_dest_attr* dests[]) {
  return verbs_pointer([&] {
    std::vector<RuleAction*> list;
    for (const mlx5dv_dr_action_dest_attr* const each : std::span(&required(dests), num_dest)) {
      if (required(each).type != MLX5DV_DR_ACTION_DEST)
        fail(Status::not_supported, "frames cannot be reformatted");
      list.push_back(&live(each->dest));
    }
    return RuleAction::to_all(live(domain), list);
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_drop() {
  return verbs_pointer([] { return new RuleAction({.drop = true}); });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_default_miss() {
  return verbs_pointer([] { return new RuleAction({}); });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_flow_counter(mlx5dv_devx_obj* devx_obj, u32 offset) {
  return verbs_pointer([&] {
    const auto& counters = live(devx_obj).counters;
    if (offset >= counters.size())
      fail(Status::invalid_value, "the DevX object has no flow counter {}", offset);
    return new RuleAction({.counters = {counters[offset]}}, false);
  });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_pop_vlan() {
  return verbs_pointer([] { return new RuleAction({.pop_vlans = 1}, false); });
}

mlx5dv_dr_action* mlx5dv_dr_action_create_push_vlan(mlx5dv_dr_domain* domain, __be32 vlan_hdr) {
  return verbs_pointer([&] {
    live(domain);
    return new RuleAction({.push_vlans = {swap_big_endian(vlan_hdr)}}, false);
  });
}

int mlx5dv_dr_action_destroy(mlx5dv_dr_action* action) {
  return destroy_unused(action, "the action");
}
