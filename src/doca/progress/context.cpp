#include "doca/progress/context.h"

#include <array>

#include "doca/dpa/context.h"

namespace softdpa::doca {
namespace {

constexpr std::array context_state_names = {"idle", "starting", "running", "stopping"};

}  // namespace

Context::~Context() {
  if (engine_ == nullptr) return;
  engine_->cancel(this);
  engine_->remove(*this);
}

void Context::require_idle() const {
  if (state_ == DOCA_CTX_STATE_IDLE) return;
  fail(Status::bad_state, "the {} is {}; make this call before doca_ctx_start", kind_,
       context_state_names[state_]);
}

void Context::require_running() const {
  if (state_ == DOCA_CTX_STATE_RUNNING) return;
  fail(Status::bad_state, "the {} is {}; {}", kind_, context_state_names[state_],
       state_ == DOCA_CTX_STATE_IDLE       ? "call doca_ctx_start first"
       : state_ == DOCA_CTX_STATE_STARTING ? "call doca_pe_progress until it is running"
                                           : "it takes no more work");
}

void Context::connect(Engine& engine) {
  require_idle();
  if (engine_ != nullptr) fail(Status::bad_state, "the {} already has a progress engine", kind_);
  engine_use_.emplace(engine.users(), kind_);
  engine.add(*this);
  engine_ = &engine;
}

void Context::move_to_dpa(Dpa& dpa) {
  require_idle();
  if (!can_run_on_dpa()) fail(Status::not_supported, "this {} cannot run on the DPA", kind_);
  dpa_use_.emplace(dpa.core()->contexts, kind_);
  dpa_ = &dpa;
}

Status Context::start() {
  if (state_ != DOCA_CTX_STATE_IDLE) {
    fail(Status::bad_state, "the {} is already {}", kind_, context_state_names[state_]);
  }
  if (engine_ == nullptr && dpa_ == nullptr && has_tasks()) {
    fail(Status::not_connected, "the {} has no progress engine; call doca_pe_connect_ctx first",
         kind_);
  }
  const Status status = on_start();
  enter(status == Status::ok ? DOCA_CTX_STATE_RUNNING : DOCA_CTX_STATE_STARTING);
  return status;
}

Status Context::stop() {
  if (!has_tasks()) require_running();
  if (state_ == DOCA_CTX_STATE_IDLE) return Status::ok;
  if (state_ != DOCA_CTX_STATE_STOPPING) on_stop();
  if (has_nothing_left()) {
    become_idle();
    return Status::ok;
  }
  if (state_ != DOCA_CTX_STATE_STOPPING) enter(DOCA_CTX_STATE_STOPPING);
  return Status::in_progress;
}

void Context::destroy() {
  if (state_ == DOCA_CTX_STATE_STOPPING) {
    fail(Status::in_use,
         "the {} is still stopping, with {} tasks in flight and {} more not freed; call "
         "doca_task_free on each, and doca_pe_progress until it is idle",
         kind_, tasks_in_flight_, tasks_allocated_ - tasks_in_flight_);
  }
  if (state_ != DOCA_CTX_STATE_IDLE) {
    fail(Status::in_use, "the {} is still {}; call doca_ctx_stop first", kind_,
         context_state_names[state_]);
  }
  delete this;
}

void Context::post(std::function<void()> callback) {
  if (engine_ != nullptr) engine_->post(this, std::move(callback));
}

void Context::wake() {
  if (engine_ != nullptr) engine_->wake();
}

void Context::advance() {
  if (state_ == DOCA_CTX_STATE_IDLE) return;
  poll();
  if (state_ == DOCA_CTX_STATE_STOPPING && !idle_is_posted_ && has_nothing_left()) {
    idle_is_posted_ = true;
    post([this] { become_idle(); });
  }
}

void Context::prepare_to_sleep() {
  if (state_ != DOCA_CTX_STATE_IDLE) arm();
}

void Context::become_running() {
  post([this] {
    if (state_ == DOCA_CTX_STATE_STARTING) enter(DOCA_CTX_STATE_RUNNING);
  });
}

void Context::abort() {
  post([this] {
    if (state_ == DOCA_CTX_STATE_STOPPING) return;
    on_stop();
    enter(DOCA_CTX_STATE_STOPPING);
  });
}

void Context::become_idle() {
  // Both before, since on_idle() may free what is queued, and after, for what came meanwhile.
  if (engine_ != nullptr) engine_->cancel(this);
  on_idle();
  if (engine_ != nullptr) engine_->cancel(this);
  idle_is_posted_ = false;
  enter(DOCA_CTX_STATE_IDLE);
}

void Context::enter(doca_ctx_states next) {
  const doca_ctx_states previous = std::exchange(state_, next);
  if (on_state_change != nullptr) on_state_change(user_data, this, previous, next);
}

}  // namespace softdpa::doca
