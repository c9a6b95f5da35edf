// dpa-ps and dpa-statistics. The columns are NVIDIA's, so that scripts can read them.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "programs.h"

namespace softdpa::watch {
namespace {

using namespace std::chrono_literals;
using Counting = trace::Errand::Counting;

/// How often a collection looks for programs that have started, and notes the counts of those that
/// may end.
constexpr Nanoseconds collection_period = 100ms;

Census ask_about(Programs& programs, const Options& options, Counting counting, bool resets) {
  Census census = programs.ask({options.process, counting, resets});
  if (options.process != 0 && census.empty() && programs.status() == 0)
    fail(Status::not_found, "there is no DPA process {:x}; dpa-ps lists them", options.process);
  return census;
}

void print_process_heading() {
  fmt::print("{:<12} Process Name\n", "ProcessID");
}

void print_process(const trace::ProcessCensus& process) {
  fmt::print("{:<12x} {}\n", process.id, printable(process.name));
}

void print_statistics(const Census& census, const Options& options) {
  if (options.json) return fmt::print("{}", trace::to_json(census));
  if (!options.hides_header) {
    print_process_heading();
    fmt::print("  {:<10} {:>15} {:>15} {:>15} {:>11}  Thread Name\n", "ThreadID", "Cycles",
               "Instruction", "Time", "Executions");
  }
  for (const trace::ProcessCensus& process : census) {
    print_process(process);
    for (const trace::ThreadCensus& thread : process.threads) {
      fmt::print("  {0:<10x} {1:>15} {1:>15} {2:>15} {3:>11}  {4}\n", thread.id,
                 thread.instructions, thread.host_nanoseconds, thread.executions,
                 printable(thread.name));
    }
  }
  if (!options.hides_header)
    fmt::print(
        "Not a card's: Cycles is one for each instruction, and Time is the host's, in ns.\n");
}

}  // namespace

int list_processes(const Options& options) {
  Programs programs(options);
  Census census = ask_about(programs, options, Counting::as_it_is, false);
  for (trace::ProcessCensus& process : census) {
    std::erase_if(process.threads, [](const trace::ThreadCensus& thread) {
      return !thread.exists && thread.running == 0;
    });
  }
  if (options.json) {
    fmt::print("{}", trace::to_json(census, false));
    return programs.status();
  }
  if (!options.hides_header) print_process_heading();
  if (!options.hides_header && options.threads) fmt::print("  {:<10} Thread Name\n", "ThreadID");
  for (const trace::ProcessCensus& process : census) {
    print_process(process);
    if (!options.threads) continue;
    for (const trace::ThreadCensus& thread : process.threads)
      fmt::print("  {:<10x} {}\n", thread.id, printable(thread.name));
  }
  return programs.status();
}

int show_statistics(const Options& options) {
  Programs programs(options);
  print_statistics(ask_about(programs, options, Counting::as_it_is, false), options);
  return programs.status();
}

int collect_statistics(const Options& options) {
  Programs programs(options);
  if (options.enables || options.disables) {
    const Counting counting = options.enables ? Counting::on : Counting::off;
    if (ask_about(programs, options, counting, options.resets).empty() && options.enables)
      fail(Status::not_found, "no DPA process is running; start the program first");
    return programs.status();
  }
  const Interruption interruption;
  std::map<u32, trace::ProcessCensus> latest;
  const auto note = [&](Census census) {
    for (trace::ProcessCensus& process : census) latest[process.id] = std::move(process);
  };
  note(ask_about(programs, options, Counting::on, options.resets));
  const HostClock clock;
  const Nanoseconds start = clock.now();
  const Nanoseconds end =
      options.milliseconds ? start + 1ms * *options.milliseconds : Nanoseconds::max();
  if (!options.milliseconds) fmt::print(stderr, "dpa-statistics: collecting until Ctrl-C\n");
  while (!interruption.wait(std::clamp<Nanoseconds>(end - clock.now(), {}, collection_period)) &&
         clock.now() < end) {
    note(programs.ask({options.process, Counting::on}));
  }
  note(programs.ask({options.process, Counting::off}));
  const Nanoseconds time = clock.now() - start;

  Census census;
  for (auto& [id, process] : latest) census.push_back(std::move(process));
  print_statistics(census, options);
  if (!options.json && !options.hides_header) fmt::print("Collected for {} ms.\n", time / 1ms);
  return programs.status();
}

}  // namespace softdpa::watch
