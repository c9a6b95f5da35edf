#include "doca/comch/msgq.h"

namespace softdpa::doca {

void MsgqSide::set_limit(u32 limit) {
  if (limit == 0 || limit > max_msgq_ends)
    fail(Status::invalid_value, "a message queue has 1 to {} {}s, not {}", max_msgq_ends, kind_,
         limit);
  limit_ = limit;
}

void MsgqSide::require_location(const Dpa* context) const {
  if (context == nullptr && dpa != nullptr)
    fail(Status::bad_state,
         "the queue's {}s are on the DPA; call doca_ctx_set_datapath_on_dpa first", kind_);
  if (context != dpa)
    fail(Status::bad_state,
         "the queue's {0}s are not on this DPA context; see doca_comch_msgq_set_dpa_{0}", kind_);
}

u32 MsgqSide::take_id() {
  if (ids_.size() >= limit_)
    fail(Status::no_memory,
         "the queue already has its {0} {1}s; see doca_comch_msgq_set_max_num_{1}s", limit_, kind_);
  u32 id = 1;
  while (!ids_.insert(id).second) ++id;
  return id;
}

Msgq& Msgq::configure() {
  if (started_)
    fail(Status::bad_state,
         "the message queue is started; make this call before doca_comch_msgq_start");
  return *this;
}

void Msgq::move_to_dpa(MsgqSide& side, const Dpa& context) {
  configure();
  if (&context.device().function() != &device_.function()) {
    fail(Status::invalid_value, "the DPA context is on {}, and the queue on {}",
         context.device().function().name, device_.function().name);
  }
  side.dpa = &context;
}

void Msgq::start() {
  if (started_) fail(Status::bad_state, "the message queue is already started");
  started_ = true;
}

Msgq& Msgq::started() {
  if (!started_)
    fail(Status::bad_state, "the message queue is not started; call doca_comch_msgq_start first");
  return *this;
}

void Msgq::stop() {
  ends.require_none("the message queue");
  started_ = false;
}

ConsumerCompletion::Running::Running(const DpaThread& thread, u32 size)
    : core(thread.core()),
      context(std::make_shared<dpa::ConsumerCompletions>(
          core->running(),
          dpa::CompletionContext::Config{size, thread.extension(), thread.started(), nullptr,
                                         current_host_call()})),
      handle(core->running(), context) {}

ConsumerCompletion::Setup& ConsumerCompletion::configure() {
  if (running_)
    fail(Status::bad_state,
         "the consumer completion is started; make this call before "
         "doca_comch_consumer_completion_start");
  return setup_;
}

void ConsumerCompletion::start() {
  if (running_) fail(Status::bad_state, "the consumer completion is already started");
  if (setup_.thread == nullptr)
    fail(Status::bad_state,
         "the consumer completion has no thread; call "
         "doca_comch_consumer_completion_set_dpa_thread first");
  running_ = std::make_unique<Running>(live(setup_.thread), setup_.receives);
}

void ConsumerCompletion::stop() {
  consumers_.require_none("the consumer completion");
  if (running_) running_->context->close();
  running_.reset();
}

const ConsumerCompletion::Running& ConsumerCompletion::running() const {
  if (!running_)
    fail(Status::bad_state,
         "the consumer completion is not started; call doca_comch_consumer_completion_start first");
  return *running_;
}

Users& ConsumerCompletion::admit(const Dpa& consumer_dpa) {
  if (running().core != consumer_dpa.core())
    fail(Status::invalid_value, "the consumer completion belongs to another DPA context");
  if (consumers_.count() >= setup_.consumers)
    fail(Status::no_memory, "the consumer completion already has its {} consumers",
         setup_.consumers);
  return consumers_;
}

}  // namespace softdpa::doca
