// What a card's DPA does for a GPI channel: it turns descriptors into requests, and completions
// into counters and signals.
//
// It has no thread. It is a part of the NIC's step, and so all of it runs under the NIC's lock, on
// whichever thread runs the NIC. It makes no CUDA call, since one could wait for the very kernel
// that waits for the engine.
#pragma once

#include "doca/gpi/channel_memory.h"
#include "doca/gpi/endpoint.h"

namespace softdpa::doca {

class GpiEngine final : nic::Feeder, nic::CompletionSink, Pinned {
 public:
  GpiEngine(const nic::ProtectionDomain& domain, GpiBinds& binds, GpiChannelMemory& memory,
            const GpiChannelAttributes& attributes, u32 endpoints);
  /// Drops what is in flight, and tells GPI peers that no more signals will come.
  ~GpiEngine();

  // These take the lock themselves. The caller serialises the first two.

  /// It is made on first use. Fails with invalid_value if there is no such index.
  GpiEndpoint& endpoint(u32 index);
  void connect(GpiEndpoint& endpoint, nic::QpAttributes attributes,
               const std::optional<BoundMemory>& peer_signals);
  /// Whether any descriptor has.
  bool has_failed() const { return failed_; }
  /// One line of counts.
  std::string summary() const;

 private:
  u32 feed(nic::Core& core) override;
  Nanoseconds next_look(Nanoseconds now) const override;
  bool take(const nic::Cqe& entry) override;
  void wake() override {}

  // These return false, having done nothing, if an endpoint has no room. They fail with
  // invalid_value if the descriptor is wrong.
  bool start(const GpiDescriptor& descriptor);
  bool start_data(const GpiDescriptor& descriptor);
  bool start_control(const GpiDescriptor& descriptor);
  bool start_channel_flush(GpiReport report);

  void refuse(const GpiDescriptor& descriptor, std::string_view why);
  void enqueue(GpiEndpoint& endpoint, GpiPending pending);
  void retire(GpiEndpoint& endpoint, bool success);
  void retire_flushes(GpiEndpoint& endpoint);
  void conclude(GpiReport report, bool success);
  void receive(GpiEndpoint& endpoint, const nic::Cqe& entry);
  void end(GpiEndpoint& endpoint, bool in_order);
  void review_signals();

  const nic::ProtectionDomain domain_;
  nic::Nic& nic_ = *domain_.nic;
  const Environment& environment_ = nic_.environment();
  GpiBinds& binds_;
  GpiChannelMemory& memory_;
  const GpiChannelAttributes attributes_;
  const HostCall made_ = current_host_call();

  u64 scratch_ = 0;
  const nic::MemoryKey scratch_key_{
      domain_, {nic::Place::of(&scratch_), sizeof scratch_, nic::access::local_write}};
  /// Counted signals need receives, but no buffers.
  std::vector<nic::DataSegment> receive_ring_;
  nic::DoorbellRecord receive_doorbell_{0, 0};
  nic::ReceiveQueue receives_;
  nic::CompletionQueue completions_{nic_, {.sink = this}};

  std::vector<GpiEndpoint*> unrung_;
  u32 ended_endpoints_ = 0;
  Nanoseconds last_work_ = environment_.clock.now();
  bool has_worked_ = false;  ///< Since last_work_ was set.
  bool has_more_ = false;
  bool lost_signaller_ = false;  ///< A GPI peer has gone without a word.
  bool closed_ = false;
  std::atomic<bool> failed_ = false;
  std::vector<std::unique_ptr<GpiEndpoint>> endpoints_;
};

}  // namespace softdpa::doca
