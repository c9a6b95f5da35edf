#pragma once

#include "dpa/activation.h"

namespace softdpa::dpa {

/// A thread that sleeps until an event, and then runs its kernel from the entry. It never overlaps
/// itself: events that come early, or during an activation, merge into one more. Safe from any
/// thread.
class EventThread : public std::enable_shared_from_this<EventThread>, Pinned {
 public:
  explicit EventThread(std::shared_ptr<Process> process) : process_(std::move(process)) {}

  /// With `affinity`, each activation waits for one of those EUs and holds it to its end.
  void start(Job job, std::optional<card::EuSet> affinity);
  /// Lets events activate it.
  void enable();
  void notify();
  /// Waits until the activation that is running has ended, or can go no further by itself.
  void settle();
  /// Lets a running activation settle, and then ends the thread until it is started again.
  void stop();

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool is_due() const { return enabled_ && pending_ && !finished_; }
  void activate_if_due(Lock lock);
  void start_activation(std::optional<u32> eu);
  void on_end(Ending ending, std::optional<u32> eu);
  std::vector<std::shared_ptr<Activation>> current();

  const std::shared_ptr<Process> process_;

  std::mutex mutex_;
  Job job_{};
  std::optional<card::EuSet> affinity_;
  bool enabled_ = false;
  bool pending_ = false;
  bool busy_ = false;  ///< It has an activation, or waits for an EU.
  bool finished_ = false;
  std::weak_ptr<Activation> activation_;
};

/// What doca_dpa_dev_thread_notify names.
struct Notification {
  static constexpr const char* kind = "notification completion";
  std::shared_ptr<EventThread> thread;
};

}  // namespace softdpa::dpa
