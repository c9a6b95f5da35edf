#include "doca/flow/pipe.h"

#include "base/text.h"
#include "doca/flow/port.h"

namespace softdpa::doca {
namespace {

bool is_left_to_entries(const doca_flow_fwd* forward) {
  return forward == nullptr || forward->type == DOCA_FLOW_FWD_NONE ||
         forward->type == DOCA_FLOW_FWD_CHANGEABLE ||
         (forward->type == DOCA_FLOW_FWD_PIPE && forward->next_pipe == nullptr) ||
         (forward->type == DOCA_FLOW_FWD_RSS && forward->rss.nr_queues == -1);
}

/// The NIC hashes the same sides of every kind of packet: those that any flag names.
ether::Hashing hashing_of(const doca_flow_resource_rss_cfg& rss, const ether::HashKey& key) {
  const u32 flags = rss.outer_flags;
  if (flags > 0xff) fail(Status::invalid_value, "{:#x} has unknown RSS flags", flags);
  const u32 addresses = (flags | flags >> 2) & 3;
  const u32 ports = (flags >> 4 | flags >> 6) & 3;
  return {.ipv4 = (flags & DOCA_FLOW_RSS_IPV4) != 0 || addresses == 0,
          .ipv6 = (flags & DOCA_FLOW_RSS_IPV6) != 0 || addresses == 0,
          .tcp = (flags & DOCA_FLOW_RSS_TCP) != 0,
          .udp = (flags & DOCA_FLOW_RSS_UDP) != 0,
          .fields = addresses | ports << 2,
          .symmetric = rss.rss_hash_func == DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ,
          .key = key};
}

}  // namespace

FlowPipe::FlowPipe(FlowPort& port, const FlowPipeConfig& config, const doca_flow_fwd* forward,
                   const doca_flow_fwd* miss)
    : port_(port), config_(config) {
  if (config.type > DOCA_FLOW_PIPE_CONTROL)
    fail(Status::not_supported, "there are only basic and control pipes");
  if (!is_left_to_entries(forward)) forward_ = resolve(*forward);
  if (miss == nullptr || miss->type == DOCA_FLOW_FWD_NONE) return;
  table_->miss = resolve(*miss);
  if (!table_->miss.drop) take_frames();
}

/// A root that could only drop is not hooked up yet, so that a replay does not start into it.
void FlowPipe::take_frames() {
  if (config_.is_root && !entrance_) {
    entrance_.emplace(port_.nic(), port_.function(), ether::Stage::receive,
                      ether::RuleSpec{.actions = {.next = table_}});
  }
}

ether::Actions FlowPipe::resolve(const doca_flow_fwd& forward) const {
  if (forward.type == DOCA_FLOW_FWD_DROP) return {.drop = true};
  if (forward.type == DOCA_FLOW_FWD_PIPE) {
    const FlowPipe& next = live(forward.next_pipe);
    if (&next.port_ != &port_ || next.is_root())
      fail(Status::invalid_value, "the next pipe is a root, or another port's");
    return {.next = next.table_};
  }
  if (forward.type != DOCA_FLOW_FWD_RSS)
    fail(Status::not_supported,
         "frames can be forwarded only to queues or to a pipe, or be dropped");
  std::vector<u32> queues;
  for (int index = 0; index < forward.rss.nr_queues; ++index) {
    const u16 id = (&required(forward.rss.queues_array))[index];
    queues.push_back(ether::find_named_queue(port_.nic(), port_.function(), id));
  }
  return {.receivers = {std::make_shared<ether::Spread>(
              std::move(queues), hashing_of(forward.rss, port_.config().key))}};
}

FlowEntry& FlowPipe::add_basic(const doca_flow_match& match, u8 action_index,
                               const Request& request) {
  if (config_.type != DOCA_FLOW_PIPE_BASIC)
    fail(Status::invalid_value, "pipe '{}' is not a basic one", printable(config_.name));
  if (action_index >= std::max<size_t>(config_.actions.size(), 1))
    fail(Status::invalid_value, "pipe '{}' has no actions {}", printable(config_.name),
         action_index);
  return add(rules_for(config_.pattern, match),
             !config_.actions.empty() && config_.actions[action_index].pop_vlan, request);
}

FlowEntry& FlowPipe::add_control(const FlowPattern& pattern, u32 priority, const Request& request) {
  if (config_.type != DOCA_FLOW_PIPE_CONTROL)
    fail(Status::invalid_value, "pipe '{}' is not a control pipe", printable(config_.name));
  std::vector<ether::RuleSpec> rules = rules_for(pattern, pattern.match);
  for (ether::RuleSpec& rule : rules) rule.priority = priority;
  return add(std::move(rules), false, request);
}

FlowEntry& FlowPipe::add(std::vector<ether::RuleSpec> rules, bool pops_vlan,
                         const Request& request) {
  port_.check_queue(request.queue);
  if (!forward_ && is_left_to_entries(request.forward)) {
    fail(Status::invalid_value, "neither pipe '{}' nor the entry says where frames go",
         printable(config_.name));
  }
  ether::Actions actions = forward_ ? *forward_ : resolve(*request.forward);
  actions.pop_vlans = pops_vlan || (request.actions != nullptr && request.actions->pop_vlan);
  auto entry = std::make_unique<FlowEntry>(*this, request.user_context);
  if (config_.monitor.counter_type != DOCA_FLOW_RESOURCE_TYPE_NONE ||
      (request.monitor != nullptr &&
       request.monitor->counter_type != DOCA_FLOW_RESOURCE_TYPE_NONE)) {
    actions.counters = {entry->counter = std::make_shared<ether::Counter>()};
  }

  const std::lock_guard lock(port_.mutex());
  if (entries_.size() >= config_.max_entries)
    fail(Status::full, "pipe '{}' was made for {} entries", printable(config_.name),
         entries_.size());
  for (ether::RuleSpec& rule : rules) {
    rule.actions = actions;
    entry->rules.emplace_back(port_.nic(), port_.function(), table_, std::move(rule));
  }
  take_frames();
  FlowEntry& added = *entry;
  entries_[&added] = std::move(entry);
  port_.note(request.queue, added, DOCA_FLOW_ENTRY_OP_ADD);
  return added;
}

void FlowPipe::remove(FlowEntry& entry, u16 queue) {
  port_.check_queue(queue);
  const std::lock_guard lock(port_.mutex());
  if (entry.rules.empty()) fail(Status::invalid_value, "the entry has been removed already");
  if (entry.status == DOCA_FLOW_ENTRY_STATUS_IN_PROCESS)
    fail(Status::bad_state, "doca_flow_entries_process has not yet told that the entry was added");
  entry.rules.clear();
  entry.status = DOCA_FLOW_ENTRY_STATUS_IN_PROCESS;
  port_.note(queue, entry, DOCA_FLOW_ENTRY_OP_DEL);
}

}  // namespace softdpa::doca
