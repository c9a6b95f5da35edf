#pragma once

#include <list>
#include <unordered_map>

#include "base/handle.h"
#include "doca/flow/match.h"
#include "ether/ethernet.h"

namespace softdpa::doca {
class FlowPipe;
class FlowPort;
struct FlowEntry;
}  // namespace softdpa::doca

struct doca_flow_pipe : softdpa::Handle<softdpa::doca::FlowPipe> {};
struct doca_flow_pipe_entry : softdpa::Handle<softdpa::doca::FlowEntry> {};

namespace softdpa::doca {

struct FlowPipeConfig {
  doca_flow_port* port = nullptr;
  std::string name;
  doca_flow_pipe_type type = DOCA_FLOW_PIPE_BASIC;
  bool is_root = false;
  u32 max_entries = ~0U;
  FlowPattern pattern;
  std::vector<doca_flow_actions> actions;
  doca_flow_monitor monitor{};
};

struct FlowEntry final : doca_flow_pipe_entry {
  FlowEntry(FlowPipe& in, void* own_context) : pipe(in), user_context(own_context) {}

  FlowPipe& pipe;
  void* const user_context;
  std::atomic<doca_flow_entry_status> status = DOCA_FLOW_ENTRY_STATUS_IN_PROCESS;
  std::shared_ptr<ether::Counter> counter;
  std::list<ether::FlowRule> rules;  ///< None once it is removed.
};

/// A steering table, and the entries in it. Safe from any thread.
class FlowPipe final : public doca_flow_pipe {
 public:
  /// What the calls that add an entry have in common. Its pointers may be null.
  struct Request {
    u16 queue;
    const doca_flow_actions* actions;
    const doca_flow_monitor* monitor;
    const doca_flow_fwd* forward;
    void* user_context;
  };

  FlowPipe(FlowPort& port, const FlowPipeConfig& config, const doca_flow_fwd* forward,
           const doca_flow_fwd* miss);

  FlowPort& port() const { return port_; }
  bool is_root() const { return config_.is_root; }

  FlowEntry& add_basic(const doca_flow_match& match, u8 action_index, const Request& request);
  FlowEntry& add_control(const FlowPattern& pattern, u32 priority, const Request& request);
  void remove(FlowEntry& entry, u16 queue);
  /// For the port, under its lock, as it tells of the removal.
  std::unique_ptr<FlowEntry> release(const FlowEntry& entry) {
    return std::move(entries_.extract(&entry).mapped());
  }

 private:
  ether::Actions resolve(const doca_flow_fwd& forward) const;
  FlowEntry& add(std::vector<ether::RuleSpec> rules, bool pops_vlan, const Request& request);
  void take_frames();

  FlowPort& port_;
  const FlowPipeConfig config_;
  const std::shared_ptr<ether::Table> table_ = std::make_shared<ether::Table>();
  std::optional<ether::Actions> forward_;  ///< Unless each entry has its own.
  std::unordered_map<const FlowEntry*, std::unique_ptr<FlowEntry>> entries_;
  std::optional<ether::FlowRule> entrance_;  ///< Of the root.
};

}  // namespace softdpa::doca

struct doca_flow_pipe_cfg final : softdpa::Handle<doca_flow_pipe_cfg>,
                                  softdpa::doca::FlowPipeConfig {};
