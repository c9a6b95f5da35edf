// The way to every other machine. Packets gather here until flush(), and leave in one system call.
// Each run of equal packets to one place is one message, which the kernel or the network's own card
// cuts up. Payloads stay where the core put them. What the kernel refuses is lost.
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

  u8* reserve(const roce::Packet& packet) override;
  void send(const roce::Packet& segment, const Path& path) override;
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
  void disown() { socket_ = {}; }

 private:
  /// Packets of `size` bytes, the last of which may be shorter.
  struct Run {
    roce::Route route;
    size_t first_piece;
    u32 size;
    u32 packets = 0;
    u32 bytes = 0;
    SocketAddress name;
    Ancillary ancillary;
  };

  u8* next_payload();
  void release_held();
  void add_packet(const roce::Route& route, const roce::Packet& packet, const u8* payload);
  Run& run_for(const roce::Route& route, u32 size);
  void add_piece(const Run& run, const u8* bytes, size_t size);
  void add_framing(const Run& run, std::span<const u8> bytes);
  void note_refusal(const Run& run, int error);

  FindingSink& findings_;
  UdpSocket socket_;
  std::vector<u8> payloads_;
  size_t payloads_used_ = 0;
  std::vector<u8> framing_;  ///< Headers and trailers. It never grows past its capacity.
  std::vector<iovec> pieces_;
  std::vector<Run> runs_;
  std::vector<mmsghdr> messages_;
  bool holding_ = false;
  std::optional<std::pair<roce::Route, roce::Packet>> held_;
  roce::Gid refused_destination_{};
  int refusal_ = 0;
};

}  // namespace softdpa::nic
