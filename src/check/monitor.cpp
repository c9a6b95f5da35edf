#include "check/monitor.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>

#include "base/file.h"
#include "base/status.h"
#include "base/task_status.h"
#include "base/thread.h"
#include "base/watch.h"

namespace softdpa::check {
namespace {

using Occasion = Survey::Occasion;

constexpr std::chrono::seconds longest_period{1};
constexpr std::chrono::seconds patience_with_process{20};
/// The run allows only time_to_explain for everything.
constexpr std::chrono::seconds patience_at_timeout{1};

/// After main() has called pthread_exit, a process ends with its last thread. Ours never end, and
/// take no signals. Throws if a thread ends meanwhile.
bool only_service_threads_remain() {
  char byte = 0;
  if (readlink("/proc/self/exe", &byte, 1) >= 0) return false;  // The main thread lives.
  if (status_of_task("self").value_or(TaskStatus{}).state != 'Z') return false;
  const std::string program = read_file("/proc/self/comm");
  size_t others = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string name = read_file(task.path() / "comm");
    others += name == program || !name.starts_with("softdpa-") ? 1 : 0;
  }
  return others == 1;  // The main thread stays listed.
}

}  // namespace

class Monitor::Look final : public Survey {
 public:
  Look(Monitor& monitor, Occasion given_occasion, std::optional<Nanoseconds> given_time)
      : Survey(given_occasion, monitor.facts_), monitor_(monitor), elapsed_(given_time) {}

  bool persists(const void* subject, Rule rule, u64 progress) override {
    if (occasion == Occasion::picture) return false;
    const Nanoseconds time = elapsed();
    Symptom& symptom = symptoms[{subject, rule}] = {progress};
    const auto earlier = monitor_.symptoms_.find({subject, rule});
    if (earlier == monitor_.symptoms_.end() || earlier->second.progress != progress) return false;
    symptom = earlier->second;
    symptom.age += time;
    if (symptom.age < (is_impatient() ? monitor_.period_ : monitor_.stall_after_)) return false;
    return occasion == Occasion::asked || !std::exchange(symptom.told, true);
  }

  // Measured only while somebody asks, so a process with nothing amiss reads no files.
  Nanoseconds elapsed() override {
    if (!elapsed_) {
      const Nanoseconds period = monitor_.period_;
      elapsed_ = period - std::min(monitor_.cpu_wait_.sample().value_or(period), period);
    }
    return *elapsed_;
  }

  bool has_time() const { return elapsed_.has_value(); }

  Symptoms symptoms;

 private:
  Monitor& monitor_;
  std::optional<Nanoseconds> elapsed_;
};

Monitor::Monitor(const Settings& settings, Reporter& reporter, card::Home& home, std::string run,
                 Errands errands)
    : strict_(settings.strict),
      stall_after_(static_cast<i64>(settings.stall_after * 1e9)),
      period_(std::min<Nanoseconds>(stall_after_ / 3 + Nanoseconds(1), longest_period)),
      reporter_(reporter),
      home_(home),
      run_(std::move(run)) {
  try {
    desk_.emplace(home, [this](Question question) { return answer(question); }, std::move(errands));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): stalls are found without a home too
  }
  start_service_thread("softdpa-watch", [this] { this->run(); }).detach();
}

void Monitor::disown() {
  if (desk_) desk_->disown();
}

void Monitor::run() {
  const HostClock clock;
  for (;;) {
    try {
      const Nanoseconds end = clock.now() + period_;
      for (Nanoseconds left = period_; left > Nanoseconds(0); left = end - clock.now())
        desk_ ? desk_->serve(left) : std::this_thread::sleep_for(left);
      look(std::nullopt);
      // Twice, as a listing can miss a thread that starts while its maker ends.
      if (!only_service_threads_remain()) continue;
      if (only_service_threads_remain()) std::exit(0);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next look may do better
    }
  }
}

void Monitor::look(std::optional<Nanoseconds> elapsed) {
  if (stop_probe_.is_anyone_stopped()) return;
  std::unique_lock turn(turn_mutex_);
  const Picture seen = survey(Occasion::routine, elapsed);
  turn.unlock();
  raise(seen.suspicions, patience_with_process);
}

Picture Monitor::survey(Occasion occasion, std::optional<Nanoseconds> elapsed) {
  const std::lock_guard lock(mutex_);
  Look look(*this, occasion, elapsed);
  Watch::survey_all(look);
  if (occasion != Occasion::picture) {
    symptoms_ = std::move(look.symptoms);
    facts_ = look.now;
    if (!look.has_time()) cpu_wait_.forget();
  }
  for (Sight& sight : look.sights) reporter_.locate(sight.details);
  return {getpid(), program_invocation_short_name, run_,
          strict_,  std::move(look.suspicions),    std::move(look.sights)};
}

Picture Monitor::examine(Occasion occasion) {
  const std::lock_guard turn(turn_mutex_);
  // One look sees a wait, the next makes it a fact, and the third finds the symptoms that need it.
  for (int looks = 0; looks < 3; ++looks) survey(Occasion::asked, Nanoseconds(0));
  std::unique_lock lock(mutex_);
  const bool some_are_young = std::ranges::any_of(
      symptoms_, [&](const auto& symptom) { return symptom.second.age < period_; });
  lock.unlock();
  if (some_are_young) {
    std::this_thread::sleep_for(period_);
    survey(Occasion::asked, period_);
  }
  return survey(occasion, Nanoseconds(0));
}

Picture Monitor::answer(Question question) {
  if (question != Question::picture_and_findings) return survey(Occasion::picture, Nanoseconds(0));
  Picture picture = examine(Occasion::asked);
  std::erase_if(picture.suspicions,
                [&](const Suspicion& suspicion) { return reporter_.hides(suspicion.finding); });
  for (Suspicion& suspicion : picture.suspicions) reporter_.locate(suspicion.finding.details);
  return picture;
}

void Monitor::raise(const std::vector<Suspicion>& suspicions, Nanoseconds patience) {
  std::map<pid_t, std::optional<Picture>> pictures{{0, std::nullopt}};
  for (const Suspicion& suspicion : suspicions) {
    const auto [other, is_new] = pictures.try_emplace(suspicion.other.process);
    if (is_new) other->second = picture_of(other->first, patience);
    reporter_.raise(with_other_party(suspicion, other->second ? &*other->second : nullptr));
  }
}

std::optional<Picture> Monitor::picture_of(pid_t process, Nanoseconds patience) {
  if (process == getpid()) return answer(Question::picture);
  try {
    return ask(home_, process, Question::picture, patience, desk_ ? &*desk_ : nullptr);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Monitor::explain_timeout(bool whole_run) {
  const Picture own = examine(Occasion::timeout);
  raise(own.suspicions, patience_at_timeout);
  reporter_.show(own);
  std::vector<pid_t> involved = own.peers();
  std::set<pid_t> seen{own.process};
  for (size_t next = 0; next < involved.size(); ++next) {
    if (!seen.insert(involved[next]).second) continue;
    const std::optional<Picture> other = picture_of(involved[next], patience_at_timeout);
    if (!other || (whole_run && other->run == run_)) continue;
    reporter_.show(*other);
    for (const pid_t peer : other->peers()) involved.push_back(peer);
  }
}

}  // namespace softdpa::check
