#include "profile/thread_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace softdpa::profile {
namespace {

/// How far back a thread's appetite reaches, and how long it goes without looking at the others.
constexpr u64 memory_ticks = 20'000 * ticks_per_cycle;

double fourth_power(double value) {
  return value * value * value * value;
}

}  // namespace

RunCosts::RunCosts(const engine::Code& code) : onward_(code.slots() + 2) {
  for (size_t slot = code.slots(); slot-- > 0;) {
    const isa::Instruction& instruction = code.at(engine::Code::pc_of(slot));
    const Cost cost = cost_of(instruction.opcode, instruction.info().kind);
    const Sum& rest = onward_[slot + instruction.length / 2];
    onward_[slot] = {rest.alone + cost.alone, rest.busy + cost.busy};
  }
}

const Crowd::Company& ThreadClock::begin_slice() {
  if (std::exchange(waits_, false)) time_ = crowd_.catch_up(seat_);
  if (lately_alone_ == 0) company_ = crowd_.look(seat_, std::nullopt, time_, memory_ticks);
  return company_;
}

u64 ThreadClock::cycles() {
  settle();
  return time_ / ticks_per_cycle;
}

ThreadClock::SliceTime ThreadClock::end_slice(bool waits, bool sleeps) {
  settle();
  waits_ = waits;
  crowd_.pause(seat_, time_, sleeps);
  return std::exchange(slice_, {slice_.running, {}});
}

void ThreadClock::settle() {
  if (runs_.alone == 0) return;
  u64 ticks = runs_.alone;
  Each<Unit, u64> uses{};
  uses[Unit::core] = std::exchange(runs_, {}).busy;
  for (size_t event = 0; event < events_.size(); ++event) {
    const u64 count = std::exchange(events_[event], 0);
    ticks += count * event_costs[event].alone;
    uses[event_costs[event].unit] += count * event_costs[event].busy;
  }
  keep_company(ticks, uses);

  const auto alone = static_cast<double>(ticks);
  Each<Unit, double> terms{};
  double sum = 0;
  for (size_t unit = 0; unit < terms.size(); ++unit) {
    const auto busy = static_cast<double>(uses[unit]);
    sum += terms[unit] = fourth_power(company_.users[unit] * busy) - fourth_power(busy);
  }
  u64 queued = 0;
  if (sum > 0) {
    queued = std::llround(std::max(std::sqrt(std::sqrt(fourth_power(alone) + sum)) - alone, 0.0));
    for (size_t unit = 0; unit < terms.size(); ++unit)
      slice_.queued[unit] += static_cast<double>(queued) * terms[unit] / sum;
  }
  stretch_ = 1 + static_cast<double>(queued) / alone;
  time_ += ticks + queued;
  slice_.running += ticks + queued;
}

void ThreadClock::keep_company(u64 ticks, const Each<Unit, u64>& busy) {
  const auto alone = static_cast<double>(ticks);
  since_look_ += ticks;
  bool is_due = static_cast<double>(since_look_) >= std::min<double>(lately_alone_, memory_ticks);

  const double kept = memory_ticks / (memory_ticks + alone);
  lately_alone_ = kept * lately_alone_ + alone;
  Crowd::Appetite appetite{};
  for (size_t unit = 0; unit < appetite.size(); ++unit) {
    is_due |= busy[unit] != 0 && lately_busy_[unit] == 0;
    lately_busy_[unit] = kept * lately_busy_[unit] + static_cast<double>(busy[unit]);
    if (lately_busy_[unit] < 1) lately_busy_[unit] = 0;
    appetite[unit] = lately_busy_[unit] / lately_alone_;
  }
  if (!is_due) return;
  since_look_ = 0;
  company_ = crowd_.look(seat_, appetite, time_, static_cast<u64>(alone * stretch_));
}

}  // namespace softdpa::profile
