#pragma once

#include "check/reporter.h"
#include "debug/core_file.h"

namespace softdpa::debug {

/// The threads of a DPA process at its fatal error. Its memory is read when a file is written.
class Wreck {
 public:
  /// No slice may start meanwhile. `culprit` may be null.
  Wreck(dpa::Process& process, const dpa::Activation* culprit, Finding cause,
        check::Reporter& reporter);

  /// The status, the report and each thread's backtrace.
  std::string text(const dpa::Process& process) const;
  void write_core(const dpa::Process& process, const Fd& file, std::string_view name) const;

  /// Writes BASE.PID.crash and BASE.PID.core, and adds their names, or what went wrong, to
  /// `report`.
  void leave_files(const dpa::Process& process, Finding& report) const;

 private:
  Finding cause_;
  std::vector<gdb::Thread> threads_;
};

/// How a crash text starts.
std::string crash_heading(u8 status);

}  // namespace softdpa::debug
