#include "dpa/activation_trace.h"

#include <algorithm>

#include "dpa/activation.h"

namespace softdpa::dpa {
namespace {

constexpr std::string_view wait_name = "waits for a sync event";

std::string_view name_of_ending(Ending ending) {
  switch (ending) {
    case Ending::returned:
      return "returns";
    case Ending::rescheduled:
      return "reschedules";
    case Ending::retriggered:
      return "retriggers";
    case Ending::finished:
      return "finishes";
    default:
      return "is cancelled";
  }
}

std::string_view name_of_stub(const isa::DeviceElf& elf, u64 pc) {
  const auto stub = std::ranges::find(elf.imports(), pc, &isa::Import::address);
  return stub != elf.imports().end() ? stub->name : "ecall";
}

}  // namespace

ActivationTrace::ActivationTrace(const Activation& activation) : activation_(activation) {}

trace::Strand& ActivationTrace::take_up() {
  if (strand_.is_started()) return strand_;
  Roster& roster = activation_.process().roster();
  const Job& job = activation_.job();
  if (track_.empty()) track_ = roster.take_track(job);
  strand_.start(track_, roster.id());
  strand_.stand_for(strand_.record(job.function->name, {.cause = cause_,
                                                        .values = {job.rank},
                                                        .kind = trace::Kind::activation,
                                                        .phase = trace::Phase::begin}));
  return strand_;
}

Reply ActivationTrace::serve(Service service, Activation& caller, const engine::Hart& hart) {
  strand_.enter({trace::Kind::device_call, name_of_stub(caller.process().program().elf(), hart.pc),
                 hart.x[isa::ra], hart.x[isa::a0]});
  Reply reply;
  try {
    reply = service(caller);
  } catch (...) {
    strand_.leave(true);
    throw;
  }
  strand_.leave(!reply.only_looked && !reply.yields && !reply.again, reply.value);
  if (reply.block) {
    waits_ = true;
    strand_.record(wait_name, {.values = {reply.block->condition.operand},
                               .kind = trace::Kind::wait,
                               .phase = trace::Phase::begin});
  }
  return reply;
}

void ActivationTrace::wake() {
  if (!waits_) return;
  end_wait();
  strand_.record("wakes", {.cause = trace::cause(), .kind = trace::Kind::wake});
}

void ActivationTrace::end_wait() {
  if (std::exchange(waits_, false))
    strand_.record(wait_name, {.kind = trace::Kind::wait, .phase = trace::Phase::end});
}

trace::EventId ActivationTrace::end(Ending ending, const engine::Hart& hart) {
  if (track_.empty()) return 0;
  end_wait();
  const trace::EventId last = strand_.record(name_of_ending(ending), {.kind = trace::Kind::ending});
  strand_.record(activation_.job().function->name, {.values = {hart.retired - retired_before},
                                                    .kind = trace::Kind::activation,
                                                    .phase = trace::Phase::end});
  activation_.process().roster().give_back_track(track_);
  return last;
}

void WatchedSlice::begin(const Activation& activation, const engine::Hart& hart,
                         std::unique_ptr<ActivationTrace>& trace, bool is_first) {
  const bool is_traced = trace::is_on();
  if (is_traced && !trace) trace = std::make_unique<ActivationTrace>(activation);
  if (is_traced && is_first) trace->retired_before = hart.retired;
  trace::Strand* const outer = trace::Strand::make_current(is_traced ? &trace->take_up() : nullptr);
  start_.emplace(Start{activation, hart, hart.retired, HostClock().now(), is_first, outer});
}

void WatchedSlice::end() {
  const Start& start = *start_;
  trace::Strand::make_current(start.outer);
  Roster& roster = start.activation.process().roster();
  if (!roster.is_counting()) return;
  roster.count(start.activation.job(), start.hart.retired - start.retired,
               HostClock().now() - start.time, start.is_first);
}

}  // namespace softdpa::dpa
