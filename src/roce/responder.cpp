#include "roce/responder.h"

#include <algorithm>

namespace softdpa::roce {

void Responder::start(const Connection& connection, u32 psn) {
  stop();
  connection_ = connection;
  expected_ =
      u64{psn_mask + 1} + psn;  // One lap in, so that a duplicate's number is never negative.
  msn_ = 0;
  running_ = true;
  gap_reported_ = answer_due_ = false;
  current_ = Operation::invalid;
}

void Responder::stop() {
  running_ = false;
  if (fetches_due_ != 0) answer_due_ = false;
  fetches_.clear();
  fetches_due_ = 0;
}

[[gnu::flatten]] void Responder::receive(const Packet& packet, const u8* payload) {
  if (!running_) return;
  if (connection_.service != Service::rc) return receive_unreliable(packet, payload);

  const i32 distance = psn_distance(expected_, packet.psn);
  if (distance < 0) return receive_duplicate(packet, expected_ + distance);
  if (distance > 0) {
    if (!std::exchange(gap_reported_, true)) answer(syndrome::out_of_sequence);
    return;
  }

  const Verdict verdict = execute(packet, payload);
  gap_reported_ = verdict != Verdict::accepted;
  if (verdict == Verdict::accepted) {
    answer_ = syndrome::ack;
    if (fetches(packet.meaning().operation)) {
      answer_due_ = false;  // The response acknowledges all before it.
    } else if ((packet.flags & Packet::ack_request) != 0) {
      answer_due_ = true;
    }
  } else if (verdict == Verdict::not_ready) {
    answer(syndrome::not_ready | not_ready_code_);
  } else {
    answer(static_cast<u8>(verdict));
    running_ = false;
    owner_.refused(packet, verdict, std::exchange(reason_, nullptr));
  }
}

/// Nothing is answered or repeated: a message with a packet missing is dropped whole.
void Responder::receive_unreliable(const Packet& packet, const u8* payload) {
  const Meaning meaning = packet.meaning();
  if (meaning.first) {
    current_ = Operation::invalid;
    expected_ = packet.psn;
  } else if (current_ == Operation::invalid || psn_distance(expected_, packet.psn) != 0) {
    current_ = Operation::invalid;
    return;
  }
  const bool allowed = connection_.service == Service::ud
                           ? meaning.operation == Operation::send && meaning.first && meaning.last
                           : !fetches(meaning.operation);
  if (!allowed) return;
  const Verdict verdict = execute(packet, payload);
  if (verdict == Verdict::accepted) return;
  current_ = Operation::invalid;
  if (verdict != Verdict::not_ready) {
    owner_.refused(packet, verdict, std::exchange(reason_, nullptr));
  }
}

void Responder::receive_duplicate(const Packet& packet, u64 psn) {
  if (!fetches(packet.meaning().operation)) {
    if (!answer_due_) answer(syndrome::ack);
    return;
  }
  for (u32 i = 0; i < fetches_.size(); ++i) {
    Fetch& fetch = fetches_[i];
    if (psn < fetch.first || psn >= fetch.end || psn > fetch.next) continue;
    fetches_due_ += fetch.next == fetch.end;
    fetch.start = fetch.next = psn;
  }
}

Verdict Responder::execute(const Packet& packet, const u8* payload) {
  const Meaning meaning = packet.meaning();
  if (current_ != (meaning.first ? Operation::invalid : meaning.operation)) {
    return invalid("the packet does not continue the message before it");
  }
  if (fetches(meaning.operation)) return execute_fetch(packet);
  if (!packet.fits(connection_.log_mtu) && connection_.service != Service::ud) {
    return invalid("the two ends disagree about the path MTU");
  }
  if (meaning.first) offset_ = 0;
  if (packet.length > max_message - offset_) return invalid("the message is too long");

  Verdict verdict = Verdict::accepted;
  if (meaning.operation == Operation::send) {
    verdict = execute_send(packet, payload);
  } else if (meaning.operation == Operation::write) {
    verdict = execute_write(packet, payload);
  } else {
    verdict = invalid("the opcode is unknown");
  }
  if (verdict != Verdict::accepted) return verdict;

  offset_ += packet.length;
  expected_ += packets_for(packet.length, connection_.log_mtu);
  current_ = meaning.last ? Operation::invalid : meaning.operation;
  msn_ += meaning.last;
  if (meaning.last && (meaning.operation == Operation::send || meaning.immediate)) {
    owner_.deliver(packet, offset_);
  }
  return verdict;
}

Verdict Responder::execute_send(const Packet& packet, const u8* payload) {
  const Verdict verdict = owner_.take_receive();
  return verdict == Verdict::accepted ? owner_.scatter(offset_, payload, packet.length) : verdict;
}

Verdict Responder::execute_write(const Packet& packet, const u8* payload) {
  const Meaning meaning = packet.meaning();
  Verdict verdict = Verdict::accepted;
  if (meaning.first) {
    key_ = packet.key;
    address_ = packet.address;
    total_ = packet.total;
    // If this is all of it, and uses up no receive, write() makes the very same check.
    if (!meaning.last || meaning.immediate || packet.length != total_ || total_ == 0)
      verdict = owner_.permit(Operation::write, key_, address_, total_);
    if (verdict != Verdict::accepted) return verdict;
  }
  const u32 left = total_ - offset_;
  if (meaning.last ? packet.length != left : packet.length >= left) {
    return invalid("the data is not as long as the write's header says");
  }
  if (meaning.immediate) verdict = owner_.take_receive();
  if (verdict != Verdict::accepted || packet.length == 0) return verdict;
  return owner_.write(key_, address_ + offset_, payload, packet.length);
}

Verdict Responder::execute_fetch(const Packet& packet) {
  const Operation operation = packet.meaning().operation;
  if (fetches_.size() == max_fetches && !fetches_.front().served) {
    return invalid("too many reads and atomics are outstanding");
  }
  Fetch fetch{operation, false, packet.key, 0, msn_ + 1, packet.address};
  Verdict verdict = Verdict::accepted;
  if (operation == Operation::read) {
    if (packet.total > max_message) return invalid("the message is too long");
    fetch.length = packet.total;
    verdict = owner_.permit(operation, packet.key, packet.address, packet.total);
  } else {
    if (packet.address % 8 != 0) return invalid("the address is not a multiple of 8");
    verdict = owner_.atomic(packet, fetch.address);
  }
  if (verdict != Verdict::accepted) return verdict;

  if (fetches_.size() == max_fetches) {
    fetches_due_ -= fetches_.front().next != fetches_.front().end;
    fetches_.pop();
  }
  fetch.first = fetch.start = fetch.next = expected_;
  fetch.end = expected_ += packets_for(fetch.length, connection_.log_mtu);
  fetches_.push(fetch);
  ++fetches_due_;
  ++msn_;
  return verdict;
}

Verdict Responder::invalid(const char* reason) {
  reason_ = reason;
  return Verdict::invalid_request;
}

void Responder::answer(u8 code) {
  answer_ = code;
  answer_due_ = true;
}

u32 Responder::oldest_due() const {
  u32 position = fetches_.size();
  for (u32 found = 0; found < fetches_due_;) {
    --position;
    found += fetches_[position].next != fetches_[position].end;
  }
  return position;
}

bool Responder::peek(Packet& packet, u32 max_payload) const {
  if (!owes()) return false;
  const u8 log_mtu = connection_.log_mtu;
  packet = {.syndrome = syndrome::ack,
            .log_mtu = log_mtu,
            .dest_qp = connection_.peer_qp,
            .source_qp = connection_.own_qp};
  if (fetches_due_ == 0) {
    packet.opcode = opcode_for(Service::rc, {Operation::acknowledge});
    packet.syndrome = answer_;
    packet.psn = (expected_ - (answer_ == syndrome::ack)) & psn_mask;
    packet.immediate = msn_ & psn_mask;
    return true;
  }

  const Fetch& fetch = fetches_[oldest_due()];
  packet.psn = fetch.next & psn_mask;
  packet.immediate = fetch.msn & psn_mask;
  if (fetch.operation != Operation::read) {
    packet.opcode = opcode_for(Service::rc, {Operation::atomic_response});
    packet.operand = fetch.address;
    return true;
  }
  const u32 offset = (fetch.next - fetch.first) << log_mtu;
  const u32 left = fetch.length - offset;
  packet.length = std::min(left, std::max(max_payload >> log_mtu, 1U) << log_mtu);
  packet.opcode = opcode_for(
      Service::rc, {Operation::read_response, fetch.next == fetch.start, packet.length == left});
  packet.key = fetch.key;
  packet.address = fetch.address + offset;
  return true;
}

void Responder::sent(const Packet& packet) {
  if (fetches_due_ == 0) {
    answer_due_ = false;
    return;
  }
  Fetch& fetch = fetches_[oldest_due()];
  fetch.next += packets_for(packet.length, connection_.log_mtu);
  if (fetch.next == fetch.end) {
    fetch.served = true;
    --fetches_due_;
  }
}

void Responder::abandon(const Packet& packet) {
  const Fetch fetch = fetches_[oldest_due()];
  stop();
  expected_ = fetch.next;
  answer(syndrome::access_error);
  Packet request = packet;
  request.opcode = opcode_for(Service::rc, {Operation::read});
  request.address = fetch.address;
  request.total = fetch.length;
  owner_.refused(request, Verdict::access_error, nullptr);
}

}  // namespace softdpa::roce
