#include "nic/work.h"

namespace softdpa::nic {
namespace {

using roce::Operation;

constexpr u32 max_datagram = 4096;

Operation operation_of(WqeOpcode opcode) {
  switch (opcode) {
    case WqeOpcode::send:
    case WqeOpcode::send_immediate:
      return Operation::send;
    case WqeOpcode::write:
    case WqeOpcode::write_immediate:
      return Operation::write;
    case WqeOpcode::read:
      return Operation::read;
    case WqeOpcode::compare_swap:
      return Operation::compare_swap;
    case WqeOpcode::fetch_add:
      return Operation::fetch_add;
    default:
      return Operation::invalid;
  }
}

/// What is left of an entry.
class SegmentReader {
 public:
  explicit SegmentReader(std::span<const u8> bytes) : rest_(bytes) {}

  template <class T>
  bool take(T& segment) {
    if (rest_.size() < sizeof segment) return false;
    std::memcpy(&segment, rest_.data(), sizeof segment);
    rest_ = rest_.subspan(sizeof segment);
    return true;
  }

  /// The Ethernet segment, and the start of the frame if that is inline.
  bool take_ethernet(Work& work) {
    const std::span<const u8> segment = rest_;
    if (!take(work.offloads)) return false;
    const u32 length = work.offloads.inline_size;
    if (length == 0 || (length & EthernetSegment::insert_vlan) != 0) return true;
    constexpr u32 start = offsetof(EthernetSegment, start);
    if (start + length > segment.size()) return false;
    work.bytes.assign(&segment[start], &segment[start] + length);
    rest_ = segment.subspan(align_up(start + length, segment_size));
    return true;
  }

  /// Data segments and inline data up to the end. Returns their length, or nothing if cut short.
  std::optional<u64> take_payload(Work& work) {
    u64 total = 0;
    while (!rest_.empty()) {
      const u32 word = load_big_endian<u32>(rest_.data());
      const u32 length = word & ~DataSegment::is_inline;
      if (word == length) {
        DataSegment data{};
        take(data);
        if (length != 0) work.sges.push_back({data.address, length, data.key});
      } else {
        if (length > rest_.size() - sizeof word || (work.is_frame && !work.sges.empty()))
          return std::nullopt;
        const std::span data = rest_.subspan(sizeof word, length);
        work.bytes.insert(work.bytes.end(), data.begin(), data.end());
        rest_ = rest_.subspan(align_up(sizeof word + length, segment_size));
      }
      total += length;
    }
    return total;
  }

 private:
  std::span<const u8> rest_;
};

bool take_addressing(SegmentReader& reader, roce::Service service, Work& work) {
  roce::Request& request = work.request;
  const bool waits = work.opcode == WqeOpcode::wait;
  if (request.operation == Operation::send && service == roce::Service::ud) {
    if (!reader.take(work.destination)) return false;
    request.key = work.destination.queue_key;
    request.address = work.destination.qp & roce::qpn_mask;
  } else if (request.operation > Operation::send || waits) {
    RemoteSegment remote;
    if (!reader.take(remote)) return false;
    request.key = remote.key;
    request.address = remote.address;
  }
  if (is_atomic(request.operation) || waits) {
    AtomicSegment atomic;
    if (!reader.take(atomic)) return false;
    request.operand = atomic.operand;
    request.compare = atomic.compare;
  }
  return true;
}

void check_work(roce::Service service, u64 length, Work& work) {
  const Operation operation = work.request.operation;
  const bool copies = work.opcode == WqeOpcode::copy;
  work.request.length = std::min<u64>(copies ? length / 2 : length, ~0U);
  if (operation == Operation::invalid && !copies && work.opcode != WqeOpcode::nop &&
      !(work.opcode == WqeOpcode::wait && work.until <= WaitUntil::greater)) {
    work.refuse(Syndrome::local_operation, "the entry's opcode is unknown");
  } else if ((service == roce::Service::ud && operation > Operation::send) ||
             (service == roce::Service::uc && fetches(operation))) {
    work.refuse(Syndrome::local_operation, "this type of QP does not have that operation");
  } else if (work.in_bytes && (!work.sges.empty() || fetches(operation) || copies)) {
    work.refuse(Syndrome::local_operation,
                "inline data is only for the whole of a send or a write");
  } else if (is_atomic(operation) && length != sizeof(u64)) {
    work.refuse(Syndrome::local_length, "an atomic needs a local buffer of exactly 8 bytes");
  } else if (copies && length != 0 &&
             (work.sges.size() != 2 || work.sges[0].length != work.sges[1].length)) {
    work.refuse(Syndrome::local_length, "a copy needs a source and a target of the same length");
  } else if (service == roce::Service::ud && !copies && length > max_datagram) {
    work.refuse(Syndrome::local_length, "a datagram cannot be longer than the MTU of 4096 bytes");
  } else if (work.request.length > roce::max_message) {
    work.refuse(Syndrome::local_length, "a message cannot be longer than 1 GiB");
  }
}

/// The transport has no part in it, so the sender takes it for a local operation.
void decode_frame(SegmentReader& reader, Work& work) {
  work.request.operation = Operation::invalid;
  if (work.opcode != WqeOpcode::send)
    return work.refuse(Syndrome::local_operation, "a raw Ethernet queue can only send");
  work.is_frame = true;
  const bool whole = reader.take_ethernet(work);
  const u64 start = work.bytes.size();
  const std::optional<u64> rest = whole ? reader.take_payload(work) : std::nullopt;
  if (!rest) {
    return work.refuse(Syndrome::local_operation,
                       "the entry's segment count is too small, or inline data follows a pointer");
  }
  work.request.length = std::min<u64>(start + *rest, roce::max_message);
  work.in_bytes = work.sges.empty();
}

void decode_entry(std::span<const u8> bytes, roce::Service service, bool raw, Work& work) {
  SegmentReader reader(bytes);
  ControlSegment control{};
  reader.take(control);
  work.opcode = control.opcode;
  work.until = static_cast<WaitUntil>(control.modifier);
  work.flags = control.flags;
  roce::Request& request = work.request;
  request.operation = operation_of(control.opcode);
  request.has_immediate =
      control.opcode == WqeOpcode::send_immediate || control.opcode == WqeOpcode::write_immediate;
  request.solicited = (control.flags & wqe_flag::solicited) != 0 &&
                      (request.has_immediate || request.operation == Operation::send);
  request.immediate = control.immediate;
  if (control.opcode == WqeOpcode::nop) return;
  if (raw && control.opcode != WqeOpcode::wait) return decode_frame(reader, work);

  const std::optional<u64> length =
      take_addressing(reader, service, work) ? reader.take_payload(work) : std::nullopt;
  if (!length)
    return work.refuse(Syndrome::local_operation, "the entry's segment count is too small");
  work.in_bytes = !work.bytes.empty();
  check_work(service, *length, work);
}

}  // namespace

void decode_work(const Place& ring, u32 size, u16 counter, u32 rung, roce::Service service,
                 bool raw, Work& work) {
  work.request = {.operation = Operation::invalid};
  work.opcode = WqeOpcode::nop;
  work.flags = 0;
  work.blocks = 1;
  work.counter = counter;
  work.in_bytes = work.is_frame = false;
  work.fault = Syndrome::none;
  work.reason = nullptr;
  work.sges.clear();
  work.bytes.clear();

  const auto block = [&](u32 number) {
    return ring.reach(u64{(counter + number) & (size - 1)} * block_size, block_size, false);
  };
  constexpr Refusal gone = "the send queue's memory is not allocated";
  const u8* const first = block(0);
  if (first == nullptr) return work.refuse(Syndrome::local_operation, gone);
  const u32 length = (first[offsetof(ControlSegment, reserved) - 1] & max_segments) * segment_size;
  const u32 blocks = align_up(length, block_size) / block_size;
  if (blocks == 0 || blocks > rung) {
    return work.refuse(Syndrome::local_operation,
                       "the entry's segment count is 0, or reaches past the doorbell");
  }
  work.blocks = blocks;
  if (blocks == 1) return decode_entry({first, length}, service, raw, work);

  std::array<u8, (max_segments + 1) * segment_size> whole;
  for (u32 i = 0; i < blocks; ++i) {
    const u8* const bytes = block(i);
    if (bytes == nullptr) return work.refuse(Syndrome::local_operation, gone);
    std::memcpy(&whole[i * block_size], bytes, block_size);
  }
  decode_entry({whole.data(), length}, service, raw, work);
}

}  // namespace softdpa::nic
