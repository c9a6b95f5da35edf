#pragma once

#include <deque>
#include <map>

#include "doca/device.h"
#include "doca/flow/pipe.h"

struct doca_flow_port : softdpa::Handle<softdpa::doca::FlowPort> {};

namespace softdpa::doca {

struct FlowConfig {
  u16 queues = 0;
  std::string mode;
  doca_flow_entry_process_cb on_entry = nullptr;
  ether::HashKey key = ether::default_hash_key;
};

struct FlowPortConfig {
  u16 id = 0;
  doca_dev* device = nullptr;
};

/// Owns its pipes, and keeps what doca_flow_entries_process() has to tell. Safe from any thread.
class FlowPort final : public doca_flow_port {
 public:
  FlowPort(nic::Nic& nic, const FlowConfig& config, Device& device)
      : nic_(nic), config_(config), device_(device) {}

  nic::Nic& nic() const { return nic_; }
  const FlowConfig& config() const { return config_; }
  const card::Function& function() const { return device_.function(); }

  FlowPipe& add_pipe(const FlowPipeConfig& config, const doca_flow_fwd* forward,
                     const doca_flow_fwd* miss);
  void destroy_pipe(const FlowPipe& pipe);
  void destroy_pipes();
  void process(u16 queue, u32 limit);

  // For its pipes.

  void check_queue(u16 queue) const;
  /// The callback is called under it, and may add and remove entries.
  std::recursive_mutex& mutex() { return mutex_; }
  void note(u16 queue, FlowEntry& entry, doca_flow_entry_op operation) {
    news_[queue].emplace_back(&entry, operation);
  }

 private:
  nic::Nic& nic_;
  const FlowConfig& config_;
  Device& device_;
  Use device_use_{device_.users(), "flow port"};
  std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<FlowPipe>> pipes_;
  std::map<u16, std::deque<std::pair<FlowEntry*, doca_flow_entry_op>>> news_;
};

/// The library, from doca_flow_init() on.
class Flow : Pinned {
 public:
  /// Fails if the mode is not supported.
  Flow(nic::Nic& nic, FlowConfig config);

  FlowPort& start_port(const FlowPortConfig& config);
  void stop_port(const FlowPort& port);

 private:
  nic::Nic& nic_;
  const FlowConfig config_;
  std::mutex mutex_;
  std::map<u16, std::unique_ptr<FlowPort>> ports_;
};

}  // namespace softdpa::doca

struct doca_flow_cfg final : softdpa::Handle<doca_flow_cfg>, softdpa::doca::FlowConfig {};
struct doca_flow_port_cfg final : softdpa::Handle<doca_flow_port_cfg>,
                                  softdpa::doca::FlowPortConfig {};
