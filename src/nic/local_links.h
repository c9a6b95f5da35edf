// Links within a process and between one user's processes, found with no daemon.
//
// QP numbers are handed out in blocks, each locked by one process, which listens on a socket that
// is named after the block. So a QP's number says where it is. To send there, a process connects
// and passes a ring and a bell, and starts writing at once; answers come back over a link of the
// peer's own. After that the socket only tells each end when the other has gone, and wakes a writer
// that waits for room.
#pragma once

#include <map>
#include <vector>

#include "base/log.h"
#include "card/home.h"
#include "nic/local_socket.h"
#include "nic/ring.h"

namespace softdpa::nic {

inline constexpr u32 qps_per_block = 4096;
inline constexpr u32 qp_blocks = (roce::qpn_mask + 1) / qps_per_block;

/// The sending end of a ring. Without a socket, it leads back to this process.
class RingLink final : public Link {
 public:
  RingLink(RingMapping memory, Fd socket, Fd bell)
      : memory_(std::move(memory)), socket_(std::move(socket)), bell_(std::move(bell)) {}

  u8* reserve(const roce::Packet& packet) override { return writer_.reserve(packet); }
  void send(const roce::Packet& packet, const Path& path) override;
  void expect_more() override { writer_.prefetch(); }
  bool has_room() override { return dead_ || writer_.has_room(); }
  void flush() override;
  bool is_dead() const override { return dead_; }
  bool is_behind(u64 count) const override;
  bool said_goodbye() const override { return memory_->goodbye != 0; }

 private:
  friend class LocalLinks;

  RingMapping memory_;
  RingWriter writer_{*memory_};
  Fd socket_;
  Fd bell_;
  bool dead_ = false;
  u64 seen_sent_ = 0;  ///< At the last look for a peer that is not reading.
  u64 rung_for_ = 0;
};

class LocalLinks : Pinned {
 public:
  /// `sleeper` is what the NIC's thread waits on.
  LocalLinks(card::Home& home, Log& log, const Epoll& sleeper);
  ~LocalLinks();

  /// Takes one more block, and returns its number.
  u32 claim_block();
  bool is_own(u32 qp) const { return blocks_.contains(qp / qps_per_block); }
  /// Null if no process has that QP's block. With `check`, a link that exists is first tested.
  std::shared_ptr<Link> link_to(u32 qp, bool check);

  /// Passes a fair share of each ring's packets to `take`. Returns how many.
  template <class Take>
  u32 receive(const Take& take) {
    u32 count = 0;
    for (const auto& inlet : inlets_) {
      if (inlet->reader.has_packet()) count += receive_from(*inlet, take);
    }
    return count;
  }
  /// Tells the writers how far we have read, and whether we have also answered it all.
  void publish(bool answered);
  bool has_input() const;
  bool has_own_input() const { return inlets_.front()->reader.has_packet(); }

  /// Accepts new links and notices dead ones. Returns whether a peer that we send to has gone.
  bool serve_sockets();
  bool has_peers() const { return !outlets_.empty() || inlets_.size() > 1; }
  /// Takes every peer for dead, those in this process too, now and later.
  void sever();
  bool has_news() const { return peer_died_; }
  /// Has the sockets served whenever more can be read from `fd`, until that is closed.
  void watch(const Fd& fd) const { sockets_.add(fd, true); }
  const Fd& sockets() const { return sockets_.fd(); }

  /// Whether peers are to wake us when they send, or when they make room that we wait for. Returns
  /// whether that is news to any of them.
  bool want_wakeups(bool wanted);
  /// Rings the bell of each peer that has not read what we had sent by the call before this one.
  void wake_laggards();

  /// The first QP number from `number` on that is in one of our blocks, or else beyond them all.
  u32 next_own_number(u32 number) const;
  void say_goodbye();

  /// In a forked child: closes every descriptor, and leaves the parent's links as they are.
  void disown();

 private:
  struct Inlet {
    RingMemory& memory;
    RingMapping mapping;
    Fd socket;  ///< Closed once the writer has gone.
    Fd bell;
    RingReader reader{memory};
    bool is_streaming = false;
  };
  struct Block {
    std::unique_ptr<card::Claim> claim;
    Fd listener;
  };

  /// In a stream it stops after the slots that it could fetch together. To follow the writer from
  /// there would cost a cache miss for each packet, and keep the acknowledgement waiting.
  template <class Take>
  static u32 receive_from(Inlet& inlet, const Take& take) {
    const u32 stream_start = inlet.is_streaming ? 0 : packets_in_an_exchange;
    Arrival arrival;
    u32 count = 0;
    u32 end = ~0U;
    for (u32 cost = 0; count < end && cost < batch_cost && inlet.reader.peek(arrival); ++count) {
      if (count == stream_start) {
        const u32 known = inlet.reader.prefetch(batch_cost / packet_cost);
        if (known > packets_in_an_exchange) end = count + known;
      }
      take(arrival);
      inlet.reader.pop();
      cost += packet_cost + arrival.packet.length;
    }
    inlet.is_streaming = count > packets_in_an_exchange;
    return count;
  }

  std::string path_of(u32 block);
  std::shared_ptr<RingLink> connect(u32 block);
  void accept(const Fd& listener);
  bool admit(Fd& socket);
  void close_inlet(Inlet& inlet);
  void bury(RingLink& link);

  card::Home& home_;
  Log& log_;
  const Epoll& sleeper_;
  Epoll sockets_;
  std::map<u32, Block> blocks_;
  std::shared_ptr<RingLink> loop_;
  std::map<u32, std::shared_ptr<RingLink>> outlets_;
  std::vector<std::unique_ptr<Inlet>> inlets_;  ///< The first is the loop's.
  std::vector<Fd> strangers_;                   ///< Connected, with no greeting yet.
  bool peer_died_ = false;
  bool severed_ = false;
  bool has_closed_inlets_ = false;
};

}  // namespace softdpa::nic
