#include "doca/comch/msgq_ends.h"

namespace softdpa::doca {
namespace {

static_assert(max_immediate_size == dpa::Message::max_length);

template <class End, class Base>
End& msgq_end(Base& base) {
  auto* const end = dynamic_cast<End*>(&base);
  if (end == nullptr) fail(Status::invalid_value, "the {} is not of a message queue", base.kind());
  return *end;
}

void require_idle_on_dpa(const Context& end) {
  end.require_idle();
  if (end.dpa() == nullptr)
    fail(Status::bad_state, "the {} is on the host; call doca_ctx_set_datapath_on_dpa first",
         end.kind());
}

u64 handle_of_end(const Context& end, const std::optional<DeviceHandle>& handle) {
  if (!handle) fail(Status::bad_state, "the {} is not running on the DPA", end.kind());
  return handle->value();
}

}  // namespace

MsgqConsumer& MsgqConsumer::of(const doca_comch_consumer* handle) {
  return msgq_end<MsgqConsumer>(live(handle));
}

void MsgqConsumer::set_completion(ConsumerCompletion& completion, u32 value) {
  require_idle_on_dpa(*this);
  completion.context();
  completion_ = &completion;
  completion_data_ = value;
}

void MsgqConsumer::set_device_receives(u32 count) {
  require_idle();
  device_receives_ = device_queue_size(count);
}

u64 MsgqConsumer::device_handle() const {
  return handle_of_end(*this, handle_);
}

Status MsgqConsumer::on_start() {
  queue_.consumers.require_location(dpa());
  if (dpa() != nullptr) {
    start_on_dpa(*dpa());
  } else {
    mailbox_ =
        std::make_shared<dpa::Mailbox>(immediate_limit(), tasks.capacity(),
                                       [this](const dpa::Message& message) { deliver(message); });
  }
  queue_.mailboxes->add(id(), mailbox_);
  return Status::ok;
}

void MsgqConsumer::start_on_dpa(const Dpa& context) {
  if (completion_ == nullptr)
    fail(Status::bad_state,
         "the consumer has no completion; call doca_comch_consumer_set_completion first");
  const std::shared_ptr<dpa::Process>& process = context.running();
  ConsumerCompletion& completion = live(completion_);
  completion_use_.emplace(completion.admit(context), "running consumer");
  mailbox_ = std::make_shared<dpa::Mailbox>(
      std::min(immediate_limit(), completion.setup().immediate_size), device_receives_,
      dpa::deliver_to(completion.context(), completion_data_));
  handle_.emplace(process, std::make_shared<dpa::MessageConsumer>(
                               dpa::MessageConsumer{context.extension(), mailbox_}));
}

void MsgqConsumer::on_stop() {
  queue_.mailboxes->remove(id());
  if (completion_use_) live(completion_).context()->let_thread_settle();
  handle_.reset();
  completion_use_.reset();
  mailbox_.reset();
  receives_.fail_all();
}

Status MsgqConsumer::receive(ReceiveTask& task) {
  if (dpa() != nullptr) fail(Status::bad_state, "the consumer is on the DPA, and takes no tasks");
  receives_.push(task);
  mailbox_->post_receives(1);
  return Status::ok;
}

void MsgqConsumer::deliver(const dpa::Message& message) {
  ReceiveTask& task = *receives_.pop();
  task.envelope = {message.producer, message.length, message.bytes};
  task.finish(Status::ok);
}

MsgqProducer& MsgqProducer::of(const doca_comch_producer* handle) {
  return msgq_end<MsgqProducer>(live(handle));
}

void MsgqProducer::attach(DpaCompletion& completion) {
  require_idle_on_dpa(*this);
  completion_ = &completion;
}

void MsgqProducer::set_device_sends(u32 count) {
  require_idle();
  device_sends_ = device_queue_size(count);
}

u64 MsgqProducer::device_handle() const {
  return handle_of_end(*this, handle_);
}

Status MsgqProducer::on_start() {
  queue_.producers.require_location(dpa());
  const auto make_sender = [&](dpa::Extension extension, u32 size, dpa::LocalQueue::Sink sink) {
    auto operations =
        std::make_shared<dpa::LocalQueue>(queue_.machine, "producer's", size, std::move(sink));
    sender_ = std::make_shared<dpa::MessageProducer>(
        dpa::MessageProducer{extension, id(), queue_.mailboxes, std::move(operations)});
  };
  if (const Dpa* const context = dpa()) {
    const std::shared_ptr<dpa::Process>& process = context->running();
    if (completion_ != nullptr) completions_ = live(completion_).started_for(*context->core());
    make_sender(context->extension(), device_sends_, dpa::report_to(completions_, id()));
    handle_.emplace(process, sender_);
    if (completions_) completion_use_.emplace(live(completion_).users(), "running producer");
  } else {
    make_sender(nullptr, tasks.capacity(), [this](const nic::Cqe& entry) {
      sends_.pop()->finish(entry.failed() ? Status::io_failed : Status::ok);
    });
  }
  return Status::ok;
}

void MsgqProducer::on_stop() {
  if (completions_) completions_->let_thread_settle();
  completions_.reset();
  handle_.reset();
  sender_->queue->close();
  sender_.reset();
  completion_use_.reset();
  sends_.fail_all();
}

Status MsgqProducer::send(ProduceTask& task, const Envelope& envelope) {
  if (dpa() != nullptr) fail(Status::bad_state, "the producer is on the DPA, and takes no tasks");
  if (task.buffer != nullptr)
    fail(Status::invalid_value,
         "a message queue's tasks carry only immediate data; pass NULL for the buffer");
  dpa::LocalOperation operation = sender_->message_to(
      task.consumer_id, std::span(envelope.immediate).first(envelope.immediate_size));
  if (operation.recipient->is_closed())
    fail(Status::invalid_value, "the queue has no running consumer {}", task.consumer_id);
  if (envelope.immediate_size > operation.recipient->max_length()) {
    fail(Status::invalid_value, "consumer {} takes {} bytes of immediate data, not {}",
         task.consumer_id, operation.recipient->max_length(), envelope.immediate_size);
  }
  operation.fails_alone = true;  // As on a connection, where each consumer has its own queue pair.
  sends_.push(task);
  sender_->queue->post(std::move(operation), true);
  return Status::ok;
}

}  // namespace softdpa::doca
