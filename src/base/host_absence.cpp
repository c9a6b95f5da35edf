#include "base/host_absence.h"

#include <unistd.h>

#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds longest_absence = 100ms;
/// Loading a large program is one long call.
constexpr Nanoseconds longest_call = 5s;

struct ThreadState {
  bool asleep = true;
  Nanoseconds cpu_time{};
};

/// One that cannot be seen is taken to sleep.
ThreadState state_of(pid_t thread) {
  constexpr size_t user_ticks = 11, system_ticks = 12;
  try {
    // "PID (NAME) STATE ...", where the name may hold anything.
    const std::string stat = read_file(fmt::format("/proc/self/task/{}/stat", thread));
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
    if (fields.size() <= system_ticks) return {};
    const u64 ticks =
        parse_size(fields[user_ticks]).value_or(0) + parse_size(fields[system_ticks]).value_or(0);
    return {fields[0] == "S" || fields[0] == "Z",
            static_cast<i64>(ticks) * Nanoseconds(1s) / sysconf(_SC_CLK_TCK)};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool HostAbsence::has_lasted(u64 beats, bool in_call) {
  if (std::exchange(beats_, beats) != beats) {
    looks_ = looks_asleep_ = 0;
    return false;
  }
  const ThreadState state = state_of(thread_);
  if (looks_++ == 0) first_cpu_time_ = state.cpu_time;
  looks_asleep_ += state.asleep ? 1 : 0;
  return looks_asleep_ * interval >= longest_absence ||
         state.cpu_time - first_cpu_time_ >= (in_call ? longest_call : longest_absence);
}

}  // namespace softdpa
