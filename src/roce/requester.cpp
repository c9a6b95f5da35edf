#include "roce/requester.h"

#include <algorithm>

namespace softdpa::roce {
namespace {

Outcome outcome_of_nak(u8 code) {
  switch (code) {
    case syndrome::invalid_request:
      return Outcome::invalid_request;
    case syndrome::access_error:
      return Outcome::access_error;
    case syndrome::operation_error:
      return Outcome::operation_error;
    default:
      return Outcome::bad_response;
  }
}

}  // namespace

void Requester::start(const Connection& connection, u32 psn) {
  connection_ = connection;
  assigned_ = psn;
  stop();
}

void Requester::configure(const RetryPolicy& policy, const Limits& limits) {
  timer_.set_policy(policy);
  limits_ = limits;
}

void Requester::stop() {
  queue_.clear();
  unacked_ = next_ = highest_ = assigned_;
  cursor_ = fetches_before_cursor_ = pending_fetches_ = 0;
  recovering_ = probing_ = false;
  timer_.stop();
  timer_.progressed();
}

void Requester::post(const Request& request) {
  Entry& entry = queue_.push();
  entry.request = request;
  entry.first = assigned_;
  entry.end = assigned_ += packets_for(request.length, connection_.log_mtu);
  entry.abandoned = false;
  pending_fetches_ += fetches(request.operation);
}

bool Requester::peek(Outgoing& out, u32 max_payload) const {
  if (!has_unsent() || timer_.pausing()) return false;
  const Entry& entry = queue_[cursor_];
  const Request& request = entry.request;
  const u64 window = probing_ ? 1 : limits_.window;
  const u64 in_flight = next_ - unacked_;
  if (entry.abandoned || in_flight >= window) return false;

  const u8 log_mtu = connection_.log_mtu;
  const bool datagram = connection_.service == Service::ud;
  Meaning meaning{request.operation, next_ == entry.first, true, request.has_immediate};
  Packet& packet = out.packet;
  out.request = cursor_;
  out.offset = (next_ - entry.first) << log_mtu;
  packet.total = request.length - out.offset;
  packet.length = 0;
  bool wants_ack = true;
  if (fetches(request.operation)) {
    if (!may_fetch(entry)) return false;
    packet.total = left_in_piece(entry, next_);
  } else {
    const u64 packets = std::min<u64>(std::max(max_payload >> log_mtu, 1U), window - in_flight);
    packet.length = std::min<u64>(packet.total, packets << log_mtu);
    meaning.last = packet.length == packet.total;
    wants_ack = meaning.last || in_flight + packets == window ||
                (next_ & (limits_.packets_per_ack - 1)) + packets >= limits_.packets_per_ack;
  }
  packet.opcode = opcode_for(connection_.service, meaning);
  packet.flags = (wants_ack && connection_.service == Service::rc ? Packet::ack_request : 0) |
                 (request.solicited && meaning.last ? Packet::solicited : 0);
  packet.log_mtu = log_mtu;
  packet.dest_qp = datagram ? request.address : connection_.peer_qp;
  packet.source_qp = connection_.own_qp;
  packet.psn = next_ & psn_mask;
  packet.immediate = request.immediate;
  packet.key = request.key;
  packet.address = request.address + out.offset;
  packet.operand = request.operand;
  packet.compare = request.compare;
  return true;
}

u32 Requester::left_in_piece(const Entry& entry, u64 psn) const {
  const u32 done = psn - entry.first;
  const u64 to_boundary = limits_.read_piece - done % limits_.read_piece;
  return std::min<u64>(entry.request.length - (done << connection_.log_mtu),
                       to_boundary << connection_.log_mtu);
}

/// The responder counts each piece as a read. Only the oldest request has more than one out.
bool Requester::may_fetch(const Entry& entry) const {
  const Entry& oldest = queue_.front();
  u32 outstanding = fetches_before_cursor_;
  if (fetches(oldest.request.operation) && next_ > unacked_) {
    const auto piece_of = [&](u64 psn) { return u32(psn - oldest.first) / limits_.read_piece; };
    outstanding += piece_of(std::min(next_, oldest.end) - 1) - piece_of(unacked_) + (cursor_ == 0);
  }
  return outstanding < limits_.fetches && (cursor_ == 0 || next_ == entry.first);
}

void Requester::sent(const Outgoing& out, Nanoseconds now) {
  const Entry& entry = queue_[cursor_];
  const bool fetch = fetches(entry.request.operation);
  next_ += packets_for(fetch ? out.packet.total : out.packet.length, connection_.log_mtu);
  highest_ = std::max(highest_, next_);
  if (next_ == entry.end) {
    ++cursor_;
    fetches_before_cursor_ += fetch;
  }
  if (connection_.service == Service::rc) {
    timer_.start(now);
  } else {
    acknowledge(next_);
  }
}

void Requester::abandon(const Outgoing& out) {
  queue_[out.request].abandoned = true;
  if (out.request == 0) fail(Outcome::local_error);
}

[[gnu::flatten]] void Requester::receive(const Packet& packet, const u8* payload, Nanoseconds now) {
  const i32 distance = psn_distance(unacked_, packet.psn);
  if (distance < 0 || unacked_ + distance >= highest_) return;  // Old, or never sent.
  const u64 psn = unacked_ + distance;
  const u64 before = unacked_;

  if (packet.meaning().operation != Operation::acknowledge) {
    acknowledge(psn) ? receive_fetched(packet, payload) : recover();
  } else if ((packet.syndrome & syndrome::kind_mask) != 0) {
    receive_nak(packet, psn, now);
  } else if (!acknowledge(psn + 1)) {
    recover();
  }

  if (unacked_ == highest_) {
    timer_.stop();
  } else if (unacked_ != before && !(probing_ && timer_.pausing())) {
    timer_.restart(now);
  }
}

/// Takes everything before `end` as done. Returns false if it has to stop short, at a fetch.
bool Requester::acknowledge(u64 end) {
  while (unacked_ < end) {
    const Entry& entry = queue_.front();
    if (fetches(entry.request.operation)) return false;
    advance(std::min(end, entry.end));
  }
  return true;
}

void Requester::receive_nak(const Packet& packet, u64 psn, Nanoseconds now) {
  const bool reached = acknowledge(psn);
  if (queue_.empty()) return;
  const bool not_ready = (packet.syndrome & syndrome::kind_mask) == syndrome::not_ready;
  if (not_ready && reached) {
    if (timer_.pausing() && probing_) return;
    if (!timer_.pause(now, packet.syndrome)) return fail(Outcome::not_ready_exceeded);
    probing_ = true;
    rewind();
  } else if (not_ready || packet.syndrome == syndrome::out_of_sequence ||
             psn >= queue_.front().end) {
    recover();
  } else {
    fail(outcome_of_nak(packet.syndrome));
  }
}

void Requester::receive_fetched(const Packet& packet, const u8* payload) {
  if (queue_.empty()) return;
  const Entry& entry = queue_.front();
  const Meaning meaning = packet.meaning();
  const u32 offset = (unacked_ - entry.first) << connection_.log_mtu;
  u32 length = packet.length;
  if (meaning.operation == Operation::atomic_response) {
    if (!is_atomic(entry.request.operation)) return fail(Outcome::bad_response);
    payload = reinterpret_cast<const u8*>(&packet.operand);
    length = sizeof packet.operand;
  } else {
    const u32 left = left_in_piece(entry, unacked_);
    if (entry.request.operation != Operation::read || !packet.fits(connection_.log_mtu) ||
        (meaning.last ? length != left : length >= left)) {
      return fail(Outcome::bad_response);
    }
  }
  if (!owner_.place(offset, payload, length)) return fail(Outcome::local_error);
  advance(unacked_ + packets_for(length, connection_.log_mtu));
}

/// Moves unacked_ forward, within the oldest request or to its end.
void Requester::advance(u64 psn) {
  unacked_ = psn;
  next_ = std::max(next_, psn);
  recovering_ = probing_ = false;
  timer_.progressed();
  if (psn == queue_.front().end) retire();
}

void Requester::retire() {
  const bool fetch = fetches(queue_.front().request.operation);
  pending_fetches_ -= fetch;
  if (cursor_ > 0) {
    --cursor_;
    fetches_before_cursor_ -= fetch;
  }
  queue_.pop();
  owner_.complete(Outcome::success);
  if (!queue_.empty() && queue_.front().abandoned) fail(Outcome::local_error);
}

void Requester::recover() {
  if (!recovering_) rewind();
}

void Requester::rewind() {
  recovering_ = true;
  next_ = unacked_;
  cursor_ = fetches_before_cursor_ = 0;
}

void Requester::expire(Nanoseconds now) {
  if (now < timer_.deadline()) return;
  if (timer_.pausing()) return timer_.stop();
  timer_.count_timeout(now) ? rewind() : fail(Outcome::retries_exceeded);
}

void Requester::repeat(Nanoseconds now) {
  timer_.restart(now);
  rewind();
}

void Requester::fail(Outcome outcome) {
  stop();
  owner_.complete(outcome);
}

}  // namespace softdpa::roce
