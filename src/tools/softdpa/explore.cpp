#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "base/status.h"
#include "base/thread.h"
#include "card/home.h"
#include "check/reporter.h"
#include "collection.h"
#include "commands.h"
#include "environment.h"
#include "ether/cable.h"
#include "exploration.h"

namespace softdpa::tool {
namespace {

/// An ordering bug is often a hang, so every run has a limit.
constexpr int default_trial_seconds = 60;

volatile std::sig_atomic_t interruption = 0;

/// Without SA_RESTART, so that the wait for a run is cut short.
void note_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { interruption = signal; };
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
}

/// Nothing if we were interrupted.
std::optional<Verdict> finish_next(std::list<Trial>& running) {
  siginfo_t ended{};
  while (interruption == 0) {
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) != 0) {
      if (errno != EINTR) fail_errno("cannot wait for a run");
      continue;
    }
    const auto trial = std::ranges::find(running, ended.si_pid, &Trial::pid);
    if (trial == running.end()) {  // A child of whoever we were before exec.
      waitpid(ended.si_pid, nullptr, 0);
      continue;
    }
    Verdict verdict = trial->finish();
    running.erase(trial);
    if (interruption == 0) return verdict;
  }
  return std::nullopt;
}

/// They get a second to pass the signal on, and are then killed.
void end_runs(std::list<Trial>& running) {
  using namespace std::chrono_literals;
  for (const Trial& trial : running) kill(trial.pid(), SIGTERM);
  const auto has_ended = [](const Trial& trial) {
    siginfo_t ended{};
    return waitid(P_PID, trial.pid(), &ended, WEXITED | WNOWAIT | WNOHANG) != 0 ||
           ended.si_pid != 0;
  };
  for (int look = 0; look < 100 && !std::ranges::all_of(running, has_ended); ++look)
    std::this_thread::sleep_for(10ms);
  running.clear();
}

}  // namespace

int explore_command(const Options& options) {
  Settings settings = prepare_environment(options);
  check::Suppressions::read(settings.suppressions);
  ether::check_cables(settings);
  if (settings.timeout == 0) {
    settings.timeout = default_trial_seconds;
    setenv("SOFTDPA_TIMEOUT", std::to_string(default_trial_seconds).c_str(), 1);
  }
  setenv("SOFTDPA_CRASH_FILES", "off", 0);  // Replaying a seed gives them.
  const u64 first = std::max<u64>(settings.seed, 1);
  Settings().set("seed", std::to_string(first + options.runs - 1));
  if (options.names("sarif") && !settings.sarif.empty()) write_file(settings.sarif, "");
  if (options.names("pcap") && !settings.pcap.empty()) write_file(settings.pcap, "");
  const Collection collection(options, settings);
  Fd report;
  if (!settings.report.empty()) {  // One that is inherited is shared, so it is only added to.
    const int flags =
        O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | (options.names("report") ? O_TRUNC : 0);
    report =
        Fd::checked(open(settings.report.c_str(), flags, 0666), "cannot write " + settings.report);
  }
  const std::filesystem::path home = options.names("home") ? "" : card::Home(settings).path();
  const size_t jobs = options.jobs != 0 ? options.jobs : usable_cpus();
  const bool shows_progress = isatty(STDERR_FILENO) != 0;

  note_interruptions();
  Exploration exploration(options);
  std::list<Trial> running;
  std::optional<int> cannot_run;
  for (u64 started = 0; !cannot_run && (started < options.runs || !running.empty());) {
    for (; running.size() < jobs && started < options.runs; ++started)
      running.emplace_back(first + started, options.command, home);
    if (shows_progress) fmt::print(stderr, "\r{}", exploration.progress_bar());
    std::optional<Verdict> verdict = finish_next(running);
    if (!verdict) break;
    if (report) write_all(report.get(), settings.report, verdict->report);
    // The command may give these statuses itself.
    if ((verdict->status == cannot_execute_status || verdict->status == not_found_status) &&
        verdict->output.starts_with("    softdpa: cannot run "))
      cannot_run = verdict->status;
    exploration.add(std::move(*verdict));
  }
  end_runs(running);
  if (shows_progress) fmt::print(stderr, "\r\033[K");

  fmt::print("{}", exploration.summary(settings.timeout));
  collection.write();
  if (interruption != 0) return 128 + interruption;
  return cannot_run.value_or(exploration.has_failures() ? findings_status : 0);
}

}  // namespace softdpa::tool
