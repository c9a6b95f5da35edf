#pragma once

#include "base/watch.h"
#include "dpa/activation.h"

namespace softdpa::dpa {

/// A queue that wakes a thread, as a survey finds it.
struct WakeSource {
  const void* subject;
  const char* kind;
  u64 produced;
  u64 read;
  bool armed;
  bool is_receive;  ///< Its oldest unread entry tells of something that came in.
  HostCall made;
  const char* arm_call;
};

/// A thread that sleeps until an event, and then runs its kernel from the entry. It never overlaps
/// itself: events that come early, or during an activation, merge into one more. Safe from any
/// thread.
class EventThread : public std::enable_shared_from_this<EventThread>, Pinned {
 public:
  explicit EventThread(std::shared_ptr<Process> process) : process_(std::move(process)) {}

  /// With `affinity`, each activation waits for one of those EUs and holds it to its end.
  void start(Job job, std::optional<card::EuSet> affinity);
  /// Lets events activate it. An `argument` replaces the job's.
  void enable(std::optional<u64> argument = {});
  /// `source` is the subject of a WakeSource, if that is what wakes it.
  void notify(const void* source = nullptr);
  /// Says that not only queues can wake it.
  void expect_notifications();
  /// Waits until the activation that is running has ended, or can go no further by itself, and
  /// likewise for one that follows at once: its event may have come before the call.
  void settle();
  /// Lets a running activation settle, and then ends the thread until it is started again.
  void stop();

  /// What it runs, unless it has finished or was stopped.
  std::optional<Job> standing_job();

  /// Raises lost-wakeup. For the look of each of its queues.
  void look_at_source(Survey& survey, const WakeSource& source);

 private:
  using Lock = std::unique_lock<nic::Mutex>;

  bool is_due() const { return enabled_ && pending_ && !finished_; }
  /// These two may release the lock.
  void activate_if_due(Lock& lock);
  void start_activation(Lock& lock);
  void on_end(Ending ending, u64 last_call);
  /// Its activation, if it has one, unless more than `last` have begun.
  std::vector<std::shared_ptr<Activation>> current(u64 last = ~u64{0});

  void look(Survey& survey);
  // These need the lock.
  std::string name() const;
  bool is_out_of_service() const;
  Finding about_thread(Finding finding) const;
  void check_for_starving(Survey& survey, const card::EuSet& eus) const;

  const std::shared_ptr<Process> process_;

  nic::Mutex mutex_;
  Job job_{};
  std::optional<card::EuSet> affinity_;
  bool enabled_ = false;
  bool pending_ = false;
  bool busy_ = false;  ///< It has an activation, or waits for an EU.
  bool finished_ = false;
  u64 activations_ = 0;
  trace::EventId waker_ = 0;          ///< The first of the events that are pending.
  Activation* activation_ = nullptr;  ///< Until it ends, and so alive.
  // While it is busy, these two belong to whoever will end that, with or without the lock.
  std::shared_ptr<EventThread> self_;
  std::optional<u32> eu_;

  // Only surveys read these.
  bool stopped_ = false;
  bool notifiable_ = false;
  bool has_armed_source_ = false;  ///< So far in this survey.
  bool had_armed_source_ = false;  ///< In the one before.
  const void* last_waker_ = nullptr;
  std::optional<Ending> last_ending_;
  u64 last_call_ = 0;  ///< The return address of the call that ended it.
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

/// What doca_dpa_dev_thread_notify names.
struct Notification {
  static constexpr const char* kind = "notification completion";
  std::shared_ptr<EventThread> thread;
};

}  // namespace softdpa::dpa
