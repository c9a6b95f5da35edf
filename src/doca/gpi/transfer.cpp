#include "doca/gpi/transfer.h"

namespace softdpa::doca {
namespace {

enum class Source { local, inline_data, operand };
enum class Signalling { none, add, counted };

struct TransferShape {
  nic::WqeOpcode opcode;
  Source source = Source::local;
  Signalling signalling = Signalling::none;
};

TransferShape shape_of(u8 op) {
  using enum nic::WqeOpcode;
  switch (op) {
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_READ:
      return {read};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE:
      return {write};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_SIGNAL_ADD:
      return {write, Source::local, Signalling::add};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_SIGNAL_COUNTED:
      return {write_immediate, Source::local, Signalling::counted};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE:
      return {write, Source::inline_data};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE_SIGNAL_ADD:
      return {write, Source::inline_data, Signalling::add};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE_SIGNAL_COUNTED:
      return {write_immediate, Source::inline_data, Signalling::counted};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_AMO_ADD:
      return {fetch_add, Source::operand};
    case DOCA_GPUNETIO_GPI_WQE_DATA_OP_SEND:
      return {send};
    default:
      fail(Status::invalid_value, "softdpa does not have this operation");
  }
}

nic::Sge piece_of(const BoundMemory* memory, const char* side, u16 id, u64 offset, u32 size) {
  if (memory == nullptr)
    fail(Status::invalid_value, "no {} memory is attached as bind {}", side, id);
  if (offset > memory->range.size || size > memory->range.size - offset) {
    fail(Status::invalid_value, "{} bytes from offset {} are outside {} bind {}, which has {}",
         size, offset, side, id, memory->range.size);
  }
  return {memory->range.address + offset, size, memory->key};
}

/// Its address at the peer. Others than GPI take a counted signal's index as an immediate.
u64 peer_signal(const GpiEndpoint& endpoint, Signalling signalling, u16 signal) {
  if (!endpoint.peer_signals) {
    if (signalling == Signalling::counted) return 0;
    fail(Status::invalid_value, "the peer is not GPI, and so has no signal to add to");
  }
  const Range& signals = endpoint.peer_signals->range;
  const u64 count = signals.size / sizeof(doca_gpu_gpi_signal);
  if (signal >= count)
    fail(Status::invalid_value, "the peer has {} signals, and so no signal {}", count, signal);
  return signals.address + signal * sizeof(doca_gpu_gpi_signal);
}

}  // namespace

void post_transfer(const GpiDescriptor& descriptor, const GpiBinds& binds, const nic::Sge& scratch,
                   GpiEndpoint& endpoint, GpiPending& pending) {
  const auto [opcode, source, signalling] = shape_of(descriptor.op());
  const u64 data = descriptor.data();
  const u32 size = source == Source::operand ? sizeof data : descriptor.size();
  const u32 most = source == Source::local ? INT32_MAX : sizeof data;
  if (size > most) fail(Status::invalid_value, "this operation takes at most {} bytes", most);
  if (opcode == nic::WqeOpcode::send && endpoint.peer_signals)
    fail(Status::invalid_value, "the peer is GPI, which has nowhere to put a message");
  const u64 signal_address =
      signalling == Signalling::none ? 0 : peer_signal(endpoint, signalling, descriptor.signal());

  nic::SendRequest request{.opcode = opcode, .immediate = descriptor.signal()};
  if (size != 0 && opcode != nic::WqeOpcode::send) {
    const u16 id = pending.remote_bind.emplace(descriptor.remote_bind());
    const nic::Sge target =
        piece_of(binds.remote(endpoint.index, id), "remote", id, descriptor.remote_offset(), size);
    request.key = target.key;
    request.address = target.address;
  }
  nic::Sge local;
  if (source == Source::operand) {
    if (request.address % sizeof data != 0)
      fail(Status::invalid_value, "the remote word is not aligned to 8 bytes");
    request.operand = data;
    request.sges = {&scratch, 1};
  } else if (source == Source::inline_data) {
    request.inline_data = {reinterpret_cast<const u8*>(&data), size};
  } else if (size != 0) {
    const u16 id = pending.local_bind.emplace(descriptor.local_bind());
    local = piece_of(binds.local(id), "local", id, descriptor.local_offset(), size);
    request.sges = {&local, 1};
  }

  // The transport lets anything overtake a read, and GPI does not.
  pending.reads = opcode == nic::WqeOpcode::read;
  if (!pending.reads && endpoint.pending_reads != 0) request.flags = nic::wqe_flag::fence;
  if (signalling == Signalling::add) {
    endpoint.post(request);
    request = {.opcode = nic::WqeOpcode::fetch_add,
               .key = endpoint.peer_signals->key,
               .address = signal_address,
               .operand = descriptor.addend(),
               .sges = {&scratch, 1}};
  }
  request.flags |= nic::wqe_flag::signaled;
  pending.last_request = endpoint.post(request);
}

}  // namespace softdpa::doca
