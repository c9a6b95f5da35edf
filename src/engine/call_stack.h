// Follows a thread from function to function, by its runs (observer.h).
#pragma once

#include <vector>

#include "engine/code.h"
#include "engine/hart.h"
#include "engine/observer.h"

namespace softdpa::engine {

/// Divides the code into functions, by the symbols. A stretch between two counts as one too.
class FunctionMap {
 public:
  FunctionMap(const isa::DeviceElf& elf, const Code& code);

  size_t size() const { return functions_.size(); }
  const isa::AddressRange& range(u32 function) const { return functions_[function]; }
  /// `pc` is within the code.
  u32 at(u64 pc) const { return by_slot_[Code::slot_of(pc)]; }
  bool covers(u64 pc) const { return Code::slot_of(pc) < by_slot_.size(); }

 private:
  std::vector<isa::AddressRange> functions_;
  std::vector<u32> by_slot_;
};

/// A tail call takes the place of its caller, as it does on the real stack. A listener has
///
///   void entered(u32 function, u64 return_address);  // exit_address for the outermost
///   void left();                                     // the innermost that was entered
class CallStack {
 public:
  explicit CallStack(const FunctionMap& functions) : functions_(functions) {}

  size_t depth() const { return frames_.size(); }

  /// Before the first run.
  template <class Listener>
  void start(u64 pc, u64 sp, Listener& listener) {
    if (functions_.covers(pc)) push(pc, exit_address, sp, listener);
  }

  /// After each run. `sp` is the thread's.
  template <class Listener>
  void follow(const Run& run, u64 sp, Listener& listener) {
    if (!functions_.covers(run.next)) return finish(listener);
    if (run.exit == Exit::call && frames_.size() < deepest)
      return push(run.next, run.end, sp, listener);
    if (run.exit == Exit::ret && frames_.size() > 1 && frames_.back().return_address == run.next)
      pop(listener);
    if (frames_.empty()) return push(run.next, exit_address, sp, listener);
    if (!functions_.range(frames_.back().function).contains(run.next)) go_astray(run, sp, listener);
  }

  /// Leaves all that is still open, as when the thread ends inside a library call.
  template <class Listener>
  void finish(Listener& listener) {
    while (!frames_.empty()) pop(listener);
  }

 private:
  /// No stack has room for more, so these would be calls that never return.
  static constexpr size_t deepest = isa::stack_bytes / 8;

  struct Frame {
    u32 function;
    u64 return_address;
    u64 sp;  ///< On entry.
  };

  template <class Listener>
  void push(u64 pc, u64 return_address, u64 sp, Listener& listener) {
    frames_.push_back({functions_.at(pc), return_address, sp});
    listener.entered(frames_.back().function, return_address);
  }

  template <class Listener>
  void pop(Listener& listener) {
    frames_.pop_back();
    listener.left();
  }

  /// A tail call, or a longjmp, which gives up the frames that lie below sp.
  template <class Listener>
  void go_astray(const Run& run, u64 sp, Listener& listener) {
    while (frames_.size() > 1 &&
           (frames_.back().sp < sp || (run.exit == Exit::ret && frames_.back().sp == sp)))
      pop(listener);
    const Frame top = frames_.back();
    if (functions_.range(top.function).contains(run.next)) return;
    pop(listener);
    push(run.next, top.return_address, top.sp, listener);
  }

  const FunctionMap& functions_;
  std::vector<Frame> frames_;
};

}  // namespace softdpa::engine
