#include "doca/progress/task.h"

namespace softdpa::doca {

Status Task::submit(u32 flags, TaskObserver* observer) {
  if (stage_ == Stage::in_flight) {
    fail(Status::bad_state, "the task is already in flight; wait for its callback");
  }
  context_->require_running();
  observer_ = observer;
  if (const Status status = start(); status != Status::ok) return status;
  stage_ = Stage::in_flight;
  ++context_->tasks_in_flight_;
  if ((flags & DOCA_TASK_SUBMIT_FLAG_FLUSH) != 0) context_->flush();
  return Status::ok;
}

void Task::free() {
  if (stage_ == Stage::in_flight) {
    fail(Status::in_use, "the task is in flight; call doca_pe_progress until its callback has run");
  }
  pool_->spare_.push_back(this);
  --pool_->taken_;
  stage_ = Stage::free;
  if (--context_->tasks_allocated_ == 0 && context_->state() == DOCA_CTX_STATE_STOPPING) {
    context_->wake();
  }
}

void Task::finish(Status status) {
  status_ = status;
  context_->engine()->enqueue(context_, *this);
}

void Task::deliver() {
  stage_ = Stage::held;
  --context_->tasks_in_flight_;
  on_end();
  if (observer_ != nullptr) {
    observer_->task_ended(*this);
    return;
  }
  context_->in_task_callback_ = true;
  pool_->call_back(*this, context_->user_data);
  context_->in_task_callback_ = false;
  context_->engine()->callback_returned();
}

void TaskPoolBase::set_capacity(u32 capacity, u32 limit, bool has_callbacks) {
  context_.require_idle();
  if (!has_callbacks) fail(Status::invalid_value, "a task needs both of its callbacks");
  if (capacity == 0 || capacity > limit) {
    fail(Status::invalid_value, "the number of tasks is from 1 to {}, not {}", limit, capacity);
  }
  capacity_ = capacity;
}

Task* TaskPoolBase::take(doca_data user_data) {
  if (!is_configured()) {
    fail(Status::bad_state, "the {} has no such tasks; call {} before doca_ctx_start",
         context_.kind(), conf_call_);
  }
  if (context_.dpa() != nullptr) {
    fail(Status::bad_state, "the {} has no tasks after doca_ctx_set_datapath_on_dpa",
         context_.kind());
  }
  context_.require_running();
  if (taken_ == capacity_) return nullptr;
  if (spare_.empty()) spare_.push_back(&make_task());
  Task* const task = spare_.back();
  spare_.pop_back();
  ++taken_;
  ++context_.tasks_allocated_;
  task->context_ = &context_;
  task->pool_ = this;
  task->stage_ = Task::Stage::held;
  task->status_ = Status::ok;
  task->user_data = user_data;
  return task;
}

}  // namespace softdpa::doca
