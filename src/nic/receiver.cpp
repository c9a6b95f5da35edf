#include "nic/receiver.h"

#include "nic/core.h"
#include "nic/dma.h"
#include "nic/qp_context.h"

namespace softdpa::nic {
namespace {

using roce::Verdict;

std::string describe_request(const roce::Packet& request) {
  switch (request.meaning().operation) {
    case roce::Operation::send:
      return "send";
    case roce::Operation::write:
      if (!request.meaning().first) return "RDMA write, part of the way through";
      return fmt::format("RDMA write of {} bytes at {:#x}", request.total, request.address);
    case roce::Operation::read:
      return fmt::format("RDMA read of {} bytes at {:#x}", request.total, request.address);
    case roce::Operation::compare_swap:
      return fmt::format("compare-and-swap at {:#x}", request.address);
    case roce::Operation::fetch_add:
      return fmt::format("fetch-and-add at {:#x}", request.address);
    default:
      return fmt::format("opcode {:#x}", request.opcode);
  }
}

}  // namespace

void Receiver::start() {
  responder_.start(qp_.connection(), qp_.attributes.receive_psn & roce::psn_mask);
  refusing_ = false;
}

void Receiver::configure() {
  responder_.set_not_ready_code(qp_.attributes.not_ready_timer);
}

void Receiver::receive(const roce::Packet& packet, const u8* payload) {
  if (packet.service() == roce::Service::ud && packet.key != qp_.attributes.queue_key) return;
  responder_.receive(packet, payload);
}

u32 Receiver::send_next() {
  roce::Packet packet;
  if (!responder_.owes() || !responder_.peek(packet, qp_.segment_limit())) return 0;
  u8* const payload = qp_.reserve(packet);
  if (payload == nullptr) return 0;
  if (packet.length != 0) {
    const Sge source{packet.address, packet.length, packet.key};
    reason_ = qp_.gather(packet, {&source, 1}, 0, payload, access::remote_read);
    if (reason_ != nullptr) {
      responder_.abandon(packet);
      return packet_cost;
    }
  }
  qp_.core.send(qp_.path, packet, payload);
  responder_.sent(packet);
  return packet_cost + packet.length;
}

[[gnu::flatten]] Verdict Receiver::take_receive() {
  if (qp_.core.is_impaired() && !has_receive_ && qp_.config.service == roce::Service::rc &&
      qp_.state() < QpState::send_error && qp_.core.feigns_not_ready()) [[unlikely]]
    return Verdict::not_ready;
  if (!has_receive_)
    has_receive_ = qp_.config.receives != nullptr && qp_.config.receives->take(receive_);
  return has_receive_ ? Verdict::accepted : Verdict::not_ready;
}

[[gnu::flatten]] Verdict Receiver::scatter(u32 offset, const u8* data, u32 length) {
  if (qp_.config.service == roce::Service::ud) {
    data -= sizeof(roce::Grh);
    length += sizeof(roce::Grh);
  }
  if (u64{offset} + length > receive_.capacity) {
    receive_fault_ = Syndrome::local_length;
    return refuse(Verdict::invalid_request, "the message is longer than the receive buffer");
  }
  const Refusal refusal =
      qp_.core.keys.scatter(qp_.config.receives->domain(), receive_.sges, offset, {data, length});
  if (refusal == nullptr) return Verdict::accepted;
  receive_fault_ = Syndrome::local_protection;
  return refuse(Verdict::operation_error, refusal);
}

[[gnu::flatten]] void Receiver::deliver(const roce::Packet& last, u32 length) {
  const roce::Meaning meaning = last.meaning();
  const bool datagram = qp_.config.service == roce::Service::ud;
  has_receive_ = false;
  ++received_;
  Cqe entry{
      .flags_and_source_qp = (datagram ? 1U << 28 : 0) | (last.source_qp & roce::qpn_mask),
      .immediate = meaning.immediate ? last.immediate : 0,
      .length = length + prefix_size(last),
      .opcode_and_qp = qp_.number,
      .wqe_counter = receive_.counter,
      .opcode_and_owner = (last.flags & roce::Packet::solicited) != 0 ? Cqe::solicited : u8{0}};
  const CqeOpcode send = meaning.immediate ? CqeOpcode::send_immediate : CqeOpcode::send;
  qp_.complete(*qp_.config.receive_cq, entry,
               meaning.operation == roce::Operation::send ? send : CqeOpcode::write_immediate,
               Syndrome::none);
}

[[gnu::flatten]] bool Receiver::can_take_frame() {
  return qp_.state() >= QpState::ready_to_receive && qp_.state() != QpState::error &&
         take_receive() == Verdict::accepted;
}

[[gnu::flatten]] Syndrome Receiver::take_frame(std::span<const u8> frame, Cqe& entry) {
  if (scatter(0, frame.data(), frame.size()) != Verdict::accepted)
    return refuse_frame(frame.size());
  has_receive_ = false;
  ++received_;
  entry.length = frame.size();
  entry.opcode_and_qp = qp_.number;
  entry.wqe_counter = receive_.counter;
  qp_.complete(*qp_.config.receive_cq, entry, CqeOpcode::send, Syndrome::none);
  return Syndrome::none;
}

/// Anyone on the wire can send a long frame, so that only costs one receive.
[[gnu::noinline]] Syndrome Receiver::refuse_frame(u32 length) {
  const Syndrome fault = std::exchange(receive_fault_, Syndrome::none);
  qp_.report(fmt::format("refused a frame: {}: {}", name_of(fault), reason_),
             fmt::format("frame of {} bytes, into receive {} of {} bytes", length, receive_.counter,
                         receive_.capacity));
  if (fault != Syndrome::local_length) qp_.shared.state = QpState::error;
  fail_receive(fault);
  if (fault != Syndrome::local_length) qp_.enter_error();
  return fault;
}

Verdict Receiver::reach(const Sge& piece, u32 needed, u8*& bytes) {
  if ((qp_.attributes.access & needed) == 0) {
    return refuse(Verdict::invalid_request, "this QP's access flags do not allow that operation");
  }
  if (needed != access::remote_write && qp_.attributes.served_fetches == 0) {
    return refuse(Verdict::invalid_request, "this QP's max_dest_rd_atomic is 0");
  }
  if (piece.length == 0) return Verdict::accepted;  // Its key and address mean nothing.
  const Refusal refusal = qp_.core.keys.reach(qp_.domain.number, piece, needed, bytes);
  return refusal == nullptr ? Verdict::accepted : refuse(Verdict::access_error, refusal);
}

[[gnu::flatten]] Verdict Receiver::permit(roce::Operation operation, u32 key, u64 address,
                                          u32 length) {
  u8* bytes = nullptr;
  return reach({address, length, key},
               operation == roce::Operation::read ? access::remote_read : access::remote_write,
               bytes);
}

[[gnu::flatten]] Verdict Receiver::write(u32 key, u64 address, const u8* data, u32 length) {
  u8* bytes = nullptr;
  const Verdict verdict = reach({address, length, key}, access::remote_write, bytes);
  if (verdict != Verdict::accepted || dma::copy(bytes, data, length)) return verdict;
  return refuse(Verdict::access_error, KeyTable::unmapped);
}

Verdict Receiver::atomic(const roce::Packet& request, u64& old_value) {
  u8* word = nullptr;
  const Verdict verdict =
      reach({request.address, sizeof old_value, request.key}, access::remote_atomic, word);
  if (verdict != Verdict::accepted) return verdict;
  if (reinterpret_cast<u64>(word) % sizeof old_value != 0) {
    return refuse(Verdict::invalid_request,
                  "the memory behind the address is not aligned to 8 bytes");
  }
  const bool done = request.meaning().operation == roce::Operation::fetch_add
                        ? dma::fetch_add(word, request.operand, old_value)
                        : dma::compare_swap(word, request.compare, request.operand, old_value);
  return done ? verdict : refuse(Verdict::access_error, KeyTable::unmapped);
}

Verdict Receiver::refuse(Verdict verdict, Refusal reason) {
  reason_ = reason;
  return verdict;
}

void Receiver::refused(const roce::Packet& request, Verdict verdict, const char* reason) {
  const Syndrome fault = std::exchange(receive_fault_, Syndrome::none);
  const bool access_error = verdict == Verdict::access_error;
  const Syndrome remote = access_error ? Syndrome::remote_access : Syndrome::remote_invalid_request;
  report(request, fault != Syndrome::none ? fault : remote, reason != nullptr ? reason : reason_);

  refusing_ = qp_.config.service == roce::Service::rc;
  if (fault != Syndrome::none) {
    qp_.shared.state = QpState::error;
    fail_receive(fault);
    qp_.enter_error();
  } else if (refusing_) {
    qp_.fail(access_error ? Event::qp_access_error : Event::qp_invalid_request);
  }
}

void Receiver::report(const roce::Packet& request, Syndrome syndrome, Refusal reason) const {
  std::string text = fmt::format("{}, from QP {:#x}", describe_request(request), request.source_qp);
  if (syndrome == Syndrome::local_length || syndrome == Syndrome::local_protection) {
    text += fmt::format(", into receive {} of {} bytes", receive_.counter,
                        receive_.capacity - qp_.config.envelope_bytes);
  }
  qp_.report(fmt::format("refused a request: {}: {}", name_of(syndrome), reason), text);
}

void Receiver::fail_receive(Syndrome syndrome) {
  has_receive_ = false;
  Cqe entry{.opcode_and_qp = qp_.number, .wqe_counter = receive_.counter};
  qp_.complete(*qp_.config.receive_cq, entry, CqeOpcode::receive_error, syndrome);
}

void Receiver::stop() {
  if (!refusing_) responder_.stop();
}

void Receiver::flush() {
  while (has_receive_ || (!qp_.config.shared_receives && take_receive() == Verdict::accepted)) {
    fail_receive(Syndrome::flushed);
  }
}

void Receiver::reset() {
  responder_.stop();
  send_next();  // The last acknowledgement, which a card would have sent long ago.
  responder_.start({}, 0);
  responder_.stop();
  if (qp_.config.shared_receives) {
    flush();  // Gives back a receive that was in use.
  } else if (qp_.config.receives != nullptr) {
    qp_.config.receives->reset();
  }
  has_receive_ = refusing_ = false;
}

}  // namespace softdpa::nic
