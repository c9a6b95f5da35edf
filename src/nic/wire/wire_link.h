// The way to every other machine. Packets gather here until flush(), and leave in one system call.
// Each run of equal packets to one place is one message, which the kernel or the network's own card
// cuts up. Its bytes lie in one piece, since the kernel charges more for a list of pieces than it
// costs to copy a payload while its CRC is computed. What the kernel refuses is lost.
#pragma once

#include <vector>

#include "base/finding.h"
#include "nic/link.h"
#include "nic/wire/udp_socket.h"

namespace softdpa::nic {

class WireLink final : public Link {
 public:
  /// Sends from a port of its own at `address`.
  WireLink(const roce::Gid& address, FindingSink& findings);

  /// The payload of as many full packets as one message holds.
  static u32 segment_limit(u32 log_mtu);

  u8* reserve(const roce::Packet& packet) override;
  void send(const roce::Packet& segment, const Path& path) override;
  /// Between the two, in place of filling the room. Returns false if the payload is not mapped.
  bool take_payload(const u8* payload, const roce::Packet& segment, const Path& path);
  bool has_room() override { return true; }
  void flush() override;
  bool is_dead() const override { return !socket_; }
  bool is_behind(u64 /*count*/) const override { return false; }

  /// While this is on, the last acknowledgement stays behind at a flush. It follows the next
  /// packets, in their message if it fits. Returns whether one is waiting.
  bool hold_acknowledgements(bool hold);

  /// The errno with which the kernel last refused a packet, if that was for `destination`, or 0.
  int refusal(const roce::Gid& destination) const {
    return destination == refused_destination_ ? refusal_ : 0;
  }
  u32 socket_capacity() const { return socket_.capacity(); }
  void disown() { socket_ = {}; }

 private:
  /// Packets of `size` bytes, the last of which may be shorter.
  struct Run {
    Manner manner() const {
      return {route.traffic_class, route.hop_limit, u16(packets > 1 ? size : 0)};
    }

    roce::Route route;
    u32 start;
    u32 size;
    u32 packets = 0;
    u32 bytes = 0;
    iovec piece{};
    SocketAddress name;
    Ancillary ancillary;
  };

  void make_room(const roce::Packet& segment);
  void add_segment(const roce::Route& route, const roce::Packet& segment, const u8* payload);
  void release_held();
  void add_packet(const roce::Route& route, const roce::Packet& packet, const u8* payload);
  Run& run_for(const roce::Route& route, u32 size);
  void send_runs();
  void note_refusal(const Run& run, int error);

  FindingSink& findings_;
  UdpSocket socket_;
  std::vector<u8> staged_;  ///< What reserve() lends.
  std::vector<u8> datagrams_;
  u32 used_ = 0;
  std::vector<Run> runs_;
  std::vector<mmsghdr> messages_;
  bool has_payload_ = false;  ///< The next send() finds its packets made.
  bool holding_ = false;
  std::optional<std::pair<roce::Route, roce::Packet>> held_;
  roce::Gid refused_destination_{};
  int refusal_ = 0;
};

}  // namespace softdpa::nic
