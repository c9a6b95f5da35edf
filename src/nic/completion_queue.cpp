#include "nic/completion_queue.h"

#include <bit>

#include "base/status.h"
#include "nic/nic.h"

namespace softdpa::nic {
namespace {

constexpr u32 consumer_mask = 0xffffff;

void check_cq_size(u32 size) {
  if (!std::has_single_bit(size) || size > max_completions) {
    fail(Status::invalid_value, "a completion queue's size is a power of two up to {}, not {}",
         max_completions, size);
  }
}

bool store_completion(const Place& ring, u32 size, u64 index, const Cqe& entry) {
  u8* const slot = ring.reach((index & (size - 1)) * sizeof entry, sizeof entry, true);
  if (slot == nullptr) return false;
  std::memcpy(slot, &entry, sizeof entry - 1);
  const u8 last = (entry.opcode_and_owner & ~1) | ((index & size) != 0);
  __atomic_store_n(slot + sizeof entry - 1, last, __ATOMIC_RELEASE);
  return true;
}

}  // namespace

CompletionQueue::CompletionQueue(Nic& nic, const CqConfig& config) : nic_(nic), config_(config) {
  if (config.size != 0 || config.sink == nullptr) check_cq_size(config.size);
  const Nic::Control core(nic_);
  number_ = core->new_number();
  core->completion_queues[number_] = this;
}

CompletionQueue::~CompletionQueue() {
  Nic::Lock(nic_)->completion_queues.erase(number_);
}

void CompletionQueue::arm(u32 consumer, bool solicited_only) {
  const Nic::Lock lock(nic_);
  if (lock.inherited()) return;
  armed_ = std::max(armed_, solicited_only ? Armed::for_solicited : Armed::for_any);
  const u32 unread = (produced_ - consumer) & consumer_mask;
  if (unread > (solicited_only ? produced_ - solicited_end_ : 0)) fire();
}

CompletionQueue::Counts CompletionQueue::counts() const {
  const Nic::Lock lock(nic_);
  return {produced_, armed_ != Armed::no, broken_};
}

void CompletionQueue::resize(Place ring, u32 size, u32 consumer) {
  check_cq_size(size);
  const Nic::Control lock(nic_);
  const u32 unread = (produced_ - consumer) & consumer_mask;
  if (unread > size) fail(Status::invalid_value, "{} completions have not been polled yet", unread);
  for (u64 index = produced_ - unread; index != produced_; ++index) {
    Cqe entry;
    const u8* const old =
        config_.ring.reach((index & (config_.size - 1)) * sizeof entry, sizeof entry, false);
    if (old == nullptr) continue;
    std::memcpy(&entry, old, sizeof entry);
    store_completion(ring, size, index, entry);
  }
  config_.ring = ring;
  config_.size = size;
}

bool CompletionQueue::push(Core& core, Cqe& entry) {
  if (!entry.failed())
    entry.timestamp = (config_.timestamps ? core.read_clock() : core.now()).count();
  return append(core, entry);
}

bool CompletionQueue::append(Core& core, const Cqe& entry) {
  if (broken_) return false;
  const bool stored =
      config_.size == 0
          ? config_.sink->take(entry)
          : has_room(core) && store_completion(config_.ring, config_.size, produced_, entry);
  if (!stored) {
    break_down();
    return false;
  }
  core.keys.note_write(config_.ring.memory);
  ++produced_;
  const bool solicited = entry.failed() || (entry.opcode_and_owner & Cqe::solicited) != 0;
  if (solicited) solicited_end_ = produced_;
  if (armed_ >= (solicited ? Armed::for_solicited : Armed::for_any)) fire();
  return true;
}

u32 CompletionQueue::room() const {
  if (config_.size == 0) return max_completions;  // Only its sink can tell.
  const std::optional<u32> freed = read_counter(config_.doorbell);
  if (broken_ || !freed) return 0;
  if (config_.ignore_overrun) return config_.size;
  return config_.size - std::min<u32>((produced_ - *freed) & consumer_mask, config_.size);
}

bool CompletionQueue::has_room(Core& core) {
  if (config_.ignore_overrun) return true;
  const std::optional<u32> freed = read_counter(config_.doorbell);
  if (!freed) return false;
  if (((produced_ - *freed) & consumer_mask) < config_.size) return true;
  report_overrun(core, *freed & consumer_mask);
  return false;
}

[[gnu::noinline]] void CompletionQueue::report_overrun(Core& core, u32 freed) const {
  Finding finding{
      Rule::queue_overrun,
      fmt::format("completion queue {} of {} entries overflowed: {} were produced and {} freed",
                  number_, config_.size, produced_ + 1, freed)};
  finding.advice = "Make it as large as all the queues that complete into it, or drain it sooner.";
  core.environment.findings.raise(finding.add("created", made_at_));
}

void CompletionQueue::break_down() {
  broken_ = true;
  if (config_.events != nullptr) config_.events->on_event(Event::cq_error);
}

void CompletionQueue::fire() {
  if (!config_.stays_armed) armed_ = Armed::no;
  if (config_.sink != nullptr) config_.sink->wake();
}

}  // namespace softdpa::nic
