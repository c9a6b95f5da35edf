#pragma once

#include <memory>

#include "engine/code.h"
#include "engine/hart.h"

namespace softdpa::engine {

/// The whole program as host code. It is only an accelerator: it never reports anything, and
/// returns before any instruction that it cannot prove harmless.
class Translation {
 public:
  virtual ~Translation() = default;

  /// Runs from the hart's pc, if it can be entered there, and counts what it executed in the hart.
  /// It can overrun the budget, up to the next backward jump. False if `services` ended the run.
  virtual bool run(Hart& hart, const Memory& memory, i64& budget, Services* services) const = 0;
};

/// Fails with not_supported if there is no translator for this CPU, or code cannot be made
/// executable.
std::unique_ptr<Translation> translate(const isa::DeviceElf& elf, const Code& code);

}  // namespace softdpa::engine
