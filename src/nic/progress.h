// Who runs the core, and when.
//
// Whoever polls runs it inline, which is the fast way: no system call and no other thread. But a
// write must also land while the application sleeps, or spins on its own memory, so there is a
// thread too. Normally it sleeps until a peer rings, which costs the peer a system call and us a
// context switch. Once pollers have been taking the packets for a while, it naps instead: it tells
// peers not to ring, and looks every millisecond whether the pollers are still there. A sender that
// is kept waiting rings anyway, and the nap ends as soon as the thread finds work that nobody
// polled for. It spins only briefly, and only in a stream, since on a busy machine it takes its CPU
// from the very program that is waiting.
//
// In a seeded run the thread starts only if the director gives up.
#pragma once

#include <mutex>
#include <thread>

#include "base/director.h"
#include "nic/core.h"
#include "nic/mutex.h"

namespace softdpa::nic {

/// Apart from poll() and the destructor, everything is called under the lock.
class Progress final : Director::Actor, Pinned {
 public:
  Progress(Core& core, Mutex& mutex, Epoll& sleeper, bool threaded);
  ~Progress();

  bool poll();
  void stop_polling();
  /// Reads the clock if it may be too old.
  void tick() {
    if (!napping_ || ++ticks_ % 64 == 0) core_.read_clock();
  }
  /// After a call that may have made work: delivers what stays in this process, and leaves the rest
  /// in good hands.
  void settle();

  /// In a forked child, which has no such thread.
  void disown();
  bool disowned() const { return disowned_; }

 private:
  // For the director, and not under the lock.
  bool take_step() override;
  Outlook outlook() override;
  bool has_unfinished_work() override;
  void set_free() override;

  void check_for_outsiders() const;
  void start_thread();
  void run();
  bool decide_to_nap(bool rung, Core::Activity& activity);
  void breathe(std::unique_lock<Mutex>& lock, u32 pauses);
  bool sleep(std::unique_lock<Mutex>& lock, Nanoseconds until);
  void hand_over();
  void look_for_laggards();

  Core& core_;
  Mutex& mutex_;
  Epoll& sleeper_;
  Fd bell_ = make_bell();
  std::thread thread_;
  Director* const director_ = core_.environment.director;

  std::atomic<u32> polls_ = 0;  ///< Since the thread last looked. Races may lose some.
  u32 credit_ = 0;              ///< Grows as pollers take packets.
  u32 idle_polls_ = 0;
  u32 ticks_ = 0;
  Nanoseconds next_look_{};
  Nanoseconds asleep_until_ = Nanoseconds::min();  ///< That value unless it must be woken for work.
  std::atomic<bool> napping_ = false;
  bool stopping_ = false;
  bool disowned_ = false;
};

}  // namespace softdpa::nic
