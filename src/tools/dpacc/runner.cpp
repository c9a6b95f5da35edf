#include "runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "base/status.h"
#include "base/text.h"
#include "base/thread.h"

namespace softdpa::dpacc {
namespace {

volatile std::sig_atomic_t received_signal = 0;  // A handler can reach nothing but a global.

void throw_if_interrupted() {
  if (received_signal != 0) throw Interrupted(received_signal);
}

void print_command(std::FILE* stream, Words command) {
  std::ranges::transform(command, command.begin(), shell_quoted);
  fmt::print(stream, "{}\n", join(command, " "));
}

}  // namespace

void Interrupted::end_process() const {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Runner::Runner(bool dry_run, bool verbose) : dry_run_(dry_run), verbose_(verbose) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto previous = std::signal(signal, [](int number) { received_signal = number; });
    if (previous == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

std::vector<Outcome> Runner::run_all(const std::vector<Words>& commands) const {
  if (dry_run_) {
    for (const Words& command : commands) print_command(stdout, command);
    return std::vector<Outcome>(commands.size());
  }
  std::vector<Outcome> outcomes;
  std::deque<Subprocess> running;
  const auto finish_oldest = [&] {
    outcomes.push_back(running.front().wait());
    running.pop_front();
    throw_if_interrupted();
  };
  // One more than the CPUs, since a long command at the front holds up the queue.
  const size_t limit = usable_cpus() + 1;
  for (const Words& command : commands) {
    if (running.size() == limit) finish_oldest();
    if (verbose_) print_command(stderr, command);
    running.emplace_back(Command{command});
  }
  while (!running.empty()) finish_oldest();
  return outcomes;
}

void Runner::check(const std::vector<Outcome>& outcomes, std::string_view failure) {
  for (const Outcome& outcome : outcomes) {
    fmt::print("{}", outcome.out);
    show(outcome.err);
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.status > 128) {
      fail(Status::operating_system, "a tool was ended by signal {}", outcome.status - 128);
    }
    if (outcome.status != 0) fail(Status::invalid_value, "{}", failure);
  }
}

std::string Runner::read(const std::filesystem::path& path) const {
  return dry_run_ ? std::string() : read_file(path);
}

void Runner::show(const std::string& text) {
  if (shown_.insert(text).second) fmt::print(stderr, "{}", text);
}

void Runner::diagnose(const SourceFrame& place, std::string_view severity,
                      std::string_view message) {
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored).string() + "/";
  const std::string file = place.file.substr(place.file.starts_with(here) ? here.size() : 0);
  const std::string where = file.empty() ? "dpacc" : fmt::format("{}:{}", file, place.line);
  show(fmt::format("{}: {}: {}\n", where, severity, message));
}

}  // namespace softdpa::dpacc
