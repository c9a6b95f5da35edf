#include "doca/flow/port.h"
#include "runtime/attributes.h"

using namespace softdpa;
using doca::FlowPipeConfig;

namespace {

doca::FlowPattern pattern_of(const doca_flow_match* match, const doca_flow_match* mask) {
  return {match != nullptr ? *match : doca_flow_match{},
          mask != nullptr ? std::optional(*mask) : std::nullopt};
}

void refuse_if_given(const void* argument, std::string_view name) {
  if (argument != nullptr) fail(Status::not_supported, "{} must be NULL", name);
}

}  // namespace

doca_error_t doca_flow_pipe_cfg_create(doca_flow_pipe_cfg** cfg, doca_flow_port* port) {
  return guarded([&] {
    doca_flow_pipe_cfg*& result = required(cfg);
    live(port);
    result = new doca_flow_pipe_cfg;
    result->port = port;
  });
}

doca_error_t doca_flow_pipe_cfg_destroy(doca_flow_pipe_cfg* cfg) {
  return guarded([&] { delete &live(cfg); });
}

doca_error_t doca_flow_pipe_cfg_set_name(doca_flow_pipe_cfg* cfg, const char* name) {
  return guarded([&] { live(cfg).name = &required(name); });
}

doca_error_t doca_flow_pipe_cfg_set_type(doca_flow_pipe_cfg* cfg, doca_flow_pipe_type type) {
  return set_attribute(cfg, &FlowPipeConfig::type, type);
}

doca_error_t doca_flow_pipe_cfg_set_is_root(doca_flow_pipe_cfg* cfg, bool is_root) {
  return set_attribute(cfg, &FlowPipeConfig::is_root, is_root);
}

doca_error_t doca_flow_pipe_cfg_set_nr_entries(doca_flow_pipe_cfg* cfg, uint32_t nr_entries) {
  return set_attribute(cfg, &FlowPipeConfig::max_entries, nr_entries);
}

doca_error_t doca_flow_pipe_cfg_set_match(doca_flow_pipe_cfg* cfg, const doca_flow_match* match,
                                          const doca_flow_match* match_mask) {
  return guarded([&] { live(cfg).pattern = pattern_of(&required(match), match_mask); });
}

doca_error_t doca_flow_pipe_cfg_set_actions(doca_flow_pipe_cfg* cfg,
                                            doca_flow_actions* const* actions,
                                            doca_flow_actions* const* /*actions_masks*/,
                                            doca_flow_action_descs* const* action_descs,
                                            size_t nr_actions) {
  return guarded([&] {
    refuse_if_given(action_descs, "action_descs");
    std::vector<doca_flow_actions> all;
    for (const doca_flow_actions* const each : std::span(&required(actions), nr_actions))
      all.push_back(required(each));
    live(cfg).actions = std::move(all);
  });
}

doca_error_t doca_flow_pipe_cfg_set_monitor(doca_flow_pipe_cfg* cfg,
                                            const doca_flow_monitor* monitor) {
  return guarded([&] { live(cfg).monitor = required(monitor); });
}

doca_error_t doca_flow_pipe_create(const doca_flow_pipe_cfg* cfg, const doca_flow_fwd* fwd,
                                   const doca_flow_fwd* fwd_miss, doca_flow_pipe** pipe) {
  return guarded([&] {
    doca_flow_pipe*& result = required(pipe);
    result = &live(live(cfg).port).add_pipe(live(cfg), fwd, fwd_miss);
  });
}

void doca_flow_pipe_destroy(doca_flow_pipe* pipe) {
  guarded([&] { live(pipe).port().destroy_pipe(live(pipe)); });
}

doca_error_t doca_flow_pipe_basic_add_entry(uint16_t pipe_queue, doca_flow_pipe* pipe,
                                            const doca_flow_match* match, uint8_t action_idx,
                                            const doca_flow_actions* actions,
                                            const doca_flow_monitor* monitor,
                                            const doca_flow_fwd* fwd, uint32_t /*flags*/,
                                            void* usr_ctx, doca_flow_pipe_entry** entry) {
  return guarded([&] {
    doca::FlowEntry& added = live(pipe).add_basic(pattern_of(match, nullptr).match, action_idx,
                                                  {pipe_queue, actions, monitor, fwd, usr_ctx});
    if (entry != nullptr) *entry = &added;
  });
}

doca_error_t doca_flow_pipe_control_add_entry(
    uint16_t pipe_queue, doca_flow_pipe* pipe, const doca_flow_match* match,
    const doca_flow_match* match_mask, const doca_flow_match_condition* condition,
    const doca_flow_actions* actions, const doca_flow_actions* /*actions_mask*/,
    const doca_flow_action_descs* action_descs, const doca_flow_monitor* monitor, uint32_t priority,
    const doca_flow_fwd* fwd, void* usr_ctx, doca_flow_pipe_entry** entry) {
  return guarded([&] {
    refuse_if_given(condition, "condition");
    refuse_if_given(action_descs, "action_descs");
    doca::FlowEntry& added = live(pipe).add_control(pattern_of(match, match_mask), priority,
                                                    {pipe_queue, actions, monitor, fwd, usr_ctx});
    if (entry != nullptr) *entry = &added;
  });
}

doca_error_t doca_flow_pipe_remove_entry(uint16_t pipe_queue, uint32_t /*flags*/,
                                         doca_flow_pipe_entry* entry) {
  return guarded([&] { live(entry).pipe.remove(live(entry), pipe_queue); });
}

doca_flow_entry_status doca_flow_pipe_entry_get_status(doca_flow_pipe_entry* entry) {
  return guarded_value(DOCA_FLOW_ENTRY_STATUS_ERROR, [&] { return live(entry).status.load(); });
}

doca_error_t doca_flow_resource_query_entry(doca_flow_pipe_entry* entry,
                                            doca_flow_resource_query* query_stats) {
  return guarded([&] {
    const auto& counter = live(entry).counter;
    if (!counter) fail(Status::invalid_value, "the entry has no counter; see its monitor");
    required(query_stats).counter = {counter->bytes, counter->frames};
  });
}
