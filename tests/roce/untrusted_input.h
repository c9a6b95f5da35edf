// What must hold for any bytes from the network. Both the seeded test and the fuzzer call this.
#pragma once

#include <cstring>
#include <stdexcept>
#include <vector>

#include "roce/cm_message.h"
#include "roce/datagram.h"
#include "roce/requester.h"
#include "roce/responder.h"

namespace softdpa::test {

inline void insist(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

/// A connection with work outstanding, and memory that it may not leave.
class Victim final : roce::Responder::Owner, roce::Requester::Owner {
 public:
  static constexpr u8 log_mtu = 8;

  explicit Victim(roce::Service service) : service_(service) {
    responder_.start({service, log_mtu}, 0);
    requester_.start({service, log_mtu}, 0);
    requester_.configure({}, {.fetches = 4, .read_piece = 2});
    if (service != roce::Service::rc) return;
    using enum roce::Operation;
    requester_.post({.operation = read, .length = memory_size});
    requester_.post({.operation = fetch_add, .length = 8});
    requester_.post({.operation = send, .length = 600});
    talk();
  }

  void receive(roce::Packet packet, const u8* payload) {
    if (packet.service() != service_) return;
    packet.log_mtu = log_mtu;
    is_whole_message_ = packet.meaning().first && packet.meaning().last;
    if (is_response(packet.meaning().operation)) {
      requester_.receive(packet, payload, {});
    } else {
      responder_.receive(packet, payload);
    }
    talk();
  }

 private:
  using Verdict = roce::Verdict;
  static constexpr u32 memory_size = 1000;

  void talk() {
    for (roce::Requester::Outgoing out; requester_.peek(out, 0);) requester_.sent(out, {});
    for (roce::Packet answer; responder_.peek(answer, 0); responder_.sent(answer)) {
      insist(answer.length == 0 || holds(answer.address, answer.length),
             "a read is served from outside what was permitted");
    }
  }

  static bool holds(u64 address, u64 length) {
    return address <= memory_size && length <= memory_size - address;
  }
  bool place(u32 offset, const u8* data, u32 length) override {
    insist(holds(offset, length), "data lands outside what was asked for or permitted");
    std::copy_n(data, length, memory_.begin() + offset);
    return true;
  }
  void complete(roce::Outcome /*outcome*/) override {
    insist(++completions_ <= 3, "more requests complete than were posted");
  }

  Verdict take_receive() override { return Verdict::accepted; }
  Verdict scatter(u32 offset, const u8* data, u32 length) override {
    return holds(offset, length) && place(offset, data, length) ? Verdict::accepted
                                                                : Verdict::invalid_request;
  }
  void deliver(const roce::Packet& /*last*/, u32 length) override {
    insist(length <= memory_size, "a message is longer than its buffer");
  }
  Verdict permit(roce::Operation /*operation*/, u32 /*key*/, u64 address, u32 length) override {
    return holds(address, length) ? Verdict::accepted : Verdict::access_error;
  }
  Verdict write(u32 /*key*/, u64 address, const u8* data, u32 length) override {
    if (is_whole_message_ && !holds(address, length)) return Verdict::access_error;
    insist(holds(address, length), "a write leaves what was permitted");
    place(address, data, length);
    return Verdict::accepted;
  }
  Verdict atomic(const roce::Packet& request, u64& /*old_value*/) override {
    return holds(request.address, 8) ? Verdict::accepted : Verdict::access_error;
  }
  void refused(const roce::Packet& /*request*/, Verdict /*verdict*/,
               const char* /*reason*/) override {}

  roce::Service service_;
  std::vector<u8> memory_ = std::vector<u8>(memory_size);
  u32 completions_ = 0;
  bool is_whole_message_ = false;  ///< Then write() may come with no permit(), and must refuse.
  roce::Responder responder_{*this};
  roce::Requester requester_{*this};
};

/// Returns whether it was a message.
inline bool check_cm_message(std::span<const u8> bytes) {
  const std::optional message = roce::decode_cm_message(bytes);
  if (!message) return false;
  const roce::Mad written = encode(*message);
  const std::optional again = roce::decode_cm_message(written);
  insist(again && encode(*again) == written, "a message changes when it is written and read");
  return true;
}

/// `bytes` are a packet without its CRC.
inline std::optional<roce::ParsedPacket> check_packet(std::span<const u8> bytes) {
  static const roce::Route route{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 10, 0, 0, 1},
                                 {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 10, 0, 0, 2}};
  roce::has_valid_crc({route}, bytes);
  const std::optional parsed = roce::parse_packet(bytes);
  if (!parsed) return std::nullopt;
  const roce::TransportHeaders headers(parsed->packet);
  std::vector<u8> written(roce::datagram_size(headers.bytes(), parsed->packet.length));
  roce::write_datagram({route, 1, u16(parsed->packet.psn)}, headers.bytes(), parsed->payload,
                       written.data());
  insist(written.size() == bytes.size() + roce::crc_size, "a packet changes its length");
  insist(roce::has_valid_crc({route, 1}, written), "our own CRC is refused");
  const std::optional again = roce::parse_packet(std::span(written).first(bytes.size()));
  insist(again && std::memcmp(&again->packet, &parsed->packet, sizeof again->packet) == 0,
         "a packet changes when it is written and read");
  return parsed;
}

/// Takes `input` as a connection message, and as packets that each follow a byte with their length
/// in words. Throws if anything is amiss. Returns how many were well-formed.
inline u32 check_untrusted_input(std::span<const u8> input) {
  u32 accepted = check_cm_message(input.first(std::min(input.size(), sizeof(roce::Mad))));
  std::array victims{Victim(roce::Service::rc), Victim(roce::Service::uc),
                     Victim(roce::Service::ud)};
  while (!input.empty()) {
    const std::span piece = input.subspan(1, std::min<size_t>(4 * input[0], input.size() - 1));
    input = input.subspan(1 + piece.size());
    const std::vector<u8> alone(piece.begin(), piece.end());  // So that ASan knows its ends.
    if (const std::optional parsed = check_packet(alone)) {
      ++accepted;
      for (Victim& victim : victims) victim.receive(parsed->packet, parsed->payload.data());
    }
  }
  return accepted;
}

}  // namespace softdpa::test
