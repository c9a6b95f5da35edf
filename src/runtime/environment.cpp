#include "runtime/environment.h"

#include <unistd.h>

#include <cstdio>

#include "base/status.h"

namespace softdpa::runtime {
namespace {

struct Globals : FindingSink {
  Globals() {
    try {
      for (const std::string& complaint : settings.read_environment(environ)) {
        std::fprintf(stderr, "softdpa: %s\n", complaint.c_str());
      }
    } catch (const Error& error) {
      settings_error = error.what();
      std::fprintf(stderr, "softdpa: %s\n", error.what());
    }
  }

  void raise(const Finding& finding) override {
    fmt::print(stderr, "softdpa: {}: {}: {}\n", name_of(level_of(finding.rule)),
               name_of(finding.rule), finding.message);
  }

  Settings settings;
  std::string settings_error;
  HostClock clock;
  Log log;
  Environment environment{settings, clock, log, *this};
};

Globals& globals() {
  static auto* const instance = new Globals;
  return *instance;
}

}  // namespace

Log& log() {
  return globals().log;
}

FindingSink& findings() {
  return globals().environment.findings;
}

const Environment& environment() {
  const Globals& all = globals();
  if (!all.settings_error.empty()) fail(Status::bad_config, "{}", all.settings_error);
  return all.environment;
}

}  // namespace softdpa::runtime
