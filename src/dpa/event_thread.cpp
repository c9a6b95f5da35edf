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
  activate_if_due(std::move(lock));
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
  activate_if_due(std::move(lock));
}

void EventThread::settle() {
  const std::vector<std::shared_ptr<Activation>> running = current();
  let_settle(process_->machine(),
             [&] { return current() == running ? running : decltype(current()){}; });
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

std::vector<std::shared_ptr<Activation>> EventThread::current() {
  const Lock lock(mutex_);
  if (std::shared_ptr<Activation> activation = activation_.lock()) return {std::move(activation)};
  return {};
}

void EventThread::activate_if_due(Lock lock) {
  if (busy_ || !is_due()) return;
  busy_ = true;
  const std::optional<card::EuSet> affinity = affinity_;
  lock.unlock();
  if (!affinity) return start_activation(std::nullopt);
  process_->machine().eus.acquire(
      *affinity, [self = shared_from_this()](u32 eu) { self->start_activation(eu); });
}

void EventThread::start_activation(std::optional<u32> eu) {
  Lock lock(mutex_);
  if (!is_due()) {  // It was stopped while it waited for an EU.
    lock.unlock();
    return on_end(Ending::rescheduled, 0, eu);
  }
  pending_ = false;
  ++activations_;
  job_.eu = eu;
  const trace::Because woken(std::exchange(waker_, 0));
  std::shared_ptr<Activation> activation = Activation::create(
      process_, job_, [self = shared_from_this(), eu](Ending ending, u64 result) {
        self->on_end(ending, result, eu);
      });
  activation_ = activation;
  lock.unlock();
  process_->machine().scheduler.submit(std::move(activation));
}

void EventThread::on_end(Ending ending, u64 last_call, std::optional<u32> eu) {
  if (eu) process_->machine().eus.release(*eu);
  Lock lock(mutex_);
  if (ending == Ending::returned) {
    process_->machine().environment.log.write(
        LogLevel::warning,
        "thread kernel {} returned, which finishes its thread; to run again it must call {}",
        job_.function->name, process_->words().reschedule);
  }
  last_ending_ = ending;
  last_call_ = last_call;
  activation_.reset();
  busy_ = false;
  pending_ |= ending == Ending::retriggered;
  finished_ |= ending != Ending::rescheduled && ending != Ending::retriggered;
  activate_if_due(std::move(lock));
}

}  // namespace softdpa::dpa
