#include "programs.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/status.h"
#include "card/card.h"
#include "check/inquiry.h"

namespace softdpa::watch {
namespace {

constexpr std::chrono::seconds patience_with_program{20};

}  // namespace

Programs::Programs(const Options& options) : settings_(settings_of_tool()) {
  const card::Card card(settings_, home_);
  card.require_dpa();
  if (!options.device.empty()) card.function(options.device);
}

Census Programs::ask(const trace::Errand& errand) {
  Census all;
  for (const pid_t program : check::processes_with_desks(home_)) {
    if (silent_.contains(program) ||
        (errand.process != 0 && trace::host_of(errand.process) != program))
      continue;
    try {
      std::ranges::move(trace::census_from(check::send_errand(home_, program, to_text(errand),
                                                              patience_with_program)),
                        std::back_inserter(all));
    } catch (const Error& error) {
      if (error.status() == Status::not_found) continue;  // It has just ended.
      fmt::print(stderr, "{}: {}\n", program_invocation_short_name, error.what());
      silent_.insert(program);
    }
  }
  std::ranges::sort(all, {}, &trace::ProcessCensus::id);
  return all;
}

Interruption::Interruption() {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  sigprocmask(SIG_BLOCK, &signals_, nullptr);
}

bool Interruption::wait(Nanoseconds time) const {
  const timespec limit{time.count() / 1'000'000'000, time.count() % 1'000'000'000};
  return sigtimedwait(&signals_, nullptr, &limit) > 0;
}

}  // namespace softdpa::watch
