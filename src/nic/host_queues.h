// Queues complete with their rings in host memory: what a card's user-space driver would be. They
// remember a number of the caller's for each request, give it back with the completion, and refuse
// to overflow. Each is safe from any thread, and must outlive the queue pairs that use it.
#pragma once

#include <unordered_map>

#include "nic/nic.h"
#include "nic/queue_pair.h"

namespace softdpa::nic {

class HostQp;

struct Completion {
  u64 id;
  Cqe entry;
};

class HostCq : Pinned {
 public:
  /// As an entry's signature: no HostQp posted its request, and its id is its WQE counter.
  static constexpr u8 foreign = 0xff;

  /// The size is rounded up to a power of two. The ring and the doorbell in `config` are ignored.
  HostCq(Nic& nic, const CqConfig& config);

  u32 size() const { return ring_.size(); }
  CompletionQueue& queue() { return queue_; }

  /// Runs the NIC if there is nothing. Returns how many it filled in.
  u32 poll(std::span<Completion> into);
  /// See CompletionQueue::arm(). It takes it that the caller may now sleep.
  void arm(bool solicited_only = false);
  void resize(u32 size);
  /// Entries that have been taken since it was made.
  u32 consumed() {
    const std::lock_guard lock(mutex_);
    return consumer_;
  }
  /// Polls in a row that have found nothing to do.
  u32 empty_polls() {
    const std::lock_guard lock(mutex_);
    return empty_polls_;
  }

 private:
  friend class HostQp;

  u32 take(std::span<Completion> into);
  void attach(HostQp& qp);
  /// Drops the entries of a queue pair that the NIC has done with.
  void purge(HostQp& qp, bool detach);

  Nic& nic_;
  Mutex mutex_;
  std::vector<Cqe> ring_;
  DoorbellRecord doorbell_{0, 0};
  u32 consumer_ = 0;
  u32 empty_polls_ = 0;
  std::unordered_map<u32, HostQp*> qps_;
  HostQp* last_qp_ = nullptr;
  CompletionQueue queue_;
};

/// A receive queue: a shared one if it is made directly.
class HostRq : Pinned {
 public:
  HostRq(const ProtectionDomain& domain, u32 depth, u32 sges, EventSink* events = nullptr,
         bool shared = true);

  /// At least what was asked for.
  u32 depth() const { return ids_.size() - linked_; }
  u32 max_sges() const { return stride_ / segment_size - linked_; }
  ReceiveQueue& queue() { return queue_; }

  /// Effective at once. Returns full, or invalid_value for too many pieces.
  Status post(u64 id, std::span<const Sge> sges);

 private:
  friend class HostQp;

  u64 complete(u16 counter);
  void reset();
  NextSegment& link_of(u32 index) {
    return *reinterpret_cast<NextSegment*>(&ring_[index * stride_]);
  }

  Mutex mutex_;
  const bool linked_;
  const u32 stride_;
  std::vector<u64> ids_;
  std::vector<u8> ring_;
  DoorbellRecord doorbell_{0, 0};
  u32 posted_ = 0;
  std::atomic<u32> completed_ = 0;
  /// The ends of the list of free entries. The last stays free, so that every link leads somewhere.
  u32 first_free_ = 0;
  u32 last_free_;
  ReceiveQueue queue_;
};

struct QpCapacity {
  u32 sends = 0;
  u32 receives = 0;
  u32 send_sges = 1;
  u32 receive_sges = 1;
  u32 inline_bytes = 0;
};

struct HostQpConfig {
  roce::Service service = roce::Service::rc;
  QpCapacity capacity;
  HostCq* send_cq = nullptr;
  HostCq* receive_cq = nullptr;
  HostRq* shared_receives = nullptr;
  u32 user_index = 0;
  EventSink* events = nullptr;
  FramePath* ethernet = nullptr;  ///< As in QpConfig, like the next two.
  bool strip_vlan = false;
  u32 envelope_bytes = 0;
};

class HostQp : Pinned {
 public:
  HostQp(const ProtectionDomain& domain, const HostQpConfig& config);
  /// Only the send queue, of a queue pair that stays its owner's. Fails as QueuePair::set_sends().
  HostQp(Nic& nic, QueuePair& lent, const QpCapacity& capacity, HostCq& send_cq);
  ~HostQp();

  u32 number() const { return number_; }
  roce::Service service() const { return config_.service; }
  bool is_raw() const { return config_.ethernet != nullptr; }
  /// At least what was asked for.
  const QpCapacity& capacity() const { return config_.capacity; }
  const QueuePair& queue() const { return *queue_; }
  /// It must not be rung or reset through this.
  QueuePair& queue() { return *queue_; }

  /// As in QueuePair. Going to reset also drops the completions that have not been polled.
  void modify(QpState to, const QpAttributes& attributes);
  void connect(const QpAttributes& attributes) { queue_->connect(attributes); }

  /// Requests that are posted together, or not at all. Other posters wait meanwhile.
  class Batch {
   public:
    explicit Batch(HostQp& qp)
        : qp_(qp), lock_(qp.send_mutex_), blocks_(qp.blocks_), requests_(qp.requests_) {}
    /// Returns full; invalid_value beyond the capacity; or bad_state before ready_to_send. A place
    /// in the queue is free again once its completion, or a later one, has been polled.
    Status add(u64 id, const SendRequest& request);
    Status commit();

   private:
    HostQp& qp_;
    std::unique_lock<Mutex> lock_;
    u32 blocks_;
    u32 requests_;
  };

  Status post(u64 id, const SendRequest& request);
  /// As HostRq::post(), or bad_state in reset or with a shared receive queue.
  Status post_receive(u64 id, std::span<const Sge> sges);

 private:
  friend class HostCq;

  struct Posted {
    u64 id;
    u32 requests;  ///< Up to and including this one.
  };

  u64 complete(const Cqe& entry);
  u32 make_send_ring();
  void purge(bool detach);

  Nic& nic_;
  HostQpConfig config_;
  Mutex send_mutex_;
  std::vector<u8> ring_;
  std::vector<Posted> posted_;  ///< By the request's first block.
  u32 blocks_ = 0;
  u32 requests_ = 0;
  std::atomic<u32> completed_ = 0;
  std::optional<HostRq> own_receives_;
  HostRq* receives_;
  std::optional<QueuePair> own_queue_;
  QueuePair* queue_;
  u32 number_;
};

}  // namespace softdpa::nic
