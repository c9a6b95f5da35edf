#include "console.h"

#include <unistd.h>

#include "base/text.h"
#include "options.h"

namespace softdpa::pcc_tool {
namespace {

using namespace std::chrono_literals;

}  // namespace

Console::Console(bool quiet)
    : quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO) == 1),
      settings_(settings_of_tool()),
      reporter_(
          settings_, [](const void*) { return SourceFrame{}; }, nullptr, STDERR_FILENO,
          check::Suppressions::read(settings_.suppressions)),
      began_(clock_.now()),
      next_progress_(began_ + (on_terminal_ ? 1s : 3s)) {}

void Console::raise(const Finding& finding) {
  clear_progress();
  const Level least = settings_.strict ? Level::warning : Level::error;
  found_error_ |= level_of(finding.rule) >= least && !reporter_.hides(finding);
  reporter_.raise(finding);
}

int Console::status() const {
  return found_error_ ? findings_status : 0;
}

fabric::Audience Console::audience(const std::string& algorithm, bool traces) {
  fabric::Audience audience = silent_audience();
  if (quiet_) return audience;
  began_ = clock_.now();
  audience.traces = traces;
  audience.print = [this](fabric::Picoseconds time, std::string_view host, std::string_view text) {
    clear_progress();
    for (const std::string_view line : split(text, "\n")) {
      fmt::print(stderr, "[host {} at {:.3f} us] {}\n", printable(host),
                 fabric::in_microseconds(time), printable(line));
    }
  };
  audience.progress = [this, algorithm](fabric::Picoseconds time, double done) {
    if (!progress_is_due()) return;
    show_progress(
        fmt::format("{} at {:.3f} ms", printable(algorithm), fabric::in_microseconds(time) / 1000),
        done);
  };
  return audience;
}

bool Console::progress_is_due() {
  if (quiet_ || clock_.now() < next_progress_) return false;
  next_progress_ = clock_.now() + (on_terminal_ ? 250ms : 10s);
  return true;
}

void Console::show_progress(const std::string& what, double done) {
  const double spent = std::chrono::duration<double>(clock_.now() - began_).count();
  const std::string left =
      done > 0 ? fmt::format(", about {:.0f} s left", spent / done - spent) : "";
  clear_progress();
  fmt::print(stderr, "softdpa: {}: {:.0f}%{}{}", what, 100 * done, left, on_terminal_ ? "" : "\n");
  progress_shown_ = on_terminal_;
}

void Console::clear_progress() {
  if (std::exchange(progress_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace softdpa::pcc_tool
