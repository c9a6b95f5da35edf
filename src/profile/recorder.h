#pragma once

#include "engine/call_stack.h"
#include "profile/sheets.h"
#include "profile/thread_clock.h"

namespace softdpa::profile {

/// Counts what one activation does, by instruction and by the chain of calls that led there.
class Recorder : Pinned {
 public:
  Recorder(Sheets& sheets, const engine::Code& code, const engine::FunctionMap& functions,
           u64 function, u32 ranks)
      : sheets_(sheets), code_(code), functions_(functions), function_(function), ranks_(ranks) {}

  void begin_slice(const engine::Hart& hart);
  void end_slice(const ThreadClock::SliceTime& time, bool only_spun);

  /// Counts a run that keeps to its function. False, with nothing done, for any other.
  bool ran_within(const engine::Run& run) {
    if (run.exit > engine::Exit::jump || !is_inside(run) || run.next - address_ >= bytes_)
      return false;
    count(run.start, run.end);
    return true;
  }
  void ran(const engine::Run& run);
  /// Of instructions of the innermost function.
  void count(u64 start, u64 end, i64 times = 1) {
    cells_[(end - address_) / 2].change -= times;
    cells_[(start - address_) / 2].change += times;
  }
  void note_stack(u64 sp);
  void note(u64 pc, Event event);

  // For the CallStack.

  void entered(u32 function, u64 return_address);
  void left();

 private:
  struct Step {
    u32 function;
    u64 return_address;
    sheet::Context* context;
  };

  static sheet::Cell& cell_of(sheet::Context& context, u64 pc);

  bool is_inside(const engine::Run& run) const {
    return run.start - address_ < bytes_ && run.end - address_ <= bytes_;
  }
  [[gnu::noinline]] void ran_across_functions(const engine::Run& run);
  [[gnu::noinline]] void take_sheet();
  /// Changes sheets if this one is full.
  void make_room();
  [[gnu::noinline]] void note_first(u64 pc, Event event);
  [[gnu::noinline]] void change_sheets();
  /// Finds or adds the step's call, and gives the step its context.
  sheet::Call& resolve(size_t depth);
  [[gnu::noinline]] sheet::Call& add_call(sheet::Offset& calls, Step& step);
  sheet::Context* add_context(const isa::AddressRange& function);
  void count_in_innermost();

  Sheets& sheets_;
  const engine::Code& code_;
  const engine::FunctionMap& functions_;
  const u64 function_;
  const u32 ranks_;
  engine::CallStack stack_{functions_};
  std::vector<Step> path_;
  bool has_started_ = false;

  // During a slice.
  const engine::Hart* hart_ = nullptr;
  u64 retired_before_ = 0;
  std::unique_ptr<Sheet> sheet_;
  sheet::Entry* entry_ = nullptr;
  u64 address_ = 0;  ///< These three are of the innermost context.
  u64 bytes_ = 0;
  sheet::Cell* cells_ = nullptr;
};

}  // namespace softdpa::profile
