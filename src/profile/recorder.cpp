#include "profile/recorder.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace softdpa::profile {

using sheet::Call;
using sheet::Cell;
using sheet::Context;
using sheet::Offset;

void Recorder::begin_slice(const engine::Hart& hart) {
  hart_ = &hart;
  retired_before_ = hart.retired;
  take_sheet();
  if (std::exchange(has_started_, true)) return;
  ++entry_->activations;
  stack_.start(hart.pc, hart.x[isa::sp], *this);
}

void Recorder::end_slice(const ThreadClock::SliceTime& time, bool only_spun) {
  entry_->longest = std::max(entry_->longest, time.running);
  if (only_spun) entry_->waiting += hart_->retired - retired_before_;
  for (size_t unit = 0; unit < time.queued.size(); ++unit)
    entry_->queued[unit] += time.queued[unit];
  sheets_.give_back(std::move(sheet_));
}

void Recorder::ran(const engine::Run& run) {
  if (!is_inside(run)) [[unlikely]]
    return ran_across_functions(run);
  count(run.start, run.end);
  stack_.follow(run, hart_->x[isa::sp], *this);
}

void Recorder::note_stack(u64 sp) {
  if (path_.empty() || sp - hart_->stack_low > isa::stack_bytes) return;
  u32& deepest = path_.back().context->deepest;
  deepest = std::max<u32>(deepest, hart_->stack_low + isa::stack_bytes - sp);
}

void Recorder::note(u64 pc, Event event) {
  const Offset events = pc - address_ < bytes_ ? cells_[(pc - address_) / 2].events : 0;
  if (events == 0) [[unlikely]]
    return note_first(pc, event);
  ++sheet_->at<sheet::Events>(events)[event];
}

void Recorder::note_first(u64 pc, Event event) {
  if (path_.empty()) return;
  make_room();
  Offset& events = cell_of(*path_.back().context, pc).events;
  if (events == 0) events = sheet_->add(sizeof(sheet::Events));
  ++sheet_->at<sheet::Events>(events)[event];
}

void Recorder::entered(u32 function, u64 return_address) {
  make_room();
  path_.push_back({function, return_address, nullptr});
  ++resolve(path_.size() - 1).count;
  count_in_innermost();
  note_stack(hart_->x[isa::sp]);
}

void Recorder::left() {
  path_.pop_back();
  count_in_innermost();
}

/// What lies outside the function goes to its start.
Cell& Recorder::cell_of(Context& context, u64 pc) {
  const u64 slot = (pc - context.address) / 2;
  return reinterpret_cast<Cell*>(&context + 1)[slot < context.slots ? slot : 0];
}

/// Assembly may run from one function into the next, and a debugger may move the pc.
void Recorder::ran_across_functions(const engine::Run& run) {
  for (u64 pc = run.start; pc < run.end; pc += code_.at(pc).length) {
    stack_.follow({pc, pc, pc, engine::Exit::none}, hart_->x[isa::sp], *this);
    count(pc, pc + code_.at(pc).length);
  }
  stack_.follow(run, hart_->x[isa::sp], *this);
}

void Recorder::take_sheet() {
  sheet_ = sheets_.take();
  entry_ = &sheet_->entry(function_, ranks_);
  for (size_t depth = 0; depth < path_.size(); ++depth) resolve(depth);
  count_in_innermost();
}

void Recorder::make_room() {
  if (!sheet_->has_room()) [[unlikely]]
    change_sheets();
}

void Recorder::change_sheets() {
  sheets_.give_back(std::move(sheet_));
  take_sheet();
}

Call& Recorder::resolve(size_t depth) {
  Step& step = path_[depth];
  Context* const caller = depth == 0 ? nullptr : path_[depth - 1].context;
  Offset& calls =
      caller == nullptr ? entry_->calls : cell_of(*caller, step.return_address - 2).calls;
  const isa::AddressRange& function = functions_.range(step.function);
  for (Offset offset = calls; offset != 0;) {
    Call& call = sheet_->at<Call>(offset);
    step.context = &sheet_->at<Context>(call.callee);
    if (step.context->address == function.address) return call;
    offset = call.next;
  }
  return add_call(calls, step);
}

Call& Recorder::add_call(Offset& calls, Step& step) {
  const Step& outermost = *std::ranges::find(path_, step.function, &Step::function);
  const bool is_recursive = &outermost != &step;
  step.context = is_recursive ? outermost.context : add_context(functions_.range(step.function));
  const Offset added = sheet_->add(sizeof(Call));
  sheet_->at<Call>(added) = {calls, sheet_->offset_of(step.context), 0, is_recursive ? 1U : 0U};
  std::atomic_signal_fence(std::memory_order_release);
  calls = added;
  return sheet_->at<Call>(added);
}

Context* Recorder::add_context(const isa::AddressRange& function) {
  const auto slots = static_cast<u32>(function.size / 2);
  const Offset added = sheet_->add(sizeof(Context) + (slots + u64{2}) * sizeof(Cell));
  return &(sheet_->at<Context>(added) = {function.address, slots, 0});
}

void Recorder::count_in_innermost() {
  bytes_ = 0;
  if (path_.empty()) return;
  Context& context = *path_.back().context;
  address_ = context.address;
  bytes_ = u64{2} * context.slots;
  cells_ = &cell_of(context, address_);
}

}  // namespace softdpa::profile
