#pragma once

#include <array>

#include "dpa/services.h"

namespace softdpa::dpa {

struct Message {
  static constexpr u32 max_length = 32;

  u32 producer = 0;
  u32 length = 0;
  std::array<u8, max_length> bytes{};
};

/// The receiving end of a message queue's consumer, on the host or on the DPA. Safe from any
/// thread.
class Mailbox : Pinned {
 public:
  /// Called for one message at a time, each with a receive of its own. It must not call the
  /// mailbox.
  using Delivery = std::function<void(const Message& message)>;

  Mailbox(u32 max_length, u32 max_receives, Delivery delivery)
      : max_length_(max_length), max_receives_(max_receives), delivery_(std::move(delivery)) {}

  const HostCall& made() const { return made_; }
  u32 max_length() const { return max_length_; }
  u32 max_receives() const { return max_receives_; }
  /// Posted, and not yet used.
  u64 receives() const;
  /// False, having posted none, if they would be too many.
  bool post_receives(u32 count);

  /// Delivers it, or gives what to wait for before trying again.
  std::optional<Block> offer(const Message& message);

  /// Nothing is delivered after this returns.
  void close();
  bool is_closed() const { return closed_; }

 private:
  const u32 max_length_;
  const u32 max_receives_;
  const Delivery delivery_;
  const HostCall made_ = current_host_call();
  /// Counts the posts and the closing, for senders to wait on.
  const std::shared_ptr<Counter> changes_ = std::make_shared<Counter>();

  mutable std::mutex mutex_;
  u32 receives_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace softdpa::dpa
