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
  /// had. A seeded run is always interpreted, and so is a program that is `observed`.
  Engine(const isa::DeviceElf& elf, const Environment& environment,
         const Publishers& publishers = {}, bool observed = false);

  const Code& code() const { return code_; }

  /// Executes at least one instruction, unless the thread stops, and goes on until `budget` is
  /// spent. An instruction costs 1, or more if it needs a change of engine or a service.
  /// Stop::service can come even if `services` is given.
  Stop run(Hart& hart, const Memory& memory, i64& budget, Services* services = nullptr) const;
  /// Executes exactly one.
  Stop step(Hart& hart, const Memory& memory) const { return interpreter_.run(hart, memory, 1); }

 private:
  Code code_;
  Interpreter interpreter_;
  std::unique_ptr<Translation> translation_;
};

}  // namespace softdpa::engine
