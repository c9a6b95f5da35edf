#include "base/host_absence.h"

#include <fmt/core.h>

#include <utility>

#include "base/task_status.h"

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
  const std::optional<TaskStatus> task = status_of_task(fmt::format("self/task/{}", thread));
  if (!task) return {};
  return {task->state == 'S' || task->state == 'Z', task->cpu_time};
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
