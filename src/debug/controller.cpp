#include "debug/controller.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace softdpa::debug {
namespace {

using gdb::Signal;
using StopKind = gdb::Stop::Kind;

/// The activation that is between admit() and conclude() on this host thread.
thread_local const dpa::Activation* executing = nullptr;

}  // namespace

Controller::Controller(dpa::Process& process, const Surroundings& surroundings)
    : process_(process),
      surroundings_(surroundings),
      bell_(Fd::checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "cannot make an eventfd")) {}

void Controller::notice(const check::Report& report) {
  Event event{{.text = check::to_text(report, false)}};
  const Lock lock(mutex_);
  if (executing != nullptr && &executing->process() != &process_) return;
  if (executing != nullptr) event.thread = key_of(*executing);
  stop(std::move(event));
}

void Controller::interrupt() {
  const Lock lock(mutex_);
  stop({{.signal = Signal::interrupt}});
}

bool Controller::engage(bool stops_at_kernel) {
  const Lock lock(mutex_);
  if (state_ != State::released) return false;
  // In this order: Process::halt() sees the debugger, or we see the halt.
  process_.set_debugger(this);
  if (process_.has_ended()) {
    process_.set_debugger(nullptr);
    return false;
  }
  stops_at_kernel_ = stops_at_kernel;
  plan_ = {.others = gdb::Action{}};
  enter(State::running);
  return true;
}

void Controller::release() {
  Lock lock(mutex_);
  stop({});
  if (state_ == State::stopped) {
    lock.unlock();
    await_rest();
    points_.clear();
    lock.lock();
    process_.set_debugger(nullptr);
    enter(State::released);
  } else if (state_ == State::ending) {
    enter(State::ended);
  }
  event_.reset();
  announcement_.reset();
  resubmit_held(std::move(lock));
}

std::optional<Event> Controller::take_event() {
  const Lock lock(mutex_);
  eventfd_t rings = 0;
  eventfd_read(bell_.get(), &rings);
  if (standstill_) standstill_->renew();
  return std::exchange(event_, std::nullopt);
}

void Controller::await_rest() {
  for (const std::shared_ptr<dpa::Activation>& activation : process_.activations())
    hold(*activation, [](const dpa::HeldThread& /*thread*/) {});
}

void Controller::hold(dpa::Activation& activation, const UseThread& use) {
  for (;;) {
    Lock lock(mutex_);
    const auto waiter = waiting_.find(&activation);
    if (waiter != waiting_.end()) return use(*waiter->second);
    lock.unlock();
    if (activation.try_hold(use)) return;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

void Controller::resume(Plan plan) {
  points_.remember_contents();
  Lock lock(mutex_);
  plan_ = std::move(plan);
  enter(State::running);
  resubmit_held(std::move(lock));
}

void Controller::resubmit_held(Lock lock) {
  const std::vector<std::shared_ptr<dpa::Activation>> held = std::exchange(held_back_, {});
  lock.unlock();
  for (const std::shared_ptr<dpa::Activation>& activation : held)
    process_.machine().scheduler.submit(activation);
}

dpa::Debugger::Leave Controller::admit(dpa::Activation& activation, engine::Hart& hart) {
  executing = &activation;
  if (!needs_attention_.load(std::memory_order_acquire)) {
    if (points_.empty()) return Leave::until_next_stop;
    if (!points_.hit(hart)) return Leave::one_instruction;
  }
  const ThreadKey key = key_of(activation);
  for (Lock lock(mutex_);;) {
    wait_out_stop(lock, activation, {hart});
    if (state_ != State::running && !is_doomed_) return Leave::until_next_stop;
    if (is_doomed_ || action_of(activation) == nullptr) {
      if (!is_doomed_) held_back_.push_back(activation.shared_from_this());
      executing = nullptr;
      return Leave::none;
    }
    if (std::exchange(stops_at_kernel_, false)) {
      stop({.thread = key, .kernel = activation.job().function->name});
    } else if (const std::optional<gdb::Point> point = points_.hit(hart)) {
      stop({{.kind = point->watches() ? StopKind::watchpoint : StopKind::signal, .point = *point},
            key});
    } else {
      return Leave::one_instruction;
    }
  }
}

void Controller::conclude(dpa::Activation& activation, const dpa::HeldThread& thread,
                          std::optional<Finding>& crash) {
  executing = nullptr;
  if (!crash && !needs_attention_.load(std::memory_order_acquire)) return;
  const ThreadKey key = key_of(activation);
  // Before the lock, which notice() takes under the reporter's.
  Event fatal = crash ? fatal_event(*crash) : Event{};
  fatal.thread = key;

  Lock lock(mutex_);
  if (crash && returns_to_gdb(thread.hart)) {
    thread.hart.pc = thread.hart.fault.address;
    crash.reset();
  } else if (crash) {
    if (!offer_crash(lock, activation, thread, fatal)) crash.reset();
    return;
  }
  if (const gdb::Action* action = action_of(activation); action != nullptr && action->steps)
    stop({.thread = key});
  wait_out_stop(lock, activation, thread);
  if (thread.has_ended && activation.job().role != dpa::Role::thread &&
      plan_.chosen.erase(key) != 0 && plan_.chosen.empty() && !plan_.others) {
    stop({{.kind = StopKind::none_left}});
  }
}

/// A function that gdb calls returns to a breakpoint on the stack, where nothing can be executed.
bool Controller::returns_to_gdb(const engine::Hart& hart) const {
  return process_.program().engine().code().at(hart.pc).info().kind == isa::Kind::indirect_jump &&
         points_.breaks_at(hart.fault.address);
}

bool Controller::offer_crash(Lock& lock, const dpa::Activation& activation,
                             const dpa::HeldThread& thread, const Event& event) {
  // It keeps its host thread until it is its turn: a second try might not fail again.
  waiting_[&activation] = &thread;
  const auto is_resumed = [&] {
    return state_ == State::running ? action_of(activation) != nullptr : state_ != State::stopped;
  };
  changed_.wait(lock, is_resumed);
  stop(event);
  changed_.wait(lock, is_resumed);
  waiting_.erase(&activation);
  if (state_ != State::running) return !is_doomed_;
  if (!action_of(activation)->takes_signal) return false;
  is_doomed_ = true;
  enter(State::ending);
  return true;
}

void Controller::before_end(const Finding* cause) {
  const Event fatal = cause != nullptr ? fatal_event(*cause) : Event{};
  Lock lock(mutex_);
  const auto is_moving = [&] { return state_ != State::stopped; };
  changed_.wait(lock, is_moving);
  if (cause != nullptr) stop(fatal);  // It is no thread's own, or that would have doomed us.
  changed_.wait(lock, is_moving);
  if (state_ != State::running && state_ != State::ending) return;
  if (cause != nullptr || !is_doomed_) {
    is_doomed_ = cause != nullptr;
    enter(State::ending);
    post({{is_doomed_ ? StopKind::terminated : StopKind::exited, fatal.stop.signal}});
  }
  // The host may be about to exit, and gdb should hear of this first.
  changed_.wait(lock, [&] { return state_ == State::ended; });
}

Event Controller::fatal_event(const Finding& cause) const {
  check::Report report{level_of(cause.rule, process_.machine().environment.settings.strict), cause};
  surroundings_.reporter.locate(report.finding.details);
  return {{.signal = signal_of(cause.rule), .text = check::to_text(report, false)}};
}

void Controller::enter(State state) {
  state_ = state;
  if (state == State::stopped) {
    standstill_.emplace(surroundings_);
    if (!announcement_)
      announcement_ = card::announce(surroundings_.home, card::Debugging::attached);
  } else {
    standstill_.reset();
  }
  const bool all_run =
      plan_.others && !plan_.others->steps &&
      std::ranges::none_of(plan_.chosen, [](const auto& entry) { return entry.second.steps; });
  needs_attention_ = state != State::running || stops_at_kernel_ || !all_run;
  changed_.notify_all();
}

void Controller::stop(Event event) {
  if (state_ != State::running) return;
  enter(State::stopped);
  post(std::move(event));
}

void Controller::post(Event event) {
  event_ = std::move(event);
  eventfd_write(bell_.get(), 1);
}

void Controller::wait_out_stop(Lock& lock, const dpa::Activation& activation,
                               const dpa::HeldThread& thread) {
  if (state_ != State::stopped) return;
  waiting_[&activation] = &thread;
  changed_.wait(lock, [&] { return state_ != State::stopped; });
  waiting_.erase(&activation);
}

const gdb::Action* Controller::action_of(const dpa::Activation& activation) const {
  const auto own = plan_.chosen.find(key_of(activation));
  if (own != plan_.chosen.end()) return &own->second;
  return plan_.others ? &*plan_.others : nullptr;
}

}  // namespace softdpa::debug
