#include "doca/comch/producer.h"

namespace softdpa::doca {

ConnectedProducer::ConnectedProducer(ComchConnection& connection)
    : Producer(connection.endpoint().new_producer_id()),
      attachment_(connection, connection.producers, *this) {}

Status ConnectedProducer::on_start() {
  attachment_.begin();
  queues_.emplace(attachment_, tasks);
  return Status::ok;
}

Channel* ConnectedProducer::channel_to(u32 consumer) {
  if (const auto known = consumers_.find(consumer); known != consumers_.end())
    return &known->second;
  ComchConnection& connection = attachment_.connection();
  const std::optional<Contact> contact = connection.find_consumer(consumer);
  if (!contact) {
    fail(Status::invalid_value,
         "the peer has no consumer {}: it has expired, or the callback for a new one has not run "
         "yet",
         consumer);
  }
  const nic::HostQpConfig config{
      .capacity = {.sends = queues_->size(), .send_sges = 1 + max_data_path_list},
      .send_cq = &queues_->cq,
      .receive_cq = &queues_->cq,
      .envelope_bytes = sizeof(Envelope)};
  Channel& channel =
      consumers_.try_emplace(consumer, connection.domain(), config, &attachment_.waker())
          .first->second;
  if (channel.dial(*contact)) return &channel;
  consumers_.erase(consumer);
  return nullptr;
}

Status ConnectedProducer::send(ProduceTask& task, const Envelope& envelope) {
  Channel* const channel = channel_to(task.consumer_id);
  if (channel == nullptr) {
    task.finish(Status::io_failed);
    return Status::ok;
  }
  return queues_->start(
      task, [](const Buffer& buffer) { return buffer.data(); },
      [&](u32 slot, std::span<const nic::Sge> pieces) {
        queues_->envelope(slot) = envelope;
        return channel->qp().post(
            slot,
            {.opcode = nic::WqeOpcode::send, .flags = nic::wqe_flag::signaled, .sges = pieces});
      });
}

void ConnectedProducer::poll() {
  take_completions();
  for (auto next = consumers_.begin(); next != consumers_.end();) {
    const auto entry = next++;
    Channel& channel = entry->second;
    if (!channel.is_closed() && channel.qp().queue().state() != nic::QpState::error) continue;
    channel.close();
    take_completions();
    consumers_.erase(entry);
  }
  if (attachment_.has_just_closed()) abort();
}

void ConnectedProducer::take_completions() {
  drain(queues_->cq, [&](const nic::Completion& completion) {
    queues_->finish(completion.id, completion.entry.failed() ? Status::io_failed : Status::ok);
  });
}

void ConnectedProducer::on_stop() {
  take_completions();
  for (auto& [id, channel] : consumers_) channel.close();
  take_completions();
  consumers_.clear();
  queues_->fail_all();
}

}  // namespace softdpa::doca
