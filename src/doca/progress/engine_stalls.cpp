// What a survey sees of a progress engine.
#include <fmt/core.h>

#include "base/survey.h"
#include "doca/progress/engine.h"
#include "nic/host_queues.h"

namespace softdpa::doca {

void Engine::look(Survey& survey) {
  const u64 tasks = count_finished_tasks();
  check_backlog(survey, this, tasks, "", {});
  if (!survey.draws()) return;
  const u64 beat = pulse();
  survey
      .show(Part::queues, fmt::format("progress engine: progressed {} times{}{}", beat / 2,
                                      (beat & in_callback) != 0 ? ", last to run a callback" : "",
                                      armed_ ? "; a notification is requested" : ""))
      .add("created", made_);
}

std::function<void(Survey&)> Engine::look_at(nic::HostCq& completions, const char* kind) {
  return [this, &completions, kind, started = current_host_call()](Survey& survey) {
    const u32 consumed = completions.consumed();
    const u32 unread = completions.queue().counts().produced - consumed;
    check_backlog(survey, &completions, unread, kind, started);
  };
}

u64 Engine::count_finished_tasks() {
  if (first_.load(std::memory_order_relaxed) == nullptr) return 0;
  u64 count = 0;
  const std::lock_guard lock(mutex_);
  for (const Delivery* next = first_; next != nullptr; next = next->next_) count += next->is_task();
  return count;
}

void Engine::check_backlog(Survey& survey, const void* subject, u64 tasks, std::string_view kind,
                           const HostCall& started) const {
  const u64 beat = pulse();
  // A callback that takes its time, or asks the user, is no neglect.
  if (tasks == 0 || ((beat & in_callback) != 0 && !survey.is_impatient()) ||
      !survey.persists(subject, Rule::pe_not_progressed, beat)) {
    return;
  }
  Finding finding{Rule::pe_not_progressed,
                  fmt::format("{}{}{} finished, and nobody calls doca_pe_progress",
                              tasks == 1 ? "1 task" : fmt::format("{} tasks", tasks),
                              kind.empty() ? "" : fmt::format(" of the {}", kind),
                              tasks == 1 ? " has" : " have")};
  finding.advice =
      "callbacks run only inside doca_pe_progress; to sleep between calls, first call "
      "doca_pe_request_notification";
  survey.raise(finding.add("engine", made_)
                   .add("started", started)
                   .add("counts", fmt::format("progressed {} times", beat / 2)));
}

}  // namespace softdpa::doca
