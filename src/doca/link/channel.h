#pragma once

#include "doca/link/hub.h"
#include "nic/host_queues.h"

namespace softdpa::doca {

/// Passes the NIC's wake-ups on. The function runs under the NIC's lock (nic/sinks.h).
class Waker final : public nic::CompletionSink {
 public:
  explicit Waker(std::function<void()> function) : function_(std::move(function)) {}
  void wake() override { function_(); }

 private:
  std::function<void()> function_;
};

/// Runs the NIC, and passes each completion that the queue then has to `take`.
template <class Take>
void drain(nic::HostCq& cq, const Take& take) {
  std::array<nic::Completion, 16> batch;
  for (size_t count = batch.size(); count == batch.size();) {
    count = cq.poll(batch);
    for (const nic::Completion& completion : std::span(batch).first(count)) take(completion);
  }
}

/// A reliable queue pair that is connected to a Service, or by one. It closes when either end is
/// destroyed, or its process ends.
class Channel final : nic::CmSink, Pinned {
 public:
  /// `waker`, unless it is null, hears when the channel opens and when the peer closes it.
  Channel(const nic::ProtectionDomain& domain, const nic::HostQpConfig& config,
          Waker* waker = nullptr);
  ~Channel();

  /// Blocks until the peer's hub has answered. False if it refused, or is gone.
  bool dial(const Contact& contact);
  void accept(std::unique_ptr<nic::CmId> request);

  nic::HostQp& qp() { return qp_; }
  bool has_opened() const { return opened_; }
  bool is_closed() const { return closed_; }
  /// A send has waited for a receive for ever. From now on it fails after two seconds.
  void lose_patience();
  /// Makes every request complete, at once or as flushed, and tells the peer.
  void close();

 private:
  void on_event(nic::CmEvent event) override;

  nic::Nic& nic_;
  Waker* const waker_;
  std::mutex mutex_;
  std::condition_variable answered_;
  bool has_response_ = false;
  std::atomic<bool> opened_ = false;
  std::atomic<bool> closed_ = false;
  std::unique_ptr<nic::CmId> id_;
  nic::HostQp qp_;
};

}  // namespace softdpa::doca
