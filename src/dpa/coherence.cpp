#include "dpa/coherence.h"

#include "dpa/activation.h"
#include "dpa/diagnosis.h"
#include "dpa/heap_memory.h"
#include "nic/core.h"
#include "nic/qp_context.h"

namespace softdpa::dpa {
namespace {

using engine::StoreLog;

/// Where a piece of a request lies, if its key is good.
std::optional<nic::Place> place_of(const nic::QpContext& qp, const nic::Sge& piece) {
  const std::optional<nic::Region> region = qp.core.keys.find(piece.key);
  if (!region) return std::nullopt;
  return nic::Place{region->start.memory, region->start.address + piece.address -
                                              region->address.value_or(region->start.address)};
}

bool carries_payload(const nic::Work& work) {
  return work.is_frame || work.request.operation == roce::Operation::send ||
         work.request.operation == roce::Operation::write;
}

/// An address within the instruction that made the call which is being served.
u64 call_site(const engine::Hart& hart) {
  return hart.x[isa::ra] - 1;
}

}  // namespace

void Coherence::start() {
  if (log_ || owner_.process().program().effects().publishers().doorbells.empty()) return;
  log_ = std::make_unique_for_overwrite<StoreLog::Entry[]>(StoreLog::size);
  hart_.stores = {log_.get()};
}

void Coherence::note_entry(const nic::Place& ring, u64 offset) {
  if (log_ && is_own(ring)) hart_.stores.add(ring.address + offset, call_site(hart_));
}

void Coherence::check_queued(const nic::Place& ring, u64 offset, u64 size) const {
  check(ring, offset, size, "a queue entry");
}

bool Coherence::on_entry(const nic::QpContext& qp, const nic::Work& work) {
  if (rings_dirty()) check_entry(qp, work);
  return (work.flags & nic::wqe_flag::signaled) != 0 && watch_source(qp, work);
}

bool Coherence::is_own(const nic::Place& place) const {
  const auto* const heap = dynamic_cast<const HeapMemory*>(place.memory);
  return heap != nullptr && &heap->process() == &owner_.process();
}

bool Coherence::rings_dirty() const {
  return hart_.stores.count != 0 && owner_.process().program().effects().at(hart_.pc).rings_raw;
}

void Coherence::check_entry(const nic::QpContext& qp, const nic::Work& work) const {
  for (u32 block = 0; block < work.blocks; ++block) {
    const u64 index = (work.counter + block) & (qp.config.send_blocks - 1);
    check(qp.config.send_ring, index * nic::block_size, nic::block_size, "a queue entry");
  }
  if (!carries_payload(work)) return;
  for (const nic::Sge& piece : work.sges) {
    if (const std::optional<nic::Place> place = place_of(qp, piece))
      check(*place, 0, piece.length, "a payload");
  }
}

void Coherence::check(const nic::Place& start, u64 offset, u64 size, const char* what) const {
  const Process& process = owner_.process();
  const isa::AddressRange range{start.address + offset, size};
  for (u64 index = 0; index < std::min(hart_.stores.count, StoreLog::size); ++index) {
    const StoreLog::Entry& store = log_[index];
    const u64 address = isa::link_address + store.address;
    if (address >= range.end() || address + sizeof(u64) <= range.address) continue;
    // A library call stands in the log for the first byte that it wrote, at an odd address.
    const u64 pc = isa::link_address + store.pc;
    const u64 width = pc % 2 != 0 ? 1 : process.program().engine().code().at(pc).info().size;
    if (address + width <= range.address || !is_own(start)) continue;
    Finding finding{
        Rule::missing_writeback,
        fmt::format("{} rings a doorbell for {} that it has not written back", owner_.name(), what),
        {},
        "call __dpa_thread_memory_writeback between the store and the doorbell; on a card the NIC "
        "may read the old bytes"};
    add_code_place(finding, process, "stored", pc);
    const u64 first = std::max(address, range.address);
    finding.add("address",
                fmt::format("{:#x}, at offset {} of {} bytes", first, first - range.address, size));
    return owner_.warn(std::move(finding));
  }
}

bool Coherence::watch_source(const nic::QpContext& qp, const nic::Work& work) const {
  SourceWatch& watch = owner_.process().sources();
  if (!carries_payload(work) || work.sges.empty() || qp.config.send_cq == nullptr ||
      !watch.wants(qp.number))
    return false;
  // Nobody sees a program read a ring of its own, so there the watch ends with the completion.
  const bool ends_unseen = qp.config.send_cq->has_ring();
  const std::optional<nic::Place> place = place_of(qp, work.sges.front());
  if (!place || !is_own(*place) || (ends_unseen && !is_own(qp.config.send_ring))) return false;
  watch.start(qp.number, work.counter, {place->address, work.sges.front().length},
              call_site(hart_));
  return ends_unseen;
}

}  // namespace softdpa::dpa
