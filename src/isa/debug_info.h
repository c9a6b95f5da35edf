// From addresses to source lines and call stacks, for device code and for the host's.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/finding.h"
#include "base/types.h"
#include "isa/elf.h"

namespace softdpa::isa {

/// A frame that exists on the stack, as opposed to that of an inlined call.
struct StackFrame {
  /// In the innermost frame, the next instruction. In the others, the last byte of the call, so
  /// that either can be given to DebugInfo::source_frames.
  u64 pc = 0;
  u64 sp = 0;
  u64 cfa = 0;  ///< What sp was when the function was entered.

  u64 size() const { return cfa - sp; }
};

/// Reads 8 bytes of guest memory, or gives nothing.
using ReadWord = std::function<std::optional<u64>(u64 address)>;

/// Costs nothing until it is first asked. Safe from any thread. Damaged or missing debug
/// information gives shorter answers, never a failure.
class DebugInfo : Pinned {
 public:
  /// `elf` must outlive this.
  explicit DebugInfo(const DeviceElf& elf);
  ~DebugInfo();

  /// The function at `pc` and those it was inlined into, innermost first; never empty. Without
  /// line information there is one frame, named after the symbol or else the address.
  std::vector<SourceFrame> source_frames(u64 pc) const;

  /// The stack of a thread that is about to execute `pc`, innermost first; never empty. It ends
  /// where a return address is outside the program's code. If `pc` itself is, as after a wild
  /// call, the walk goes on from ra.
  std::vector<StackFrame> unwind(u64 pc, const std::array<u64, 32>& registers, const ReadWord& read,
                                 size_t max_frames = 1024) const;

 private:
  struct State;
  const DeviceElf& elf_;
  std::unique_ptr<State> state_;
};

/// The call in this process that returns to `return_address`. Without line information the
/// function is a symbol or "module+0x1234". Reads only local files. Safe from any thread.
SourceFrame host_frame(const void* return_address);

}  // namespace softdpa::isa
