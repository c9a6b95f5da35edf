// One end of a Comch connection: a channel whose sends carry the program's messages, and the news
// of consumers. A message that finds no room waits at its sender, so none is ever lost or
// overtaken.
#pragma once

#include <doca_comch.h>

#include <set>

#include "base/fifo.h"
#include "doca/link/channel.h"
#include "doca/progress/task.h"

namespace softdpa::doca {
class ComchConnection;
class ComchEndpoint;

inline constexpr u32 max_comch_message = 4080;
/// Of the producers on one connection, and of the consumers.
inline constexpr u32 max_comch_ends = 1024;
}  // namespace softdpa::doca

struct doca_comch_connection : softdpa::Handle<softdpa::doca::ComchConnection> {};

struct doca_comch_task_send : softdpa::doca::Task {
  doca_comch_connection* connection = nullptr;
  std::vector<softdpa::u8> message;

  softdpa::Status start() override;
};

namespace softdpa::doca {

/// Its endpoint drives it, but producers and consumers on other threads share it.
class ComchConnection final : public doca_comch_connection,
                              public std::enable_shared_from_this<ComchConnection> {
 public:
  ComchConnection(ComchEndpoint& endpoint, Hub& hub);

  Hub& hub() const { return hub_; }
  const nic::ProtectionDomain& domain() const { return domain_; }
  /// It lives for as long as the program can name the connection, or has made something on it.
  ComchEndpoint& endpoint() const { return endpoint_; }
  Channel& channel() { return channel_; }
  /// Safe from any thread.
  bool is_closed() const { return channel_.is_closed(); }

  // For the endpoint.

  Status send(doca_comch_task_send& task);
  /// Queues the callbacks of what was sent and what has come.
  void poll();
  void arm() { cq_.arm(); }
  /// From now on, sends fail once the peer has taken none for a while.
  void lose_patience() { channel_.lose_patience(); }
  /// Ends it, after a last poll(). The sends that are left fail.
  void close();
  /// The ID of one of the peer's, if there is one left.
  std::optional<u32> forget_a_consumer();

  /// Fails with connection_aborted once it has ended.
  void update_counters();
  /// As of the last update.
  u64 counter(doca_comch_counter which) const;

  // For producers and consumers: safe from any thread.

  void announce_consumer(u32 id, const Contact& contact);
  void withdraw_consumer(u32 id);
  std::optional<Contact> find_consumer(u32 id);
  /// The context is woken when the connection closes.
  void add_dependent(Context& context);
  void remove_dependent(Context& context);

  doca_data user_data{};
  Users producers;
  Users consumers;

 private:
  /// Of the sends that the NIC has at once.
  static constexpr u32 depth = 32;
  using Slot = std::array<u8, max_comch_message>;

  /// In a send's immediate data.
  enum class Kind : u32 { message, new_consumer, expired_consumer };

  struct Outgoing {
    Kind kind = Kind::message;
    doca_comch_task_send* task = nullptr;  ///< For a message; the others have a descriptor.
    SealedDescriptor consumer{};
  };

  struct Arrival final : Delivery {
    void deliver() override { connection->deliver(*this); }

    ComchConnection* connection = nullptr;
    u32 slot = 0;
    Kind kind = Kind::message;
    u32 size = 0;
  };

  /// Of the program's messages.
  struct Traffic {
    u64 messages = 0;
    u64 bytes = 0;

    void add(u64 size) {
      ++messages;
      bytes += size;
    }
  };

  struct Counters {
    Traffic sent;
    Traffic received;
  };

  void wake_all();
  void post_receive(u32 slot);
  void deliver(const Arrival& arrival);
  void send_news(Kind kind, u32 id, const Contact& contact);
  // These need the lock.
  void post_sends();
  void take_completions();
  void retire_oldest(Status status);

  ComchEndpoint& endpoint_;
  Hub& hub_;
  const nic::ProtectionDomain domain_;

  std::mutex dependents_mutex_;  ///< Taken under the NIC's lock.
  std::set<Context*> dependents_;
  Waker waker_{[this] { wake_all(); }};

  const u32 receives_;
  /// Those to receive in, then those to send from. Not cleared, so only the used ones take memory.
  const std::unique_ptr<Slot[]> slots_ = std::make_unique_for_overwrite<Slot[]>(receives_ + depth);
  nic::MemoryKey slots_key_;
  std::vector<Arrival> arrivals_{receives_};
  nic::HostCq cq_;
  Channel channel_;

  std::mutex mutex_;
  Fifo<Outgoing> outgoing_;
  u32 posted_ = 0;  ///< Of those.
  u32 next_send_slot_ = 0;
  std::map<u32, Contact> peer_consumers_;
  Counters counters_;
  Counters published_;
};

}  // namespace softdpa::doca
