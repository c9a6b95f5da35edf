#pragma once

#include <array>

#include "dpa/library_block.h"

namespace softdpa::dpa {

/// What a Flex IO thread keeps from one activation to the next: an event handler, a worker of a
/// command queue, or the thread that serves a process's RPCs. Only its activation touches it.
class ThreadContext : Pinned {
 public:
  struct WindowChoice {
    std::optional<u32> window;
    u32 key = 0;
  };

  /// Its doorbells start out going to `function`.
  ThreadContext(const std::shared_ptr<Process>& process, const card::Function& function,
                std::string_view name, bool continuable = false);
  ~ThreadContext();

  u32 id() const { return id_; }
  const std::string& name() const { return name_; }
  /// What device code has as its `dtctx`. The thread's name lies there.
  u64 address() const { return block_.address(); }

  /// Has the activation that is about to end go on in the next. False unless it is continuable.
  bool yield() { return yielding_ = continuable_; }
  /// At an activation's end. True if it has yielded, and the stack is now kept here.
  bool suspend(const engine::Hart& hart, u64 stack);
  /// At an activation's start. True if it goes on from a yield.
  bool resume(engine::Hart& hart, u64& stack);

  std::array<WindowChoice, 2> windows;
  const card::Function* rung_function;
  bool has_failed = false;  ///< Flex IO's errno.

 private:
  Process& process_;
  const u32 id_;
  const std::string name_;
  const bool continuable_;
  LibraryBlock block_;
  bool yielding_ = false;
  engine::Hart suspended_;
  u64 suspended_stack_ = 0;
};

}  // namespace softdpa::dpa
