// Runs any number of device threads on a few host threads, a slice at a time.
//
// Threads that spin are demoted, never parked: we cannot know what will end their wait. They get
// turns in proportion to the instructions that the others execute. When all that is left is
// provably waiting, the host threads look at it less and less often.
//
// In a seeded run one slice runs at a time, and the seed picks it. There is no host thread of ours
// unless the director gives up.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/director.h"
#include "dpa/work_lock.h"
#include "engine/spin_probe.h"

namespace softdpa::dpa {

struct Slice {
  bool runnable =
      false;  ///< Otherwise the task has ended, or whatever it waits for will submit it.
  engine::Activity activity = engine::Activity::working;
  u64 cost = 0;  ///< What it took, in translated instructions or their equivalent.
};

class Task {
 public:
  virtual ~Task() = default;
  virtual Slice run() = 0;
};

/// A source of events that is quicker when it is polled than when it has to wake someone.
class Poller {
 public:
  /// May submit tasks.
  virtual void poll() = 0;
  /// Nobody will poll for a while.
  virtual void rest() = 0;

 protected:
  ~Poller() = default;
};

/// Happens once, and can be waited for.
class Signal : Pinned {
 public:
  void raise();
  bool is_raised() const { return raised_.load(std::memory_order_acquire); }
  void wait();

 private:
  std::atomic<bool> raised_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

class Scheduler final : Director::Actor, Pinned {
 public:
  /// At most `workers` slices run at once, besides those of run_here(). 0 is one for each usable
  /// CPU.
  explicit Scheduler(size_t workers, Director* director = nullptr);
  ~Scheduler();

  void submit(std::shared_ptr<Task> task);
  /// Gives a task its first slice on the calling thread, which is often all that it needs.
  void run_here(std::shared_ptr<Task> task);
  /// Runs slices on the calling thread while there is work, and then sleeps, until the signal.
  void drive_until(Signal& signal);
  /// For a caller that waits by looking now and then: lets device code run for a while.
  void pause(Nanoseconds time);
  /// Says that memory has changed, so that waiting threads are looked at soon.
  void poke();
  /// From now on, a host thread that runs out of work polls this briefly before it sleeps.
  void poll_when_idle(Poller& poller) { poller_ = &poller; }

 private:
  using Lock = std::unique_lock<WorkLock>;
  using Queue = std::deque<std::shared_ptr<Task>>;

  bool take_step() override;
  Outlook outlook() override;
  bool has_unfinished_work() override;
  void set_free() override;
  /// Moves the task that the seed chooses to the front of its queue. Gives that queue.
  size_t shuffle(size_t due_rank);

  Queue& queue(engine::Activity activity) { return queues_[static_cast<size_t>(activity)]; }
  /// Runs the next slice that is due. With `sweep`, waiting threads are due when nothing else is.
  std::optional<engine::Activity> step(Lock& lock, bool sweep);
  std::optional<size_t> choose_queue(bool sweep);
  void settle_accounts(size_t rank, const Slice& slice);
  Slice run_slice(Lock& lock, std::shared_ptr<Task> task);
  /// Finds host threads for all queued work, beyond the `taken` tasks that the caller will run.
  void share_work(size_t taken);
  /// False if there is nothing to poll, or another host thread is at it.
  bool poll_for_work(Lock& lock);
  void work();

  Director* const director_;
  const size_t max_workers_;
  std::atomic<Poller*> poller_ = nullptr;
  std::atomic<u64> submissions_ = 0;
  WorkLock mutex_;
  std::array<Queue, engine::activity_count> queues_;   ///< By Activity.
  std::array<i64, engine::activity_count> credits_{};  ///< The cost that each queue is owed.
  std::vector<std::thread> workers_;
  size_t sleepers_ = 0;
  bool has_sweeper_ = false;  ///< One sleeper will wake by itself, to look at the waiting threads.
  size_t running_ = 0;
  bool is_polling_ = false;  ///< A host thread is, and will take the next task unasked.
  bool closing_ = false;
  bool is_directed_ = false;
};

}  // namespace softdpa::dpa
