#include "card/debugging.h"

#include <fcntl.h>

#include "base/clock_pause.h"
#include "base/status.h"

namespace softdpa::card {
namespace {

constexpr const char* debugging_resource = "debugger";

}  // namespace

std::unique_ptr<Claim> announce(Home& home, Debugging state) {
  try {
    return home.claim(debugging_resource, static_cast<u64>(state));
  } catch (const Error&) {
    return nullptr;
  }
}

bool is_announced(Home& home, Debugging state) {
  try {
    return home.holder(debugging_resource, static_cast<u64>(state)).has_value();
  } catch (const Error&) {
    return false;
  }
}

StopProbe::StopProbe(Home& home) {
  is_announced(home, Debugging::stopped);  // That makes the file, in a folder that it has checked.
  try {
    const std::filesystem::path name = home.path() / (std::string(debugging_resource) + ".lock");
    file_ = Fd(open(name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): this process's own stops still count
  }
}

bool StopProbe::is_anyone_stopped() const {
  struct flock range{
      .l_type = F_RDLCK, .l_start = static_cast<off_t>(Debugging::stopped), .l_len = 1};
  return ClockPause::is_on() ||
         (fcntl(file_.get(), F_GETLK, &range) == 0 && range.l_type != F_UNLCK);
}

}  // namespace softdpa::card
