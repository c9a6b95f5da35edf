#include "runtime/environment.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "base/clock_pause.h"
#include "base/director.h"
#include "base/faults.h"
#include "base/status.h"
#include "base/version.h"
#include "check/deadline.h"
#include "isa/debug_info.h"
#include "runtime/call_hooks.h"
#include "runtime/logging.h"
#include "runtime/watching.h"

namespace softdpa::runtime {
namespace {

/// A bad value is said at once, and again by every call that needs the settings.
struct ProcessSettings : Settings {
  ProcessSettings() {
    try {
      for (const std::string& complaint : read_environment(environ)) {
        std::fprintf(stderr, "softdpa: %s\n", complaint.c_str());
      }
      chosen_fault = resolve_seed(*this);
      hidden = check::Suppressions::read(suppressions);
    } catch (const Error& refusal) {
      error = refusal.what();
      std::fprintf(stderr, "softdpa: %s\n", refusal.what());
    }
  }

  check::Suppressions hidden;
  std::string chosen_fault;
  std::string error;
};

/// Apart from the rest, as log sources register before main(), which may yet change a setting.
struct Logs {
  Logs() { log.write(LogLevel::debug, "softdpa {}, DOCA API {}", version(), doca_api_version()); }

  HostClock clock;
  Log log;
  doca::Logging logging{log, clock, std::getenv("DOCA_LOG_LEVEL")};
};

Logs& logs() {
  static auto* const instance = new Logs;
  return *instance;
}

struct Globals {
  ProcessSettings settings;
  PausingClock clock;
  std::unique_ptr<check::Tally> tally = check::Tally::inherit();
  check::Reporter reporter{settings, isa::host_frame, tally.get(), STDERR_FILENO, settings.hidden};
  check::Deadline deadline{settings.timeout, tally.get(), reporter};
  std::unique_ptr<Director> director =
      settings.seed == 0 ? nullptr : std::make_unique<Director>(settings.seed, reporter);
  CallFaults faults{settings, reporter};
  Environment environment{settings, director ? static_cast<const Clock&>(*director) : clock,
                          logs().log, reporter, director.get()};
};

Globals& globals() {
  static Globals* const instance = [] {
    auto* const made = new Globals;
    pthread_atfork([] { globals().reporter.before_fork(); },
                   [] { globals().reporter.after_fork(false); },
                   [] { globals().reporter.after_fork(true); });
    std::atexit([] { globals().reporter.report_repeats(); });
    start_trace(made->settings);
    start_coverage(made->settings);
    hook_calls(made->director.get(), made->faults, made->settings);
    if (!made->settings.chosen_fault.empty()) {
      made->reporter.raise(
          {Rule::injected_fault,
           fmt::format("seed {} stands for {}", made->settings.seed, made->settings.chosen_fault)});
    }
    return made;
  }();
  return *instance;
}

/// A timeout counts from the start of the program, which may hang before its first call. Seeds,
/// injected faults, traces and the sdk setting concern that call too. Coverage must begin before
/// a fork.
[[gnu::constructor]] void start_counting_at_load() {
  for (const char* const variable :
       {"SOFTDPA_TIMEOUT", "SOFTDPA_SEED", "SOFTDPA_RACES", "SOFTDPA_FAULT",
        "SOFTDPA_FAIL_ALLOCATION", "SOFTDPA_FAIL_FIRMWARE", "SOFTDPA_SDK", "SOFTDPA_TRACE",
        "SOFTDPA_COVERAGE"}) {
    if (std::getenv(variable) != nullptr) globals();
  }
}

}  // namespace

Log& log() {
  return logs().log;
}

doca::Logging& logging() {
  return logs().logging;
}

FindingSink& findings() {
  return globals().reporter;
}

const Environment& environment() {
  const Globals& all = globals();
  if (!all.settings.error.empty()) fail(Status::bad_config, "{}", all.settings.error);
  return all.environment;
}

check::Reporter& reporter() {
  return globals().reporter;
}

check::Deadline& deadline() {
  return globals().deadline;
}

check::Tally* run_tally() {
  return globals().tally.get();
}

std::string run_address() {
  return globals().tally ? globals().tally->address() : "";
}

}  // namespace softdpa::runtime
