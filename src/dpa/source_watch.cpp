#include "dpa/source_watch.h"

#include "dpa/diagnosis.h"

namespace softdpa::dpa {
namespace {

/// A mistake of this kind is in every round, so after the first rounds a sample is enough.
constexpr u64 eager_offers = 256;
constexpr u64 offers_per_sample = 61;
/// Some programs never read their completions.
constexpr u64 offers_per_replacement = 1021;

}  // namespace

bool SourceWatch::wants(u32 qp) {
  Slot& slot = slot_of(qp);
  const u64 offers = ++slot.offers;
  if (slot.request.load(std::memory_order_relaxed) != 0)
    return offers % offers_per_replacement == 0;
  return offers <= eager_offers || offers % offers_per_sample == 0;
}

void SourceWatch::start(u32 qp, u16 counter, isa::AddressRange source, u64 posted_at) {
  const std::lock_guard lock(mutex_);
  Slot& slot = slot_of(qp);
  clear(slot);
  source.size = std::min<u64>(source.size, slot.bytes.size());
  const engine::Memory& memory = process_.memory();
  if (!memory.allows(source.address, source.size, engine::Access::read)) return;
  for (u64 index = 0; index < source.size; ++index)
    slot.bytes[index] = engine::load_racy<u8>(source.address + index + memory.bias());
  slot.source = source;
  slot.posted_at = posted_at;
  slot.request = tag_of(qp, counter);
  ++watched_;
}

void SourceWatch::clear(Slot& slot) {
  if (slot.request.exchange(0) != 0) --watched_;
}

// The ranges change only under the NIC's lock, which we have.
void SourceWatch::drop_overlapping(isa::AddressRange range) {
  for (Slot& slot : slots_) {
    if (slot.source.address < range.end() && range.address < slot.source.end()) clear(slot);
  }
}

void SourceWatch::compare(u32 qp, u16 counter) {
  const std::lock_guard lock(mutex_);
  Slot& slot = slot_of(qp);
  const engine::Memory& memory = process_.memory();
  const auto [address, size] = slot.source;
  u64 same = 0;
  const u64 alive = memory.allowed_bytes(address, size, engine::Access::read);
  while (same < alive && slot.bytes[same] == engine::load_racy<u8>(address + same + memory.bias()))
    ++same;
  // Only now, since the NIC drops the watch before it writes.
  u64 request = tag_of(qp, counter);
  if (!slot.request.compare_exchange_strong(request, 0)) return;
  --watched_;
  if (same == alive || !process_.is_first(Rule::buffer_in_flight, slot.posted_at)) return;
  Finding finding{Rule::buffer_in_flight,
                  fmt::format("the source of a request on QP {:#x} was changed before its "
                              "completion was seen",
                              qp),
                  {},
                  "wait for the completion before reusing a source; a card may send the new bytes"};
  add_code_place(finding, process_, "started", slot.posted_at);
  finding.add("address", fmt::format("{:#x}, at offset {} of the source", address + same, same));
  process_.machine().environment.findings.raise(finding);
}

}  // namespace softdpa::dpa
