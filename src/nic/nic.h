// A software ConnectX: one in each process, serving all of the card's functions. Where to look:
//
//   keys.h               protection domains, and keys for host memory or any other Memory
//   queue_pair.h, completion_queue.h, receive_queue.h
//                        the NIC's end of rings that lie wherever their owner put them
//   entries.h            building and reading what is in those rings
//   host_queues.h        the same queues complete with rings, for a host API to post to and poll
//   connection.h         the connection manager
//   sinks.h              how the NIC calls up; event_queue.h turns such calls into a descriptor
#pragma once

#include "base/watch.h"
#include "nic/keys.h"
#include "nic/progress.h"

namespace softdpa::nic {

struct NicOptions {
  /// Without a thread, nothing happens outside poll() and the doorbells.
  bool threaded = true;
  /// Makes keys, QP numbers and injected faults repeatable, and so keys guessable.
  std::optional<u64> seed;
};

/// Safe from any thread. It must outlive everything that is made on it.
class Nic : Pinned {
 public:
  Nic(const Environment& environment, const card::Card& card, card::Home& home,
      const NicOptions& options = {});

  const Environment& environment() const { return core_.environment; }
  const card::Card& card() const { return core_.card; }

  ProtectionDomain new_domain(const card::Function& function);
  /// What a key of this process stands for at the moment, with its `address` filled in.
  std::optional<Region> region_of(u32 key) { return Lock(*this)->keys.find(key); }

  /// Does a bounded piece of the NIC's work on this thread, and returns whether there was any. It
  /// takes a few nanoseconds if there is none, or if another thread is at it. Nothing depends on
  /// it, but whoever waits in a loop should call it: it is many times faster than the NIC's thread.
  bool poll() { return progress_.poll(); }
  /// For whoever has been polling and is about to sleep. Otherwise the NIC's thread can take up to
  /// two milliseconds to notice.
  void stop_polling();

  /// Null sends at full speed.
  void set_pacer(Pacer* pacer);

  /// For the end of the process: tells peers on other machines that their connections are over, and
  /// waits up to a second for them to answer.
  void leave_network();
  /// For the process's exit: tells its peers that it has not died.
  void say_goodbye();

  /// Handlers for pthread_atfork. In the child the NIC is dead: what was made on it fails, or can
  /// be destroyed, and the parent's traffic is not disturbed.
  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);
  bool inherited() const { return progress_.disowned(); }

  /// How the rest of nic/ gets at the core.
  class Lock : Pinned {
   public:
    explicit Lock(Nic& nic) : nic_(nic), guard_(nic.mutex_) {}
    Core* operator->() const { return &nic_.core_; }
    Core& operator*() const { return nic_.core_; }
    bool inherited() const { return nic_.inherited(); }
    void tick() const { nic_.progress_.tick(); }
    void settle() const { nic_.progress_.settle(); }

   private:
    Nic& nic_;
    std::lock_guard<Mutex> guard_;
  };

  /// The same, but it fails with bad_state in a forked child.
  class Control : public Lock {
   public:
    explicit Control(Nic& nic);
  };

 private:
  void look(Survey& survey);

  Mutex mutex_;
  Epoll sleeper_;
  Core core_;
  Progress progress_;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::nic
