// Runs any number of device threads on a few host threads, a slice at a time.
//
// Threads that spin are demoted, never parked: we cannot know what will end their wait. They get
// turns in proportion to the instructions that the others execute. When all that is left is
// provably waiting, the host threads look at it less and less often.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/spin_probe.h"

namespace softdpa::dpa {

struct Slice {
  bool runnable =
      false;  ///< Otherwise the task has ended, or whatever it waits for will submit it.
  engine::Activity activity = engine::Activity::working;
  u64 instructions = 0;
};

class Task {
 public:
  virtual ~Task() = default;
  virtual Slice run() = 0;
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

class Scheduler : Pinned {
 public:
  /// At most `workers` slices run at once, besides those of run_here(). 0 is one for each usable
  /// CPU.
  explicit Scheduler(size_t workers);
  ~Scheduler();

  void submit(std::shared_ptr<Task> task);
  /// Gives a task its first slice on the calling thread, which is often all that it needs.
  void run_here(std::shared_ptr<Task> task);
  /// Runs slices on the calling thread while there is work, and then sleeps, until the signal.
  void drive_until(Signal& signal);
  /// Says that memory has changed, so that waiting threads are looked at soon.
  void poke();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Queue = std::deque<std::shared_ptr<Task>>;

  Queue& queue(engine::Activity activity) { return queues_[static_cast<size_t>(activity)]; }
  /// Runs the next slice that is due. With `sweep`, waiting threads are due when nothing else is.
  std::optional<engine::Activity> step(Lock& lock, bool sweep);
  Queue* choose_queue(bool sweep);
  Slice run_slice(Lock& lock, std::shared_ptr<Task> task);
  /// Finds host threads for all queued work, beyond the `taken` tasks that the caller will run.
  void share_work(size_t taken);
  void work();

  const size_t max_workers_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::array<Queue, 3> queues_;   ///< By Activity.
  std::array<u64, 3> credits_{};  ///< Instructions executed since each demoted queue had a turn.
  std::vector<std::thread> workers_;
  size_t sleepers_ = 0;
  bool has_sweeper_ = false;  ///< One sleeper will wake by itself, to look at the waiting threads.
  size_t running_ = 0;
  bool closing_ = false;
};

}  // namespace softdpa::dpa
