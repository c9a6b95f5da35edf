#include "base/director.h"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "base/clock_pause.h"
#include "base/host_absence.h"
#include "base/thread.h"

namespace softdpa {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds call_time = 250ns;
constexpr Nanoseconds step_time = 50ns;
/// Work that is due this soon is worth waiting for. Anything later is a timer.
constexpr Nanoseconds near_future = 200us;
/// How far a call moves the clock towards a timer, at most.
constexpr Nanoseconds longest_creep = 64us;
/// A host that has made this many calls is probably polling, and each further one earns more.
constexpr u64 patient_calls = 64;
constexpr Nanoseconds longest_earned_stint = 250us;
constexpr Nanoseconds stint_before_sleep = 20ms;
constexpr Nanoseconds longest_doze = 1ms;

thread_local bool is_stepping = false;
thread_local pid_t own_thread = 0;

/// What the actors do is no part of the host's call.
class Stepping : Pinned {
 public:
  ~Stepping() {
    is_stepping = was_stepping_;
    current_host_call() = call_;
  }

 private:
  const bool was_stepping_ = std::exchange(is_stepping, true);
  const HostCall call_ = std::exchange(current_host_call(), {});
};

}  // namespace

Temperament::Temperament(Random& random)
    : calls_per_stint(random.pick<u64>({1, 1, 2, 4, 16})),
      longest_stint(random.pick<u64>({1'000, 16'000, 256'000})),
      slices_per_switch(random.pick<u64>({1, 1, 4, 32})),
      longest_slice(random.pick<u64>({4, 32, 256, 4096})),
      longest_delay(random.pick<u64>({0, 2'000, 20'000, 100'000})),
      accesses_per_evict(random.pick<u64>({0, 0, 2, 16})) {}

Nanoseconds Director::after(u64 instructions) const {
  const i64 offset = host_offset_;
  if (offset != directing) return HostClock().now() - Nanoseconds(offset);
  return time() + static_cast<i64>(instructions) * instruction_time;
}

bool Director::enlist(Actor& actor) {
  check_thread();
  if (!is_directing()) return false;
  const std::lock_guard lock(mutex_);
  auto* const place = std::ranges::find(actors_, nullptr, [](auto& each) { return each.load(); });
  if (place == actors_.end() || !is_directing()) return false;
  if (!std::exchange(is_watching_, true))
    start_service_thread("softdpa-seed", [this] { watch_host(); }).detach();
  *place = &actor;
  return true;
}

void Director::dismiss(Actor& actor) {
  for (std::atomic<Actor*>& place : actors_) {
    if (place != &actor) continue;
    const std::lock_guard lock(mutex_);
    place = nullptr;
  }
}

void Director::on_host_call(bool entering) {
  if (is_stepping) return;
  check_thread();
  if (!is_directing()) return jostle_host();
  ++beats_;
  host_in_call_ = true;
  advance(call_time);
  const u64 overdue = restless_calls_ > patient_calls ? restless_calls_ - patient_calls : 0;
  bool rests = false;
  if (host_may_sleep_ && !entering && overdue == 0) {
    rests = stint(stint_before_sleep);
    restless_calls_ = patient_calls;  // What never rests must not cost this much at every call.
  } else if (overdue != 0 || random_.one_in(temperament_.calls_per_stint)) {
    rests = stint(Nanoseconds(random_.spread(temperament_.longest_stint)) +
                  std::min<Nanoseconds>(static_cast<i64>(overdue) * 1us, longest_earned_stint));
  }
  restless_calls_ = rests ? 0 : restless_calls_ + 1;
  host_in_call_ = entering;
}

// Only the outside can end a rest, so virtual time then passes no faster than the host's.
void Director::run_until(const std::function<bool()>& done) {
  check_thread();
  Nanoseconds doze = longest_creep;
  while (is_directing() && !done()) {
    if (!stint(near_future, done) || done()) continue;
    const Nanoseconds pause = std::clamp(outlook().due - time(), step_time, doze);
    std::this_thread::sleep_for(pause);
    advance(pause);
    doze = std::min(2 * doze, longest_doze);
  }
}

bool Director::run_for(Nanoseconds duration) {
  const Nanoseconds end = time() + duration;
  run_until([&] { return time() >= end; });
  return is_directing();
}

bool Director::stint(Nanoseconds budget, const std::function<bool()>& done) {
  const Stepping stepping;
  const Nanoseconds end = time() + budget;
  size_t fruitless_steps = 0;
  while (is_directing() && time() < end && !(done && done())) {
    if (step_actors()) {
      fruitless_steps = 0;
      continue;
    }
    const auto [watchers, due] = outlook();
    if (due <= time() || ++fruitless_steps <= watchers) continue;
    if (due > std::max(end, time() + near_future)) {
      if (due != Nanoseconds::max()) advance(Nanoseconds(random_.spread(longest_creep.count())));
      return true;
    }
    advance(std::max(std::min(due, end) - time(), 0ns));
  }
  return false;
}

bool Director::step_actors() {
  ++beats_;
  advance(step_time);
  bool changed = false;
  for (Actor* const actor : actors_) changed |= actor != nullptr && actor->take_step();
  return changed;
}

Director::Actor::Outlook Director::outlook() {
  Actor::Outlook all;
  for (Actor* const actor : actors_) {
    if (actor == nullptr) continue;
    const Actor::Outlook own = actor->outlook();
    all = {all.watchers + own.watchers, std::min(all.due, own.due)};
  }
  return all;
}

/// All that a seed can still do about the order of host and device.
void Director::jostle_host() {
  if (random_.one_in(64 * temperament_.calls_per_stint))
    std::this_thread::sleep_for(Nanoseconds(random_.spread(temperament_.longest_stint)));
}

bool Director::stop_directing() {
  i64 expected = directing;
  return host_offset_.compare_exchange_strong(expected, (HostClock().now() - time()).count());
}

void Director::give_up(std::string_view why) {
  if (!is_directing() || !stop_directing()) return;
  Finding finding{Rule::unrepeatable,
                  fmt::format("seed {} may not repeat this run: {}", seed_, why)};
  finding.advice =
      "the seed still varies the run, but to see a failure again it may take several tries";
  findings_.raise(finding.add("at", current_host_call()));
}

void Director::check_thread() {
  if (!is_directing()) return;
  if (own_thread == 0) own_thread = gettid();
  pid_t first = 0;
  if (!host_thread_.compare_exchange_strong(first, own_thread) && first != own_thread)
    give_up("a second host thread takes part");
}

void Director::disown() {
  new (&mutex_) std::mutex;  // Our thread may have held it.
  is_watching_ = false;
  host_thread_ = own_thread = gettid();
  for (std::atomic<Actor*>& place : actors_) place = nullptr;
}

void Director::watch_host() {
  HostAbsence absence(host_thread_);
  while (is_directing()) {
    std::this_thread::sleep_for(HostAbsence::interval);
    if (ClockPause::is_on()) ++beats_;  // The host is held by a debugger.
    if (absence.has_lasted(beats_, host_in_call_) && any_unfinished_work()) {
      give_up("the device had work while the host spent 100 ms with no library call");
    }
  }
  const std::lock_guard lock(mutex_);
  for (Actor* const actor : actors_) {
    if (actor != nullptr) actor->set_free();
  }
}

bool Director::any_unfinished_work() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(
      actors_, [](Actor* actor) { return actor != nullptr && actor->has_unfinished_work(); });
}

}  // namespace softdpa
