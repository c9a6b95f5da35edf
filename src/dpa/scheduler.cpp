#include "dpa/scheduler.h"

#include <sched.h>

#include <algorithm>

#include "base/thread.h"

namespace softdpa::dpa {
namespace {

using engine::Activity;
using namespace std::chrono_literals;

/// What a turn for a demoted thread costs, in the instructions of others. A turn takes about a
/// sixteenth of the time that those do.
constexpr u64 polling_turn = 64 * KiB;
constexpr u64 waiting_turn = 16 * KiB;

constexpr std::chrono::microseconds shortest_pause = 16us;
constexpr std::chrono::microseconds longest_pause = 2048us;

/// Set while a slice runs. Work that it submits is shared out when the slice ends, and not at once:
/// a thread that wakes another is usually about to sleep, and its host thread can then go straight
/// on.
thread_local bool in_slice = false;

size_t usable_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
    return std::max(1U, std::thread::hardware_concurrency());
  return CPU_COUNT(&cpus);
}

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

Scheduler::Scheduler(size_t workers) : max_workers_(workers == 0 ? usable_cpus() : workers) {}

Scheduler::~Scheduler() {
  Lock lock(mutex_);
  closing_ = true;
  work_arrived_.notify_all();
  lock.unlock();
  for (std::thread& worker : workers_) worker.join();
}

void Scheduler::submit(std::shared_ptr<Task> task) {
  const Lock lock(mutex_);
  queue(Activity::working).push_back(std::move(task));
  if (!in_slice) share_work(0);
}

void Scheduler::run_here(std::shared_ptr<Task> task) {
  Lock lock(mutex_);
  run_slice(lock, std::move(task));
  share_work(0);
}

void Scheduler::drive_until(Signal& signal) {
  if (!signal.is_raised()) {
    Lock lock(mutex_);
    while (!signal.is_raised() && !queue(Activity::working).empty() && step(lock, false)) {
    }
    share_work(0);
  }
  signal.wait();
}

void Scheduler::poke() {
  const Lock lock(mutex_);
  if (!queue(Activity::waiting).empty()) work_arrived_.notify_one();
}

std::optional<Activity> Scheduler::step(Lock& lock, bool sweep) {
  Queue* const chosen = running_ < max_workers_ ? choose_queue(sweep) : nullptr;
  if (chosen == nullptr) return std::nullopt;
  std::shared_ptr<Task> task = std::move(chosen->front());
  chosen->pop_front();
  const Slice slice = run_slice(lock, std::move(task));
  if (slice.activity != Activity::waiting) share_work(1);
  return slice.activity;
}

Scheduler::Queue* Scheduler::choose_queue(bool sweep) {
  for (const auto& [demoted, turn] :
       {std::pair{Activity::waiting, waiting_turn}, {Activity::polling, polling_turn}}) {
    u64& credit = credits_[static_cast<size_t>(demoted)];
    credit = std::min(credit, turn * queue(demoted).size());
    if (credit >= turn) {
      credit -= turn;
      return &queue(demoted);
    }
  }
  for (const Activity activity : {Activity::working, Activity::polling}) {
    if (!queue(activity).empty()) return &queue(activity);
  }
  return sweep && !queue(Activity::waiting).empty() ? &queue(Activity::waiting) : nullptr;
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
  // Even the shortest slices earn something, so that no stream of them starves a demoted thread.
  const u64 earned = std::max<u64>(slice.instructions, KiB);
  if (slice.activity == Activity::working)
    credits_[static_cast<size_t>(Activity::polling)] += earned;
  if (slice.activity != Activity::waiting)
    credits_[static_cast<size_t>(Activity::waiting)] += earned;
  return slice;
}

void Scheduler::share_work(size_t taken) {
  // All the waiting threads together need one host thread, and only if no other is awake.
  const bool needs_sweeper = taken == 0 && !queue(Activity::waiting).empty();
  const size_t wanted =
      queue(Activity::working).size() + queue(Activity::polling).size() + (needs_sweeper ? 1 : 0);
  if (wanted <= taken || closing_ || running_ + taken >= max_workers_) return;
  // One is enough: it calls for the next at the end of its first slice, which is short.
  if (sleepers_ > 0) {
    work_arrived_.notify_one();
  } else if (workers_.size() < max_workers_) {
    workers_.push_back(start_service_thread("softdpa-dpa", [this] { work(); }));
  }
}

void Scheduler::work() {
  Lock lock(mutex_);
  std::chrono::microseconds pause = shortest_pause;
  size_t fruitless_turns = 0;
  while (!closing_) {
    if (const std::optional<Activity> activity =
            step(lock, fruitless_turns <= queue(Activity::waiting).size())) {
      fruitless_turns = *activity == Activity::waiting ? fruitless_turns + 1 : 0;
      if (fruitless_turns == 0) pause = shortest_pause;
      continue;
    }
    ++sleepers_;
    if (queue(Activity::waiting).empty() || has_sweeper_) {
      work_arrived_.wait(lock);
    } else {
      has_sweeper_ = true;
      work_arrived_.wait_for(lock, pause);
      has_sweeper_ = false;
      pause = std::min(2 * pause, longest_pause);
    }
    --sleepers_;
    fruitless_turns = 0;
  }
}

}  // namespace softdpa::dpa
