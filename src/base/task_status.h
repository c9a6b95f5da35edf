#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/clock.h"

namespace softdpa {

/// What /proc says of a process or a thread.
struct TaskStatus {
  char state = 0;  ///< As ps shows it.
  pid_t parent = 0;
  Nanoseconds cpu_time{};
};

/// `task` is a folder under /proc, such as "self". Nothing if it has ended, or cannot be seen.
std::optional<TaskStatus> status_of_task(const std::string& task);

}  // namespace softdpa
