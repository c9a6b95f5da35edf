// How a tool, such as the profiler, watches device code. While a machine has any, all is
// interpreted.
#pragma once

#include <memory>
#include <vector>

#include "engine/hart.h"
#include "engine/observer.h"
#include "engine/spin_probe.h"

namespace softdpa::dpa {

class Process;
struct Job;

/// Watches one activation, from its creation to its end, which may come before any slice. One host
/// thread calls it at a time.
class ThreadObserver : public engine::Observer, Pinned {
 public:
  virtual ~ThreadObserver() = default;

  /// Instructions are executed only between these two. `hart` stays valid until the second.
  virtual void begin_slice(const engine::Hart& /*hart*/) {}
  /// `activity` is the scheduler's verdict, and nothing if the thread has ended or is to sleep.
  virtual void end_slice(std::optional<engine::Activity> /*activity*/) {}
  /// A library call, an access through a window or a fence for windows has been carried out at the
  /// hart's pc. Its run is told next.
  virtual void served() {}
};

/// Watches one DPA process. It outlives its thread observers, and the process's Program outlives
/// it.
class ProcessObserver : Pinned {
 public:
  virtual ~ProcessObserver() = default;
  /// Safe from any thread. `job` outlives the answer.
  virtual std::unique_ptr<ThreadObserver> observe(const Job& job) = 0;
};

class Instrument : Pinned {
 public:
  virtual ~Instrument() = default;
  /// Safe from any thread. The process is being made, and has its program and its memory.
  virtual std::unique_ptr<ProcessObserver> observe(const Process& process,
                                                   std::string_view app_name) = 0;
};

using Instruments = std::vector<std::unique_ptr<Instrument>>;

/// One observer that stands for those of all the instruments, or null if there are none.
std::unique_ptr<ProcessObserver> observe_with(const Instruments& instruments,
                                              const Process& process, std::string_view app_name);

}  // namespace softdpa::dpa
