#include "dpa/completion_context.h"

#include <utility>

#include "nic/nic.h"
#include "nic/tracing.h"

namespace softdpa::dpa {

CompletionContext::CompletionContext(const std::shared_ptr<Process>& process, Config config)
    : machine_(process->machine()),
      config_(std::move(config)),
      id_(machine_.next_handle++ & INT32_MAX),
      ring_(process, u64{config_.size} * sizeof(nic::Cqe)) {
  if (config_.channel) ++config_.channel->members;
}

CompletionContext::Counts CompletionContext::counts() const {
  const Lock lock(mutex_);
  return counts_;
}

void CompletionContext::close() {
  Lock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  lock.unlock();
  if (config_.channel) --config_.channel->members;
  let_thread_settle();
}

nic::CompletionQueue& CompletionContext::nic_queue() {
  std::call_once(nic_queue_made_, [&] {
    nic_queue_.emplace(machine_.nic(), nic::CqConfig{.sink = this});
    nic_ = &machine_.nic();
    machine_.scheduler.poll_when_idle(machine_.nic_poller);
  });
  return *nic_queue_;  // NOLINT(bugprone-unchecked-optional-access)
}

void CompletionContext::note_shared_receives(u32 qp, u32 srq) {
  const Lock lock(mutex_);
  srq_of_qp_[qp] = srq;
}

bool CompletionContext::push(const nic::Cqe& entry) {
  Lock lock(mutex_);
  if (closed_ || overflowed_) return closed_;
  if (counts_.produced - counts_.acked == config_.size) {
    // Stopping a queue flushes what is in it, however little room was left.
    if (entry.syndrome() == nic::Syndrome::flushed) return true;
    overflowed_ = true;
    machine_.environment.findings.raise(overrun(
        fmt::format("a completion context of {} elements is full, and is given another",
                    config_.size),
        "ack elements sooner, or make it as large as all that can be outstanding on its queues"));
    return false;
  }

  nic::Cqe& slot =
      reinterpret_cast<nic::Cqe*>(ring_.bytes())[counts_.produced & (config_.size - 1)];
  slot = entry;
  slot.opcode_and_owner |= (counts_.produced & config_.size) != 0 ? 1 : 0;
  if (const auto srq = srq_of_qp_.find(entry.qp()); srq != srq_of_qp_.end())
    store_big_endian(&slot.frame_checks, srq->second);  // Over what only a frame has.
  ++counts_.produced;
  if (armed_ && config_.thread) {
    fire(std::move(lock));
  } else {
    lock.unlock();
  }
  machine_.scheduler.poke();
  return true;
}

std::optional<u64> CompletionContext::read() {
  if (const std::optional<u64> element = next()) return element;
  nic::Nic* const feeder = nic_;
  return feeder != nullptr && feeder->poll() ? next() : std::nullopt;
}

std::optional<u64> CompletionContext::next() {
  const Lock lock(mutex_);
  if (counts_.read == counts_.produced) return std::nullopt;
  if (Log& log = machine_.environment.log; log.enabled(LogLevel::trace)) [[unlikely]] {
    const nic::Cqe& entry =
        reinterpret_cast<const nic::Cqe*>(ring_.bytes())[counts_.read & (config_.size - 1)];
    log.write(LogLevel::trace, "device poll: an element of type {:#x}, for entry {} of QP {:#x}",
              static_cast<u8>(entry.opcode()), u16{entry.wqe_counter}, entry.qp());
  }
  if (trace::is_on()) [[unlikely]] {
    nic::trace_read(
        reinterpret_cast<const nic::Cqe*>(ring_.bytes())[counts_.read & (config_.size - 1)]);
  }
  return ring_.address() + (counts_.read++ & (config_.size - 1)) * sizeof(nic::Cqe);
}

void CompletionContext::ack(u64 count) {
  const Lock lock(mutex_);
  if (count > counts_.read - counts_.acked) {
    throw DeviceError(overrun(fmt::format("an ack of {}, with {} read and not yet acked", count,
                                          counts_.read - counts_.acked),
                              "ack only the elements that were read since the last ack"));
  }
  counts_.acked += count;
}

void CompletionContext::arm() {
  Lock lock(mutex_);
  armed_ = true;
  if (config_.thread && !closed_ && counts_.produced != counts_.acked) fire(std::move(lock));
}

void CompletionContext::fire(Lock lock) {
  armed_ = false;
  lock.unlock();
  if (config_.channel) config_.channel->post(id_);
  config_.thread->notify(this);
}

void CompletionContext::look(Survey& survey) {
  Lock lock(mutex_);
  if (closed_) return;
  const auto [produced, read, acked] = counts_;
  const bool armed = armed_;
  const bool overflowed = overflowed_;
  const auto* const entries = reinterpret_cast<const nic::Cqe*>(ring_.bytes());
  const bool is_receive =
      config_.thread && read != produced && !entries[read & (config_.size - 1)].is_request();
  lock.unlock();
  if (config_.thread && !overflowed) {
    config_.thread->look_at_source(
        survey, {this, kind, produced, read, armed, is_receive, config_.made, config_.arm_call});
  }
  if (!survey.draws()) return;
  survey
      .show(Part::queues, fmt::format("{} of {}: {} produced, {} read, {} acked; {}", kind,
                                      config_.size, produced, read, acked,
                                      overflowed        ? "overflowed"
                                      : !config_.thread ? "wakes no thread"
                                      : armed           ? "armed"
                                                        : "not armed"))
      .add("created", config_.made);
}

Finding CompletionContext::overrun(std::string message, std::string advice) const {
  Finding finding{Rule::queue_overrun, std::move(message), {}, std::move(advice)};
  finding.add("counts", fmt::format("{} produced, {} read, {} acked", counts_.produced,
                                    counts_.read, counts_.acked));
  return finding.add("created", config_.made);
}

}  // namespace softdpa::dpa
