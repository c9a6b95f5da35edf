// Cards on the loopback of a private network, each with an address and a home of its own.
#pragma once

#include "../nic/rig.h"
#include "nic/wire/udp_socket.h"
#include "roce/datagram.h"
#include "support/network.h"

namespace softdpa::test {

/// Before any thread starts.
struct OnLoopback : testing::Test {
  void SetUp() override {
    if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  }
};

/// A machine, whose every NIC stands for a process.
struct Site : TestEnvironment {
  explicit Site(const std::string& ip_address, double loss = 0)
      : home((settings.home = folder.path(), settings.address = ip_address,
              settings.link_loss = settings.link_reorder = settings.link_duplicate = loss,
              settings)) {}

  roce::Gid address() const { return card.network()->address; }
  nic::ProtectionDomain domain(u32 function = 0) {
    return process->new_domain(card.functions()[function]);
  }

  TempDir folder;
  card::Home home;
  card::Card card{settings};
  std::optional<nic::Nic> process{std::in_place, environment, card, home};
};

/// A peer that is only a socket, so that it can send anything.
class RawPeer {
 public:
  RawPeer(const std::string& from, const Site& to)
      : route{*card::parse_ip(from), to.address()},
        socket_(nic::UdpSocket::bind_to(route.source, roce::udp_port)) {}

  std::vector<u8> datagram(roce::Packet packet, std::span<const u8> payload = {},
                           u16 identification = 0) const {
    packet.length = payload.size();
    const roce::TransportHeaders headers(packet);
    std::vector<u8> bytes(roce::datagram_size(headers.bytes(), packet.length));
    roce::write_datagram({route, roce::udp_port, identification}, headers.bytes(), payload,
                         bytes.data());
    return bytes;
  }

  void send(std::vector<u8> bytes) const {
    nic::SocketAddress name(route.destination, roce::udp_port);
    iovec piece{bytes.data(), bytes.size()};
    mmsghdr message{{&name.storage, sizeof name.storage, &piece, 1}};
    nic::Ancillary room;
    nic::set_ancillary(message.msg_hdr, room, route.destination,
                       {route.traffic_class, route.hop_limit});
    ASSERT_EQ(socket_.send({&message, 1}), 1);
  }
  void send(const roce::CmMessage& message) const {
    send(datagram({.opcode = opcode_for(Service::ud, {roce::Operation::send}),
                   .dest_qp = roce::cm_qp,
                   .source_qp = roce::cm_qp,
                   .key = roce::cm_queue_key},
                  encode(message)));
  }

  /// Waits for the next packet.
  roce::ParsedPacket next() {
    await([&] { return !unread_.empty() || read(); });
    const std::span bytes = unread_.first(std::min(segment_, unread_.size()));
    unread_ = unread_.subspan(bytes.size());
    return roce::parse_packet(bytes.first(bytes.size() - roce::crc_size)).value();
  }
  /// Skips others, such as repeats.
  roce::CmMessage next(roce::CmKind kind) {
    for (;;) {
      const std::optional message = roce::decode_cm_message(next().payload);
      if (message && message->kind == kind) return *message;
    }
  }

  roce::Route route;
  roce::Route last_route;  ///< The class and hop limit of what came last.

 private:
  bool read() {
    iovec piece{buffer_.data(), buffer_.size()};
    nic::Ancillary room;
    mmsghdr message{{nullptr, 0, &piece, 1, &room, sizeof room}};
    if (socket_.receive({&message, 1}) != 1) return false;
    unread_ = std::span(buffer_).first(message.msg_len);
    segment_ = nic::read_ancillary(message.msg_hdr, last_route);
    if (segment_ == 0) segment_ = unread_.size();
    return true;
  }

  nic::UdpSocket socket_;
  std::vector<u8> buffer_ = std::vector<u8>(64 * KiB);
  std::span<const u8> unread_;
  size_t segment_ = 0;
};

}  // namespace softdpa::test
