// How debug/ takes part in running device code.
#pragma once

#include <memory>
#include <optional>

#include "base/finding.h"
#include "engine/hart.h"

namespace softdpa::dpa {

class Activation;
class Process;

/// An activation's state, for as long as it cannot execute.
struct HeldThread {
  engine::Hart& hart;       ///< Its pc is 0 before its first slice.
  bool is_blocked = false;  ///< In the call at the pc.
  bool has_ended = false;   ///< With the last instruction of the slice that it is in.
  bool is_gone = false;     ///< It has given up its stack too.
};

/// Controls the threads of one process. Any call may block for as long as they are stopped.
class Debugger {
 public:
  enum class Leave {
    none,  ///< The slice ends, and it is for the debugger to submit the activation again.
    one_instruction,
    until_next_stop,  ///< Of the engine: a service, a fault or the end of the quantum.
  };

  /// These two enclose each use of the engine in a slice. conclude() may take back a `crash`, and
  /// the instruction is then tried again.
  virtual Leave admit(Activation& activation, engine::Hart& hart) = 0;
  virtual void conclude(Activation& activation, const HeldThread& thread,
                        std::optional<Finding>& crash) = 0;

  /// The process is about to end, by a fatal error if there is a `cause`.
  virtual void before_end(const Finding* cause) = 0;

 protected:
  ~Debugger() = default;
};

/// Hears of every process of a machine.
class Supervisor {
 public:
  virtual void started(const std::shared_ptr<Process>& process, std::string_view app) = 0;
  /// No new slice starts meanwhile, and `cause` is reported afterwards. `culprit` may be null.
  virtual void crashed(Process& process, const Activation* culprit, Finding& cause) = 0;

 protected:
  ~Supervisor() = default;
};

}  // namespace softdpa::dpa
