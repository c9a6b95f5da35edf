// What a survey sees of a thread that is not running, and of the queues that should wake it.
#include <fmt/core.h>

#include "base/survey.h"
#include "dpa/event_thread.h"

namespace softdpa::dpa {

std::string EventThread::name() const {
  return title_of(job_);
}

bool EventThread::is_out_of_service() const {
  return job_.function == nullptr || stopped_ || process_->has_ended();
}

Finding EventThread::about_thread(Finding finding) const {
  if (last_ending_ && *last_ending_ != Ending::cancelled) {
    const bool returned = *last_ending_ == Ending::returned;
    const u64 pc = returned ? job_.function->function : last_call_ - 1;
    finding.add(returned ? "returned from" : "ended at",
                process_->program().debug_info().source_frames(pc).front());
  }
  return finding.add("thread", job_.origin,
                     fmt::format("{} activation{}", activations_, activations_ == 1 ? "" : "s"));
}

void EventThread::look(Survey& survey) {
  const Lock lock(mutex_);
  had_armed_source_ = std::exchange(has_armed_source_, false);
  if (is_out_of_service() || activation_ != nullptr) return;
  if (busy_ && affinity_) check_for_starving(survey, *affinity_);
  if (!enabled_ && pending_ && notifiable_ && survey.persists(this, Rule::lost_wakeup, 0)) {
    survey.raise(about_thread(
        {Rule::lost_wakeup,
         name() + " was notified, but was never run",
         {},
         fmt::format("run the thread from the host, with {}", process_->words().run)}));
  }
  if (!survey.draws()) return;
  const std::string state = busy_ && affinity_ ? "waits for EU " + card::to_string(*affinity_)
                            : finished_        ? "has finished"
                            : !enabled_        ? "was never run"
                                               : "sleeps until an event";
  survey.show(Part::device_code, name() + " " + state).details = about_thread({}).details;
}

void EventThread::check_for_starving(Survey& survey, const card::EuSet& eus) const {
  if (const std::optional<EuPool::Holder> holder = process_->machine().eus.stuck_holder(eus);
      holder && survey.persists(this, Rule::eu_starved, activations_)) {
    survey.raise(about_thread(starved_finding(name(), eus)), holder->reference());
  }
}

void EventThread::look_at_source(Survey& survey, const WakeSource& source) {
  const Lock lock(mutex_);
  has_armed_source_ |= source.armed;
  if (source.produced == source.read || busy_ || is_out_of_service()) return;
  std::string state;
  std::string advice;
  const bool all_waits = survey.before.host_waits && !survey.before.device_works;
  if (!enabled_) {
    state = "was never run";
    advice = fmt::format("run the thread from the host, with {}", process_->words().run);
  } else if (finished_) {
    // Correct programs finish with completions left over, but then nobody waits for those.
    if (!all_waits && last_ending_ != Ending::returned) return;
    state = "has finished";
    advice = "to be woken again, a kernel must end by rescheduling, and not return or finish";
  } else {
    // A thread may well drain one queue only when another wakes it.
    const bool relies_on_others = notifiable_ || (had_armed_source_ && !source.is_receive);
    if (source.armed || (relies_on_others && !(all_waits && last_waker_ == source.subject))) return;
    state = "sleeps with it unarmed";
    advice =
        fmt::format("call {} before rescheduling: each call gives one wake-up", source.arm_call);
  }
  if (!survey.persists(source.subject, Rule::lost_wakeup, source.read + activations_)) return;
  Finding finding = about_thread({Rule::lost_wakeup,
                                  fmt::format("a {} has {} unread, and {} {}", source.kind,
                                              source.produced - source.read, name(), state),
                                  {},
                                  advice});
  survey.raise(
      finding.add("counts", fmt::format("{} produced, {} read", source.produced, source.read))
          .add("created", source.made));
}

}  // namespace softdpa::dpa
