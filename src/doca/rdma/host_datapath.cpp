#include "doca/rdma/host_datapath.h"

#include <algorithm>

#include "doca/rdma/rdma.h"

namespace softdpa::doca {

void HostDatapath::start(const nic::ProtectionDomain& domain, const RdmaProperties& properties) {
  // The NIC's queues may be up to twice as large as was asked.
  const u64 places = 2 * (u64{properties.max_connections} * properties.send_queue_size +
                          properties.receive_queue_size);
  const u64 size =
      std::clamp<u64>(std::min(rdma_.tasks.capacity(), places), 1, nic::max_completions);
  watch_.reset();
  completions_.emplace(*domain.nic, nic::CqConfig{.size = static_cast<u32>(size), .sink = this});
  receives_.emplace(domain, properties.receive_queue_size, properties.receive_list_length);
  watch_.emplace(rdma_.engine()->look_at(*completions_, rdma_.kind()));
}

void HostDatapath::stop() {
  watch_.reset();
  receives_.reset();
  completions_.reset();
}

nic::QueuePair& HostDatapath::open(u32 id) {
  const RdmaProperties& properties = rdma_.properties();
  if (id >= qps_.size()) qps_.resize(id + 1);
  qps_[id] = std::make_unique<nic::HostQp>(
      rdma_.domain(), nic::HostQpConfig{.capacity = {.sends = properties.send_queue_size,
                                                     .send_sges = properties.send_list_length},
                                        .send_cq = &*completions_,
                                        .receive_cq = &*completions_,
                                        .shared_receives = &*receives_,
                                        .user_index = id});
  return qps_[id]->queue();
}

void HostDatapath::close(u32 id) {
  finish_tasks();
  for (bool more = true; more; finish_tasks()) more = fetch();
  qps_[id].reset();
}

Status HostDatapath::post(RdmaTask& task, u32 id, const nic::SendRequest& request) {
  return qps_[id]->post(reinterpret_cast<u64>(&task), request);
}

Status HostDatapath::post_receive(RdmaTask& task, std::span<const nic::Sge> sges) {
  if (posted_receives_.size() == rdma_.properties().receive_queue_size) return Status::full;
  const Status status = receives_->post(reinterpret_cast<u64>(&task), sges);
  if (status == Status::ok) posted_receives_.push_back(&task);
  return status;
}

bool HostDatapath::fetch() {
  fetched_count_ += completions_->poll(std::span(fetched_).subspan(fetched_count_));
  return fetched_count_ == fetched_.size();
}

void HostDatapath::finish_tasks() {
  for (const auto& [id, entry] : std::span(fetched_).first(std::exchange(fetched_count_, 0))) {
    auto* const task = reinterpret_cast<RdmaTask*>(id);
    if (!entry.is_request()) {
      posted_receives_.erase(
          std::ranges::find(posted_receives_, task));  // Nearly always the first.
      task->connection = &rdma_.connection(entry.user_index);
    }
    task->complete(entry);
  }
}

void HostDatapath::fail_receives() {
  for (RdmaTask* const task : std::exchange(posted_receives_, {})) task->finish(Status::io_failed);
}

void HostDatapath::wake() {
  rdma_.wake();
}

}  // namespace softdpa::doca
