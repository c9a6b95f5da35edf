#pragma once

#include <memory>

#include "base/environment.h"
#include "engine/interpreter.h"
#include "engine/translation.h"

namespace softdpa::engine {

/// Runs the threads of one program, on any number of host threads at once.
class Engine {
 public:
  /// `elf` must outlive this. Fails if the `engine` setting demands a translation that cannot be
  /// had.
  Engine(const isa::DeviceElf& elf, const Environment& environment);

  const Code& code() const { return code_; }

  /// Executes about `budget` instructions, and at least one unless the thread stops.
  Stop run(Hart& hart, const Memory& memory, i64 budget) const;
  /// Executes exactly one.
  Stop step(Hart& hart, const Memory& memory) const { return interpreter_.run(hart, memory, 1); }

 private:
  Code code_;
  Interpreter interpreter_;
  std::unique_ptr<Translation> translation_;
};

}  // namespace softdpa::engine
