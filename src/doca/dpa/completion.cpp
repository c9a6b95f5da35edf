#include "doca/dpa/completion.h"

#include <bit>
#include <utility>

namespace softdpa::doca {

u32 device_queue_size(u32 wanted) {
  if (wanted == 0 || wanted > nic::max_completions)
    fail(Status::invalid_value, "a queue's size is from 1 to {}, not {}", nic::max_completions,
         wanted);
  return std::bit_ceil(wanted);
}

void DpaCompletion::set_thread(DpaThread& thread) {
  if (context_)
    fail(Status::bad_state,
         "the completion context is started; make this call before doca_dpa_completion_start");
  if (thread.core() != core())
    fail(Status::invalid_value, "the thread belongs to another DPA context");
  thread_ = &thread;
}

void DpaCompletion::start() {
  if (context_) fail(Status::bad_state, "the completion context is already started");
  const std::shared_ptr<dpa::Process>& process = core()->running();
  dpa::CompletionContext::Config config{.size = size_, .extension = extension(), .made = created_};
  if (const DpaThread* thread = live_or_null(thread_)) {
    config.thread = thread->started();
    config.channel = thread->channel_with_room();
  }
  context_ = std::make_shared<dpa::CompletionContext>(process, std::move(config));
  handle_ = std::make_unique<DeviceHandle>(process, context_);
}

void DpaCompletion::stop() {
  core()->require_alive();
  users_.require_none("the completion context");
  close();
}

void DpaCompletion::destroy() {
  users_.require_none("the completion context");
  destroy_dpa_object(*this);
}

void DpaCompletion::close() {
  if (!context_) return;
  context_->close();
  handle_.reset();
  context_.reset();
}

const std::shared_ptr<dpa::CompletionContext>& DpaCompletion::started() const {
  if (!context_)
    fail(Status::bad_state,
         "the completion context is not started; call doca_dpa_completion_start first");
  return context_;
}

const std::shared_ptr<dpa::CompletionContext>& DpaCompletion::started_for(
    const DpaCore& user) const {
  if (core().get() != &user)
    fail(Status::invalid_value, "the completion context belongs to another DPA context");
  return started();
}

u64 DpaCompletion::device_handle() const {
  started();
  return handle_->value();
}

void DpaAsyncOps::attach(DpaCompletion& completion) {
  if (queue_)
    fail(Status::bad_state,
         "the async ops are started; make this call before doca_dpa_async_ops_start");
  if (completion.core() != core())
    fail(Status::invalid_value, "the completion context belongs to another DPA context");
  completion_ = &completion;
}

void DpaAsyncOps::start() {
  if (queue_) fail(Status::bad_state, "the async ops are already started");
  const std::shared_ptr<dpa::Process>& process = core()->running();
  if (completion_ == nullptr)
    fail(Status::bad_state,
         "the async ops have no completion context; call doca_dpa_async_ops_attach first");
  queue_ = std::make_shared<dpa::LocalQueue>(
      core()->machine, "async ops", size_,
      dpa::report_to(live(completion_).started(), static_cast<u32>(user_data_)));
  handle_.emplace(process, std::make_shared<dpa::AsyncOps>(dpa::AsyncOps{extension(), queue_}));
  completion_use_.emplace(live(completion_).users(), "running queue of async ops");
}

void DpaAsyncOps::stop() {
  core()->require_alive();
  close();
}

void DpaAsyncOps::close() {
  handle_.reset();
  if (queue_) std::exchange(queue_, nullptr)->close();
  completion_use_.reset();
}

u64 DpaAsyncOps::device_handle() const {
  if (!handle_)
    fail(Status::bad_state, "the async ops are not started; call doca_dpa_async_ops_start first");
  return handle_->value();
}

}  // namespace softdpa::doca
