#pragma once

#include <deque>

#include "dpa/activation.h"

namespace softdpa::dpa {

/// RPCs that nobody waits for. They start in order, each on whichever worker is idle. Safe from any
/// thread. Call close() before letting go of it.
class CommandQueue : public std::enable_shared_from_this<CommandQueue>, Pinned {
 public:
  struct Worker {
    std::shared_ptr<ThreadContext> context;
    u64 local_storage = 0;
  };

  CommandQueue(std::shared_ptr<Process> process, std::vector<Worker> workers);

  void add(Job task);
  /// Until this, tasks are only queued.
  void release();
  /// Whether every task has ended.
  bool is_empty() const;
  /// Drops the tasks that have not started, lets the others settle, and ends them.
  void close();

 private:
  using Lock = std::unique_lock<std::mutex>;

  void start_tasks(Lock lock);
  void on_end(size_t worker);
  std::vector<std::shared_ptr<Activation>> running() const;

  const std::shared_ptr<Process> process_;
  const std::vector<Worker> workers_;

  mutable std::mutex mutex_;
  std::deque<Job> tasks_;
  std::vector<size_t> idle_;
  std::vector<std::weak_ptr<Activation>> activations_;  ///< By worker.
  bool released_ = false;
};

}  // namespace softdpa::dpa
