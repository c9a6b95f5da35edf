// A Comch message queue, and what device code's handles name in it.
#pragma once

#include "dpa/local_queue.h"

namespace softdpa::dpa {

/// The running consumers of one message queue. Safe from any thread.
class Mailboxes : Pinned {
 public:
  void add(u32 id, std::shared_ptr<Mailbox> mailbox);
  /// Closes it too.
  void remove(u32 id);
  /// For an ID that no running consumer has, one that is closed.
  std::shared_ptr<Mailbox> find(u32 id) const;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<u32, std::shared_ptr<Mailbox>> mailboxes_;
};

struct ConsumerCompletions : CompletionContext {
  static constexpr const char* kind = "consumer completion";
  ConsumerCompletions(const std::shared_ptr<Process>& process, Config config)
      : CompletionContext(process, with_arm_call(std::move(config))) {}

 private:
  static Config with_arm_call(Config config) {
    config.arm_call = "doca_dpa_dev_comch_consumer_completion_request_notification";
    return config;
  }
};

/// Puts each message in an element, where a NIC would scatter a small payload.
Mailbox::Delivery deliver_to(std::shared_ptr<ConsumerCompletions> completions, u32 user_data);

struct MessageConsumer {
  static constexpr const char* kind = "Comch consumer";

  Extension extension() const { return owner; }

  Extension owner;
  std::shared_ptr<Mailbox> mailbox;
};

struct MessageProducer {
  static constexpr const char* kind = "Comch producer";

  Extension extension() const { return owner; }
  /// The operation that sends `data`. If that is too long, the operation will fail.
  LocalOperation message_to(u32 consumer, std::span<const u8> data) const;

  Extension owner;
  u32 id;
  std::shared_ptr<Mailboxes> consumers;
  std::shared_ptr<LocalQueue> queue;
};

}  // namespace softdpa::dpa
