#pragma once

#include "dpa/completion_context.h"
#include "dpa/work_rings.h"
#include "nic/mutex.h"

namespace softdpa::dpa {

/// The queues of an RDMA context whose data path is on the DPA: a queue pair for each connection,
/// and one receive queue. No device call gives their rings away, so those are in host memory. Safe
/// from any thread. The calls for device code throw a DeviceError on a mistake.
class RdmaQueues : Pinned {
 public:
  static constexpr const char* kind = "RDMA context";

  struct Config {
    nic::ProtectionDomain domain;
    u32 sends;  ///< Both are powers of two.
    u32 receives;
    Extension extension;
    std::shared_ptr<CompletionContext> completions;
  };

  RdmaQueues(Machine& machine, Config config);

  Extension extension() const { return config_.extension; }

  CompletionContext& completions() const { return *config_.completions; }

  /// Replaces the queue pair that had this ID.
  nic::QueuePair& open(u32 connection);

  /// False if the queue is full for now. The request takes one block.
  bool post(const Activation& poster, u32 connection, const nic::SendRequest& request, bool flush);
  /// Where atomics leave the old value.
  nic::Sge scratch() const {
    return {reinterpret_cast<u64>(&scratch_), sizeof scratch_, scratch_key_.key()};
  }
  void post_receive(const nic::Sge& buffer);
  void repost_receives(u32 count);

 private:
  struct Connection {
    Connection(RdmaQueues& owner, u32 id);

    std::vector<u8> memory;
    nic::QueuePair qp;
    SendRing ring;
  };

  nic::RqConfig receive_layout();
  [[noreturn]] void refuse_receives(const std::string& message);

  Machine& machine_;
  const Config config_;
  const HostCall made_ = current_host_call();
  u64 scratch_ = 0;
  nic::MemoryKey scratch_key_;

  nic::Mutex mutex_;
  std::vector<nic::DataSegment> receive_memory_;
  nic::DoorbellRecord record_{0, 0};
  nic::ReceiveQueue receive_queue_;
  ReceiveRing receives_;
  std::vector<std::unique_ptr<Connection>> connections_;  ///< By ID.
};

/// A peer's sync event: a word in the host's byte order.
struct RemoteEvent : MappedAddress {
  static constexpr const char* kind = "remote sync event";
};

}  // namespace softdpa::dpa
