// Two queue pairs and a bad network between them, in virtual time. Everything follows from a seed.
#pragma once

#include <map>
#include <random>
#include <vector>

#include "roce/requester.h"
#include "roce/responder.h"

namespace softdpa::test {

using Bytes = std::vector<u8>;

/// One end. It checks nothing itself: it records what happened, for the test to compare.
class SimulatedEnd final : public roce::Requester::Owner, public roce::Responder::Owner {
 public:
  static constexpr u32 memory_size = 8192;

  struct Message {
    roce::Request request;
    Bytes data;  ///< What it carries, or what it fetched.
  };
  /// A request as the responder saw it. Reads, which may be repeated, are left out.
  struct Effect {
    roce::Operation operation;
    u32 immediate = 0;
    Bytes data;
    bool operator==(const Effect&) const = default;
  };

  SimulatedEnd() : readable(memory_size), written(memory_size) {}

  void post(Message message) {
    requester.post(message.request);
    messages.push_back(std::move(message));
  }

  bool place(u32 offset, const u8* data, u32 length) override {
    Bytes& into = messages[outcomes.size()].data;
    if (offset != into.size()) return false;
    into.insert(into.end(), data, data + length);
    return true;
  }
  void complete(roce::Outcome outcome) override { outcomes.push_back(outcome); }

  roce::Verdict take_receive() override {
    return receives > 0 ? roce::Verdict::accepted : roce::Verdict::not_ready;
  }
  roce::Verdict scatter(u32 offset, const u8* data, u32 length) override {
    arriving_.resize(offset);
    arriving_.insert(arriving_.end(), data, data + length);
    return roce::Verdict::accepted;
  }
  void deliver(const roce::Packet& last, u32 length) override {
    --receives;
    const roce::Meaning meaning = last.meaning();
    if (meaning.operation == roce::Operation::write) {
      arriving_.assign(written.begin() + write_at_, written.begin() + write_at_ + length);
    }
    effects.push_back({meaning.operation, meaning.immediate ? last.immediate : 0, arriving_});
  }
  roce::Verdict permit(roce::Operation, u32, u64 address, u32 length) override {
    write_at_ = address;
    return address + length <= memory_size ? roce::Verdict::accepted : roce::Verdict::access_error;
  }
  roce::Verdict write(u32, u64 address, const u8* data, u32 length) override {
    std::copy_n(data, length, &written[address]);
    bytes_written += length;
    return roce::Verdict::accepted;
  }
  roce::Verdict atomic(const roce::Packet& request, u64& old_value) override {
    const roce::Operation operation = request.meaning().operation;
    old_value = word;
    if (operation == roce::Operation::fetch_add) word += request.operand;
    if (operation == roce::Operation::compare_swap && word == request.compare) {
      word = request.operand;
    }
    effects.push_back({operation});
    return roce::Verdict::accepted;
  }
  void refused(const roce::Packet&, roce::Verdict verdict, const char*) override {
    refusals.push_back(verdict);
  }

  roce::Requester requester{*this};
  roce::Responder responder{*this};
  std::vector<Message> messages;
  std::vector<roce::Outcome> outcomes;
  std::vector<Effect> effects;
  std::vector<roce::Verdict> refusals;
  Bytes readable;
  Bytes written;
  u64 bytes_written = 0;
  u64 word = 0;
  u32 receives = 0;

 private:
  Bytes arriving_;
  u64 write_at_ = 0;
};

class Simulation {
 public:
  static constexpr u8 log_mtu = 8;
  static constexpr Nanoseconds tick{1000};

  Simulation(u64 seed, roce::Service service, u32 psn, const roce::RetryPolicy& policy,
             const roce::Requester::Limits& limits = {})
      : random_(seed) {
    for (u32 side = 0; side < 2; ++side) {
      const roce::Connection connection{service, log_mtu, side, 1 - side};
      ends[side].requester.start(connection, psn);
      ends[side].requester.configure(policy, limits);
      ends[side].responder.start(connection, psn);
      ends[side].responder.set_not_ready_code(1);
    }
  }

  u32 below(u32 bound) { return random_() % bound; }

  /// Each end sends a packet or two, what is due arrives, and timers fire.
  void step() {
    for (SimulatedEnd& end : ends) {
      roce::Packet response;
      if (end.responder.peek(response, segment_size())) {
        launch(response, &end.readable[response.length == 0 ? 0 : response.address]);
        end.responder.sent(response);
      }
      roce::Requester::Outgoing out;
      if (end.requester.peek(out, segment_size())) {
        const Bytes& data = end.messages[end.outcomes.size() + out.request].data;
        launch(out.packet, out.packet.length == 0 ? nullptr : &data[out.offset]);
        end.requester.sent(out, now);
      }
    }
    now += tick;
    while (!in_flight_.empty() && in_flight_.begin()->first <= now) {
      const auto [packet, payload] = std::move(in_flight_.extract(in_flight_.begin()).mapped());
      SimulatedEnd& end = ends[packet.dest_qp];
      is_response(packet.meaning().operation) ? end.requester.receive(packet, payload.data(), now)
                                              : end.responder.receive(packet, payload.data());
    }
    for (SimulatedEnd& end : ends) end.requester.expire(now);
  }

  void run(u32 steps) {
    while (steps-- > 0) step();
  }

  SimulatedEnd ends[2];
  Nanoseconds now{0};
  u32 loss = 0;  ///< In percent, like the next two.
  u32 duplication = 0;
  u32 reordering = 0;
  u32 largest_segment = 1;  ///< In MTUs.
  u32 packets = 0;

 private:
  u32 segment_size() { return (1 + below(largest_segment)) << log_mtu; }

  void launch(const roce::Packet& packet, const u8* payload) {
    ++packets;
    for (u32 copies = below(100) < duplication ? 2 : 1; copies > 0; --copies) {
      if (below(100) < loss) continue;
      const u32 ticks = 2 + (below(100) < reordering ? below(40) : 0);
      in_flight_.emplace(now + ticks * tick,
                         std::pair{packet, Bytes(payload, payload + packet.length)});
    }
  }

  std::mt19937_64 random_;
  std::multimap<Nanoseconds, std::pair<roce::Packet, Bytes>> in_flight_;
};

}  // namespace softdpa::test
