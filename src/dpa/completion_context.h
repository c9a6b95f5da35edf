// A completion context is a ring of mlx5 entries in the DPA's heap, which kernels read in place.
// The NIC, async ops and message queues all feed it through push(). Three counts move along it:
// acked <= read <= produced <= acked + size.
#pragma once

#include "dpa/event_thread.h"
#include "dpa/library_block.h"
#include "nic/completion_queue.h"

namespace softdpa::dpa {

/// Safe from any thread. Its lock is never held across a call to the NIC.
class CompletionContext : nic::CompletionSink, Pinned {
 public:
  static constexpr const char* kind = "completion context";

  struct Config {
    u32 size;  ///< A power of two.
    Extension extension;
    std::shared_ptr<EventThread> thread;  ///< Null if it is only polled.
    std::shared_ptr<EventChannel> channel;
    HostCall made;
    const char* arm_call = "doca_dpa_dev_completion_request_notification";
  };

  struct Counts {
    u64 produced = 0;
    u64 read = 0;
    u64 acked = 0;
  };

  CompletionContext(const std::shared_ptr<Process>& process, Config config);
  virtual ~CompletionContext() = default;

  u32 id() const { return id_; }
  Extension extension() const { return config_.extension; }
  Counts counts() const;
  /// For teardown: a kernel may have told the host that it is done, and still be about to ack or
  /// post.
  void let_thread_settle() const {
    if (config_.thread) config_.thread->settle();
  }
  /// From now on it drops what it is given, and wakes nobody. It lets the thread settle too.
  void close();

  /// What queue pairs complete into. It must not outlive this.
  nic::CompletionQueue& nic_queue();
  /// Makes a queue pair's receive elements name its shared receive queue.
  void note_shared_receives(u32 qp, u32 srq);

  /// False if it has overflowed, now or before.
  bool push(const nic::Cqe& entry);

  /// The address of the next element. If there is none, it first runs the NIC.
  std::optional<u64> read();
  /// Throws a DeviceError if fewer have been read.
  void ack(u64 count);
  void arm();

 private:
  using Lock = std::unique_lock<nic::Mutex>;

  bool take(const nic::Cqe& entry) override { return push(entry); }
  void wake() override {}

  std::optional<u64> next();
  void fire(Lock lock);
  void look(Survey& survey);
  Finding overrun(std::string message, std::string advice) const;

  Machine& machine_;
  const Config config_;
  const u32 id_;
  LibraryBlock ring_;

  mutable nic::Mutex mutex_;
  Counts counts_;
  bool armed_ = true;
  bool overflowed_ = false;
  bool closed_ = false;
  std::unordered_map<u32, u32> srq_of_qp_;

  std::once_flag nic_queue_made_;
  std::atomic<nic::Nic*> nic_ = nullptr;  ///< Once it feeds this.
  std::optional<nic::CompletionQueue> nic_queue_;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::dpa
