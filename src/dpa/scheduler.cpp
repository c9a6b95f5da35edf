#include "dpa/scheduler.h"

#include <algorithm>
#include <utility>

#include "base/thread.h"

namespace softdpa::dpa {
namespace {

using engine::Activity;
using namespace std::chrono_literals;

/// Each demoted queue gets this fraction of what those above it use.
constexpr i64 demoted_share = 16;
/// Taking a task costs something however little it does, so no stream of short ones starves
/// another.
constexpr i64 slice_overhead = 512;
constexpr u64 long_slice = 4 * KiB;

constexpr std::chrono::microseconds polling_time = 50us;
constexpr std::chrono::microseconds shortest_pause = 16us;
constexpr std::chrono::microseconds longest_pause = 2048us;

/// Set while a slice runs. Work that it submits is shared out when the slice ends, and not at once:
/// a thread that wakes another is usually about to sleep, and its host thread can then go straight
/// on.
[[gnu::tls_model("initial-exec")]] thread_local bool in_slice = false;

}  // namespace

void Signal::raise() {
  const std::lock_guard lock(mutex_);
  raised_.store(true, std::memory_order_release);
  changed_.notify_all();
}

// It takes the lock even if the signal is up, so that raise() has returned before we are destroyed.
void Signal::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_raised(); });
}

Scheduler::Scheduler(size_t workers, Director* director)
    : director_(director),
      max_workers_(director != nullptr ? 1 : (workers == 0 ? usable_cpus() : workers)) {
  is_directed_ = director != nullptr;
  if (director != nullptr && !director->enlist(*this)) is_directed_ = false;
}

Scheduler::~Scheduler() {
  if (director_ != nullptr) director_->dismiss(*this);
  Lock lock(mutex_);
  closing_ = true;
  mutex_.call_all_sleepers();
  lock.unlock();
  for (std::thread& worker : workers_) worker.join();
}

void Scheduler::submit(std::shared_ptr<Task> task) {
  if (director_ != nullptr) director_->check_thread();
  const Lock lock(mutex_);
  queue(Activity::working).push_back(std::move(task));
  submissions_.store(submissions_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (!in_slice && running_ == 0 && !is_polling_) share_work(0);
}

void Scheduler::run_here(std::shared_ptr<Task> task) {
  if (director_ != nullptr) return submit(std::move(task));
  Lock lock(mutex_);
  run_slice(lock, std::move(task));
  share_work(0);
}

void Scheduler::drive_until(Signal& signal) {
  if (director_ != nullptr) director_->run_until([&] { return signal.is_raised(); });
  if (!signal.is_raised()) {
    Lock lock(mutex_);
    while (!signal.is_raised() && !queue(Activity::working).empty() && step(lock, false)) {
    }
    share_work(0);
  }
  signal.wait();
}

void Scheduler::pause(Nanoseconds time) {
  poke();
  if (director_ == nullptr || !director_->run_for(time)) std::this_thread::sleep_for(time);
}

void Scheduler::poke() {
  const Lock lock(mutex_);
  if (!queue(Activity::waiting).empty() && sleepers_ > 0) mutex_.call_sleeper();
}

std::optional<Activity> Scheduler::step(Lock& lock, bool sweep) {
  std::optional<size_t> rank = running_ < max_workers_ ? choose_queue(sweep) : std::nullopt;
  if (!rank) return std::nullopt;
  if (director_ != nullptr) rank = shuffle(*rank);
  std::shared_ptr<Task> task = std::move(queues_[*rank].front());
  queues_[*rank].pop_front();
  const Slice slice = run_slice(lock, std::move(task));
  settle_accounts(*rank, slice);
  // Short slices are quicker on one host thread than spread over several that contend for locks.
  if (slice.activity != Activity::waiting && (slice.runnable || slice.cost >= long_slice))
    share_work(1);
  return slice.activity;
}

std::optional<size_t> Scheduler::choose_queue(bool sweep) {
  for (size_t rank = 1; rank < queues_.size(); ++rank) {
    if (!queues_[rank].empty() && credits_[rank] > 0) return rank;
  }
  const auto* const first = std::ranges::find_if_not(queues_, &Queue::empty);
  if (first == queues_.end() || (first == &queue(Activity::waiting) && !sweep)) return std::nullopt;
  return first - queues_.begin();
}

void Scheduler::settle_accounts(size_t rank, const Slice& slice) {
  const i64 cost = static_cast<i64>(slice.cost) + slice_overhead;
  if (credits_[rank] > 0) credits_[rank] -= cost;
  for (++rank; rank < queues_.size(); ++rank)
    credits_[rank] = queues_[rank].empty() ? 0 : credits_[rank] + cost / demoted_share;
}

Slice Scheduler::run_slice(Lock& lock, std::shared_ptr<Task> task) {
  ++running_;
  lock.unlock();
  in_slice = true;
  const Slice slice = task->run();
  if (!slice.runnable) task.reset();
  in_slice = false;
  lock.lock();
  --running_;
  if (task) queue(slice.activity).push_back(std::move(task));
  return slice;
}

void Scheduler::share_work(size_t taken) {
  if (is_directed_) return;
  if (is_polling_) ++taken;
  // All the waiting threads together need one host thread, and only if no other is awake.
  const bool needs_sweeper = taken == 0 && !queue(Activity::waiting).empty();
  const size_t wanted = queue(Activity::working).size() + queue(Activity::polling).size() +
                        queue(Activity::spinning).size() + (needs_sweeper ? 1 : 0);
  if (wanted <= taken || closing_ || running_ + taken >= max_workers_) return;
  // One is enough: it calls for the next at the end of its first slice, which is short.
  if (sleepers_ > 0) {
    mutex_.call_sleeper();
  } else if (workers_.size() < max_workers_) {
    workers_.push_back(start_service_thread("softdpa-dpa", [this] { work(); }));
  }
}

bool Scheduler::poll_for_work(Lock& lock) {
  Poller* const poller = poller_;
  if (poller == nullptr || is_polling_) return false;
  is_polling_ = true;
  const u64 before = submissions_;
  const auto arrived = [&] { return submissions_.load(std::memory_order_relaxed) != before; };
  lock.unlock();
  const auto poll_a_little = [&] {
    for (int turn = 0; turn < 64 && !arrived(); ++turn) poller->poll();
    return arrived();
  };
  if (!poll_a_little()) {
    const auto end = std::chrono::steady_clock::now() + polling_time;
    while (!poll_a_little() && std::chrono::steady_clock::now() < end) continue;
    if (!arrived()) poller->rest();
  }
  lock.lock();
  is_polling_ = false;
  return true;
}

void Scheduler::work() {
  Lock lock(mutex_);
  std::chrono::microseconds pause = shortest_pause;
  size_t fruitless_turns = 0;
  bool has_worked = false;  // Since it last polled.
  while (!closing_) {
    if (const std::optional<Activity> activity =
            step(lock, fruitless_turns <= queue(Activity::waiting).size())) {
      fruitless_turns = *activity == Activity::waiting ? fruitless_turns + 1 : 0;
      if (fruitless_turns == 0) pause = shortest_pause;
      has_worked |= fruitless_turns == 0;
      continue;
    }
    if (std::exchange(has_worked, false) && poll_for_work(lock)) continue;
    ++sleepers_;
    if (queue(Activity::waiting).empty() || has_sweeper_) {
      mutex_.sleep();
    } else {
      has_sweeper_ = true;
      mutex_.sleep_for(pause);
      has_sweeper_ = false;
      pause = std::min(2 * pause, longest_pause);
    }
    --sleepers_;
    fruitless_turns = 0;
  }
}

}  // namespace softdpa::dpa
