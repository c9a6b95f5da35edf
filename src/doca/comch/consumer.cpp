#include "doca/comch/consumer.h"

namespace softdpa::doca {

ConnectedConsumer::ConnectedConsumer(ComchConnection& connection)
    : Consumer(connection.endpoint().new_consumer_id()),
      attachment_(connection, connection.consumers, *this) {}

Status ConnectedConsumer::on_start() {
  attachment_.begin();
  ComchConnection& connection = attachment_.connection();
  queues_.emplace(attachment_, tasks);
  receives_.emplace(connection.domain(), queues_->size(), 1 + max_data_path_list);
  service_.emplace(connection.hub(),
                   [this](std::unique_ptr<nic::CmId> request) { accept(std::move(request)); });
  connection.announce_consumer(id(), service_->contact());
  become_running();
  return Status::in_progress;
}

void ConnectedConsumer::accept(std::unique_ptr<nic::CmId> request) {
  const nic::HostQpConfig config{.send_cq = &queues_->cq,
                                 .receive_cq = &queues_->cq,
                                 .shared_receives = &*receives_,
                                 .envelope_bytes = sizeof(Envelope)};
  const std::lock_guard lock(producers_mutex_);
  producers_.emplace_back(attachment_.connection().domain(), config, &attachment_.waker())
      .accept(std::move(request));
}

Status ConnectedConsumer::receive(ReceiveTask& task) {
  return queues_->start(
      task, [](const Buffer& buffer) { return buffer.tailroom(); },
      [&](u32 slot, std::span<const nic::Sge> pieces) { return receives_->post(slot, pieces); });
}

void ConnectedConsumer::poll() {
  if (attachment_.has_just_closed()) {
    take_completions();
    abort();
  }
  const std::lock_guard lock(producers_mutex_);
  // A queue pair takes its completions with it, so those come first.
  producers_.remove_if([&](Channel& channel) {
    if (!channel.is_closed()) return false;
    channel.close();
    take_completions();
    return true;
  });
  take_completions();
}

void ConnectedConsumer::take_completions() {
  drain(queues_->cq, [&](const nic::Completion& completion) {
    const u32 slot = completion.id;
    const Envelope& envelope = queues_->envelope(slot);
    const u32 length = completion.entry.length;
    if (completion.entry.failed() || length < sizeof envelope ||
        envelope.immediate_size > max_immediate_size) {
      return queues_->finish(slot, Status::io_failed);
    }
    ReceiveTask& task = queues_->task(slot);
    task.envelope = envelope;
    task.append(length - sizeof envelope);
    queues_->finish(slot, Status::ok);
  });
}

void ConnectedConsumer::on_stop() {
  service_.reset();
  for (Channel& channel : producers_) channel.close();
  take_completions();
  producers_.clear();
  queues_->fail_all();
  attachment_.connection().withdraw_consumer(id());
}

void ConnectedConsumer::on_idle() {
  receives_.reset();
  queues_.reset();
}

}  // namespace softdpa::doca
