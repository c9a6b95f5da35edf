#include "base/task_status.h"

#include <unistd.h>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa {

std::optional<TaskStatus> status_of_task(const std::string& task) {
  constexpr size_t user_ticks = 11, system_ticks = 12;
  try {
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string stat = read_file("/proc/" + task + "/stat");
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
    if (fields.size() <= system_ticks) return std::nullopt;
    const auto number = [&](size_t index) {
      return static_cast<i64>(parse_whole(fields[index]).value_or(0));
    };
    const Nanoseconds tick = Nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
    return TaskStatus{fields[0][0], static_cast<pid_t>(number(1)),
                      (number(user_ticks) + number(system_ticks)) * tick};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace softdpa
