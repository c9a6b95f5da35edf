#include "dpa/event_thread.h"

namespace softdpa::dpa {

void EventThread::start(Job job, std::optional<card::EuSet> affinity) {
  process_->event_threads().insert(shared_from_this());
  const Lock lock(mutex_);
  job_ = std::move(job);
  process_->roster().add_thread(job_);
  affinity_ = affinity;
  enabled_ = pending_ = finished_ = stopped_ = false;
  last_ending_.reset();
}

void EventThread::enable(std::optional<u64> argument) {
  Lock lock(mutex_);
  job_.argument = argument.value_or(job_.argument);
  enabled_ = true;
  activate_if_due(lock);
}

void EventThread::expect_notifications() {
  const Lock lock(mutex_);
  notifiable_ = true;
}

void EventThread::notify(const void* source) {
  Lock lock(mutex_);
  last_waker_ = source;
  if (trace::is_on() && !pending_) [[unlikely]]
    waker_ = trace::cause();
  pending_ = true;
  activate_if_due(lock);
}

void EventThread::settle() {
  Lock lock(mutex_);
  const u64 last = activations_ + 1;
  lock.unlock();
  let_settle(process_->machine(), [&] { return current(last); });
}

void EventThread::stop() {
  Lock lock(mutex_);
  if (!stopped_) process_->roster().remove_thread(job_);
  finished_ = stopped_ = true;
  lock.unlock();
  settle();
  for (const std::shared_ptr<Activation>& activation : current()) activation->cancel();
}

std::optional<Job> EventThread::standing_job() {
  const Lock lock(mutex_);
  return job_.function == nullptr || finished_ ? std::nullopt : std::optional(job_);
}

std::vector<std::shared_ptr<Activation>> EventThread::current(u64 last) {
  const Lock lock(mutex_);
  if (activation_ != nullptr && activations_ <= last) return {activation_->shared_from_this()};
  return {};
}

void EventThread::activate_if_due(Lock& lock) {
  if (busy_ || !is_due()) return;
  busy_ = true;
  self_ = shared_from_this();
  if (!affinity_) return start_activation(lock);
  const card::EuSet affinity = *affinity_;
  lock.unlock();
  process_->machine().eus.acquire(affinity, [this](u32 eu) {
    Lock again(mutex_);
    eu_ = eu;
    start_activation(again);
  });
}

void EventThread::start_activation(Lock& lock) {
  if (!is_due()) {  // It was stopped while it waited for an EU.
    lock.unlock();
    return on_end(Ending::rescheduled, 0);
  }
  pending_ = false;
  ++activations_;
  const trace::Because woken(std::exchange(waker_, 0));
  job_.eu = eu_;
  std::shared_ptr<Activation> activation = Activation::create(
      process_, job_, [this](Ending ending, u64 result) { on_end(ending, result); });
  activation_ = activation.get();
  Scheduler& scheduler = process_->machine().scheduler;
  lock.unlock();
  scheduler.submit(std::move(activation));
}

void EventThread::on_end(Ending ending, u64 last_call) {
  const std::shared_ptr<EventThread> self = std::move(self_);
  if (eu_) process_->machine().eus.release(*std::exchange(eu_, std::nullopt));
  Lock lock(mutex_);
  if (ending == Ending::returned) {
    process_->machine().environment.log.write(
        LogLevel::warning,
        "thread kernel {} returned, which finishes its thread; to run again it must call {}",
        job_.function->name, process_->words().reschedule);
  }
  last_ending_ = ending;
  last_call_ = last_call;
  activation_ = nullptr;
  busy_ = false;
  pending_ |= ending == Ending::retriggered;
  finished_ |= ending != Ending::rescheduled && ending != Ending::retriggered;
  activate_if_due(lock);
}

}  // namespace softdpa::dpa
