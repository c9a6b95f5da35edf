#include "debug/wreck.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "base/status.h"
#include "base/text.h"
#include "debug/threads.h"
#include "dpa/diagnosis.h"
#include "dpa/flex/state.h"

namespace softdpa::debug {
namespace {

namespace fs = std::filesystem;

/// A slice can be held up for long only by a full pipe or a stopped peer.
constexpr std::chrono::seconds patience_with_slices{20};
/// Of one host process, which may start a new context after each fatal error.
constexpr int most_crashes_kept = 10;

fs::path base_of_files(const dpa::Process& process) {
  const std::string& chosen = process.machine().environment.settings.crash_base;
  if (!chosen.empty()) return chosen;
  const std::string& log = process.output().log.path();
  std::error_code no_log;
  if (fs::is_regular_file(fs::symlink_status(log, no_log))) return log;
  return fs::temp_directory_path() / process.words().crash_files;
}

/// Anybody can put a link in the temporary folder, so the file must be new. Nothing if it is not.
Fd create_new(const std::string& name) {
  const int fd = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return fd < 0 && errno == EEXIST ? Fd() : Fd::checked(fd, "cannot write " + name);
}

}  // namespace

Wreck::Wreck(dpa::Process& process, const dpa::Activation* culprit, Finding cause,
             check::Reporter& reporter)
    : cause_(std::move(cause)) {
  const Nanoseconds limit = HostClock().now() + patience_with_slices;
  std::vector<DeviceThread> threads =
      list_threads(process, [&](dpa::Activation& activation, const UseThread& use) {
        while (!activation.try_hold(use) && HostClock().now() < limit)
          std::this_thread::sleep_for(std::chrono::microseconds(20));
      });
  const auto first = std::ranges::find_if(
      threads, [&](const DeviceThread& thread) { return thread.activation.get() == culprit; });
  if (first != threads.end()) std::rotate(threads.begin(), first, first + 1);
  for (DeviceThread& thread : threads) {
    thread.id = threads_.size() + 1;
    threads_.push_back(thread);
  }
  reporter.locate(cause_.details);
}

std::string crash_heading(u8 status) {
  return fmt::format("softdpa crash data, version 1\nstatus: {:#x}\n", status);
}

std::string Wreck::text(const dpa::Process& process) const {
  const bool strict = process.machine().environment.settings.strict;
  std::string text = crash_heading(process.flex().fate.code_of(cause_.rule)) +
                     check::to_text({level_of(cause_.rule, strict), cause_}, false);
  for (const gdb::Thread& thread : threads_) {
    text += fmt::format("thread {}: {}, {}\n", thread.id, printable(thread.name), thread.state);
    if (thread.registers[isa::sp] == 0) continue;
    engine::Hart hart{.pc = thread.registers[gdb::pc_register]};
    std::copy_n(thread.registers.begin(), hart.x.size(), hart.x.begin());
    Finding trace{Rule::device_error};
    dpa::add_backtrace(trace, process, hart);
    text += check::body_of(trace, false);
  }
  return text;
}

void Wreck::write_core(const dpa::Process& process, const Fd& file, std::string_view name) const {
  debug::write_core(file, name, process.memory(),
                    choose_contents(process, process.machine().environment.settings.core_limit),
                    threads_, signal_of(cause_.rule));
}

void Wreck::leave_files(const dpa::Process& process, Finding& report) const {
  try {
    const std::string first =
        fmt::format("{}.{}", absolute(base_of_files(process)).string(), getpid());
    for (int number = 1; number <= most_crashes_kept; ++number) {
      const std::string stem = number == 1 ? first : fmt::format("{}.{}", first, number);
      if (exists(fs::symlink_status(stem + ".crash"))) continue;
      const Fd core = create_new(stem + ".core");
      const Fd crash = core ? create_new(stem + ".crash") : Fd();
      if (!crash) continue;
      write_all(crash.get(), stem + ".crash", text(process));
      report.add("crash file", stem + ".crash");
      write_core(process, core, stem + ".core");
      const u64 limit = process.machine().environment.settings.core_limit;
      const u64 missing = choose_contents(process, limit).bytes_left_out;
      report.add("core file",
                 stem + ".core" +
                     (missing == 0 ? "" : fmt::format(", less {} bytes over core_limit", missing)));
      return;
    }
    report.add("core file", fmt::format("none, as all {} names that start with {} are taken",
                                        most_crashes_kept, first));
  } catch (const std::exception& error) {
    report.add("core file", error.what());
  }
}

}  // namespace softdpa::debug
