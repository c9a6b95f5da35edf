#include "check/cpu_wait.h"

#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::check {
namespace {

Nanoseconds time_in_run_queue(const std::filesystem::path& task) {
  try {
    const std::string line = read_file(task / "schedstat");
    const std::vector<std::string_view> fields = split(line, " ");
    return Nanoseconds(fields.size() < 2 ? 0 : parse_size(fields[1]).value_or(0));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::optional<Nanoseconds> CpuWait::sample() {
  auto before = std::exchange(totals_, std::map<std::string, Nanoseconds>());
  Nanoseconds longest{};
  std::error_code no_proc;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
    const std::string name = task.path().filename();
    const Nanoseconds total = (*totals_)[name] = time_in_run_queue(task.path());
    if (before) longest = std::max(longest, total - (*before)[name]);
  }
  return before ? std::optional(longest) : std::nullopt;
}

}  // namespace softdpa::check
