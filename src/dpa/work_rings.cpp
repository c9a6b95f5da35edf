#include "dpa/work_rings.h"

#include "card/debugging.h"

#include <algorithm>
#include <utility>

#include "nic/nic.h"

namespace softdpa::dpa {
namespace {

constexpr u32 max_entry_bytes = 1024;
static_assert(max_entry_bytes >= nic::max_segments * nic::segment_size);

std::span<u8> queue_memory(const nic::Place& place, u64 offset, u64 size) {
  u8* const bytes = place.reach(offset, size, true);
  if (bytes == nullptr) {
    throw DeviceError(
        {Rule::stale_handle,
         "the memory of this queue is gone",
         {},
         "keep its umems and their memory for as long as device code uses the queue"});
  }
  return {bytes, size};
}

nic::DoorbellRecord& record_at(const nic::Place& place) {
  return *reinterpret_cast<nic::DoorbellRecord*>(
      queue_memory(place, 0, sizeof(nic::DoorbellRecord)).data());
}

}  // namespace

SendRing::SendRing(Machine& machine, const char* name, nic::QueuePair& qp, nic::Place ring,
                   u32 blocks, std::optional<nic::Place> record)
    : machine_(machine), name_(name), qp_(qp), ring_(ring), size_(blocks), record_(record) {}

SendRing::~SendRing() {
  unrung_.report_at_end(machine_.environment.findings);
}

void SendRing::look(Survey& survey) {
  if (qp_.state() != nic::QpState::reset && qp_.state() != nic::QpState::error)
    unrung_.look(survey);
  if (!survey.draws()) return;
  survey
      .show(Part::queues,
            fmt::format("{} queue of QP {:#x}: {} posted, {} rung, {} completed", name_,
                        qp_.number(), unrung_.posted(), unrung_.flushed(), qp_.counts().finished))
      .add("created", made_);
}

SendRing::Congestion SendRing::make_room(u32 blocks) {
  follow_record();
  if (used() + blocks > size_) machine_.nic().poll();
  if (used() + blocks <= size_) {
    stalled_at_.reset();
    return Congestion::none;
  }
  const u32 finished = qp_.finished_blocks();
  if (std::exchange(stalled_at_, finished) != finished)
    stalled_since_ = machine_.environment.clock.now();
  const bool can_drain = static_cast<u16>(producer_ - rung_) + blocks <= size_ &&
                         qp_.state() >= nic::QpState::ready_to_send &&
                         qp_.state() != nic::QpState::draining && !qp_.counts().receiver_not_ready;
  // The NIC's lock keeps a fork from inheriting the home's.
  if (!can_drain &&
      card::is_announced(nic::Nic::Lock(machine_.nic())->home, card::Debugging::attached))
    stalled_at_.reset();
  return can_drain ? Congestion::in_flight : Congestion::stuck;
}

Finding SendRing::overrun() const {
  const nic::QueuePair::Counts counts = qp_.counts();
  Finding finding{
      Rule::queue_overrun,
      fmt::format("the {} queue of {} requests is full, and is given another", name_, size_)};
  finding.add(
      "counts",
      fmt::format("{} posted, {} flushed, {} finished{}",
                  counts.rung + unrung_.posted() - unrung_.flushed(), counts.rung, counts.finished,
                  counts.receiver_not_ready ? "; the peer has no receive posted" : ""));
  finding.advice = "flush, and wait for completions before posting more; or make the queue larger";
  return finding.add("created", made_);
}

EntryNumber SendRing::post(const nic::SendRequest& request) {
  std::array<u8, max_entry_bytes> entry;
  const u32 blocks = nic::write_send(entry, 0, qp_.number(), request);
  return post(std::span<const u8>(entry).first(size_t{blocks} * nic::block_size));
}

EntryNumber SendRing::post(std::span<const u8> entry) {
  const u16 index = producer_;
  if (Log& log = machine_.environment.log; log.enabled(LogLevel::trace)) [[unlikely]] {
    const nic::WqeOpcode opcode{entry[offsetof(nic::ControlSegment, opcode)]};
    log.write(LogLevel::trace, "device post: {}, as entry {} of QP {:#x}", name_of(opcode), index,
              qp_.number());
  }
  for (size_t done = 0; done < entry.size(); done += nic::block_size) {
    const std::span block =
        queue_memory(ring_, u64{producer_++ & (size_ - 1)} * nic::block_size, nic::block_size);
    std::memmove(block.data(), &entry[done], std::min(entry.size() - done, block.size()));
    if (done == 0) store_big_endian(&block[offsetof(nic::ControlSegment, index)], index);
  }
  unrung_.add();
  return index + 1;
}

bool SendRing::ring() {
  follow_record();
  if (qp_.ring(producer_, nic::Payload::at_doorbell) != Status::ok) return false;
  if (record_) nic::publish(record_at(*record_).send, producer_);
  rung_ = producer_;
  unrung_.flush();
  return true;
}

void SendRing::follow_record() {
  if (!record_) return;
  const auto announced = static_cast<u16>(record_at(*record_).send);
  if (announced != rung_) producer_ = rung_ = announced;
}

bool ReceiveRing::has_room(u64 entries) {
  const auto announced = static_cast<u16>(record_at(layout_.doorbell).receive);
  if (announced != committed_) {  // The program has posted by itself, or the queue was reset.
    posted_ = committed_ = announced;
    uncommitted_.flush();
    taken_ = queue_.counts().taken;
  }
  const auto room = [&] {
    return layout_.size - std::min<u32>(static_cast<u16>(posted_ - taken_), layout_.size);
  };
  if (entries > room()) taken_ = queue_.counts().taken;
  return entries <= room();
}

EntryNumber ReceiveRing::post(std::span<const nic::Sge> sges) {
  nic::write_receive(entry_at(posted_).subspan(layout_.linked ? sizeof(nic::NextSegment) : 0),
                     sges);
  return skip(1);
}

EntryNumber ReceiveRing::post(std::span<const u8> entry) {
  const std::span slot = entry_at(posted_);
  std::memmove(slot.data(), entry.data(), entry.size());
  nic::write_receive(slot.subspan(align_up(entry.size(), nic::segment_size)), {});
  return skip(1);
}

EntryNumber ReceiveRing::skip(u32 entries) {
  const u32 mask = layout_.size - 1;
  uncommitted_.add(entries);
  for (; entries != 0; --entries, ++posted_) {
    if (layout_.linked)
      store_big_endian<u16>(&entry_at(posted_)[offsetof(nic::NextSegment, next)],
                            (posted_ + 1) & mask);
    // The entry that was here before can no longer be posted again.
    if (static_cast<u16>(posted_ - reposted_) == layout_.size) ++reposted_;
  }
  return ((posted_ - 1) & (layout_.linked ? mask : 0xffff)) + 1;
}

bool ReceiveRing::repost(u32 entries) {
  taken_ = queue_.counts().taken;
  if (entries > static_cast<u16>(taken_ - reposted_) || !has_room(entries)) return false;
  for (; entries != 0; --entries) post(std::span<const u8>(entry_at(reposted_++)));
  return true;
}

void ReceiveRing::commit() {
  uncommitted_.flush();
  if (posted_ != committed_)
    nic::publish(record_at(layout_.doorbell).receive, committed_ = posted_);
}

std::span<u8> ReceiveRing::entry_at(u16 index) const {
  return queue_memory(layout_.ring, u64{index & (layout_.size - 1)} * layout_.stride,
                      layout_.stride);
}

}  // namespace softdpa::dpa
