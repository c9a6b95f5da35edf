#include "doca/flow/port.h"

#include <algorithm>

#include "base/text.h"

namespace softdpa::doca {

FlowPipe& FlowPort::add_pipe(const FlowPipeConfig& config, const doca_flow_fwd* forward,
                             const doca_flow_fwd* miss) {
  const std::lock_guard lock(mutex_);
  if (config.is_root && std::ranges::any_of(pipes_, &FlowPipe::is_root))
    fail(Status::already_exists, "the port has a root pipe already");
  return *pipes_.emplace_back(std::make_unique<FlowPipe>(*this, config, forward, miss));
}

void FlowPort::destroy_pipe(const FlowPipe& pipe) {
  const std::lock_guard lock(mutex_);
  for (auto& [queue, news] : news_)
    std::erase_if(news, [&](const auto& item) { return &item.first->pipe == &pipe; });
  std::erase_if(pipes_, [&](const auto& owned) { return owned.get() == &pipe; });
}

void FlowPort::destroy_pipes() {
  const std::lock_guard lock(mutex_);
  while (!pipes_.empty()) destroy_pipe(*pipes_.back());
}

void FlowPort::check_queue(u16 queue) const {
  if (queue >= config_.queues) {
    fail(Status::invalid_value, "there is no pipe queue {}; doca_flow_cfg_set_pipe_queues gave {}",
         queue, config_.queues);
  }
}

void FlowPort::process(u16 queue, u32 limit) {
  check_queue(queue);
  const std::lock_guard lock(mutex_);
  auto& news = news_[queue];
  for (u32 done = 0; !news.empty() && (limit == 0 || done < limit); ++done) {
    const auto [entry, operation] = news.front();
    news.pop_front();
    entry->status = DOCA_FLOW_ENTRY_STATUS_SUCCESS;
    // The callback may destroy the pipe.
    const auto removed =
        operation == DOCA_FLOW_ENTRY_OP_DEL ? entry->pipe.release(*entry) : nullptr;
    if (config_.on_entry != nullptr)
      config_.on_entry(entry, queue, DOCA_FLOW_ENTRY_STATUS_SUCCESS, operation,
                       entry->user_context);
  }
}

Flow::Flow(nic::Nic& nic, FlowConfig config) : nic_(nic), config_(std::move(config)) {
  if (std::ranges::count(split(config_.mode, ", "), "vnf") == 0)
    fail(Status::not_supported, "the only mode is vnf, not '{}'", printable(config_.mode));
  if (config_.queues == 0)
    fail(Status::invalid_value, "there are no pipe queues; see doca_flow_cfg_set_pipe_queues");
}

FlowPort& Flow::start_port(const FlowPortConfig& config) {
  if (config.device == nullptr)
    fail(Status::invalid_value, "the port has no device; see doca_flow_port_cfg_set_dev");
  Device& device = live(config.device);
  const std::lock_guard lock(mutex_);
  for (const auto& [id, port] : ports_) {
    if (id == config.id || &port->function() == &device.function())
      fail(Status::already_exists, "port {} has that ID or that device already", id);
  }
  ether::open_port(nic_, device.function());
  return *(ports_[config.id] = std::make_unique<FlowPort>(nic_, config_, device));
}

void Flow::stop_port(const FlowPort& port) {
  const std::lock_guard lock(mutex_);
  std::erase_if(ports_, [&](const auto& known) { return known.second.get() == &port; });
}

}  // namespace softdpa::doca
