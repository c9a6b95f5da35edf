#include "nic/progress.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/thread.h"

namespace softdpa::nic {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds nap_time = 1ms;
constexpr Nanoseconds linger_time = 50us;
/// This much work with no sleep in between is a stream.
constexpr u64 stream_cost = 8 * packet_cost;
/// How fast a seeded run's NIC is, on its virtual clock.
constexpr u32 bytes_per_nanosecond = 32;
constexpr u32 credit_to_nap = 32;
constexpr u32 max_credit = 64;
constexpr u32 polls_in_a_nap = 8;
constexpr u32 polls_between_looks = 256;
/// Longer than a peer's thread keeps its poller from the CPU when it looks up from a nap. To ring
/// then would end that nap for nothing.
constexpr Nanoseconds laggard_time = 50us;

}  // namespace

Progress::Progress(Core& core, Mutex& mutex, Epoll& sleeper, bool threaded)
    : core_(core), mutex_(mutex), sleeper_(sleeper) {
  sleeper_.add(bell_, true);
  if (threaded && (director_ == nullptr || !director_->enlist(*this))) start_thread();
}

void Progress::start_thread() {
  thread_ = start_service_thread("softdpa-nic", [this] { run(); });
}

Progress::~Progress() {
  if (director_ != nullptr) director_->dismiss(*this);
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    ring_bell(bell_);
  }
  thread_.join();
}

bool Progress::poll() {
  polls_.store(polls_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  std::unique_lock lock(mutex_, std::try_to_lock);
  // One of our threads is only looking, and that must not change a seeded run.
  if (!lock && director_ != nullptr && director_->is_directing()) lock.lock();
  if (!lock || disowned_) return false;
  tick();
  if (!thread_.joinable() && director_ == nullptr) core_.serve_sockets();
  Wire* const wire = napping_ ? core_.wire.get() : nullptr;
  if (wire != nullptr) wire->hold_acknowledgements(true);
  const Core::Activity activity = core_.is_idle() ? Core::Activity{} : core_.step();
  if (wire != nullptr) wire->hold_acknowledgements(false);
  if (activity.cost == 0) {
    if (++idle_polls_ % polls_between_looks == 0) look_for_laggards();
  } else {
    idle_polls_ = 0;
    credit_ = std::min(credit_ + activity.packets, max_credit);
  }
  if (activity.cost != 0 || !core_.is_stalled()) hand_over();
  return activity.cost != 0;
}

[[gnu::noinline]] void Progress::look_for_laggards() {
  if (core_.now() < next_look_) return;
  next_look_ = core_.now() + laggard_time;
  core_.links.wake_laggards();
}

void Progress::stop_polling() {
  if (director_ != nullptr) director_->expect_sleep();
  credit_ = 0;
  if (!napping_.exchange(false)) return;
  asleep_until_ = core_.read_clock() + nap_time;
  core_.want_wakeups(true);
  core_.step();
  core_.links.has_input() ? ring_bell(bell_) : hand_over();
}

void Progress::settle() {
  if (director_ != nullptr) director_->check_thread();
  core_.flush();
  for (u32 turn = 0; turn < 2 && core_.links.has_own_input(); ++turn) core_.step();
  hand_over();
}

void Progress::hand_over() {
  if (asleep_until_ == Nanoseconds::min()) return;
  if (core_.has_backlog() || core_.is_stalled() || core_.next_alarm() < asleep_until_) {
    asleep_until_ = Nanoseconds::min();
    ring_bell(bell_);
  }
}

void Progress::run() {
  prctl(PR_SET_TIMERSLACK, 1000);
  std::unique_lock lock(mutex_);
  bool rung = false;
  u64 stream = 0;
  Nanoseconds last_work{};
  Nanoseconds last_sockets{};
  Nanoseconds look_again = roce::never;
  while (!stopping_) {
    try {
      const Nanoseconds now = core_.read_clock();
      if (stream != 0 && now - last_sockets > nap_time) core_.serve_sockets();
      if (stream == 0 || now - last_sockets > nap_time) last_sockets = now;

      Core::Activity activity;
      napping_ = decide_to_nap(std::exchange(rung, false), activity);
      stream += activity.cost;
      if (activity.cost != 0) last_work = now;
      if (napping_) {
        core_.want_wakeups(false);
      } else if (stream >= stream_cost && now - last_work < linger_time) {
        // Unless we are behind, let a batch gather: reading right behind the writer slows it down.
        breathe(lock, activity.cost >= batch_cost ? 1 : 32);
        continue;
      } else {
        // A peer that was sending just then may not have seen the request, so we look once more.
        if (core_.want_wakeups(true)) look_again = now + nap_time;
        if (core_.has_work()) continue;
      }
      stream = 0;
      if (look_again <= now) look_again = roce::never;
      rung = sleep(lock, napping_ ? now + nap_time : std::min(look_again, core_.next_alarm()));
    } catch (const std::exception& error) {
      core_.environment.log.write(LogLevel::error, "the NIC: {}", error.what());
      lock.unlock();
      std::this_thread::sleep_for(100ms);
      lock.lock();
    }
  }
}

/// Takes a step, unless the pollers plainly have everything in hand.
bool Progress::decide_to_nap(bool rung, Core::Activity& activity) {
  const u32 polls = polls_.exchange(0, std::memory_order_relaxed);
  if (napping_ && !rung && polls >= polls_in_a_nap) return true;
  if (napping_ && (!rung || polls == 0)) credit_ = 0;
  activity = core_.step();
  if (activity.one_sided) {
    credit_ /= 4;
  } else if (polls != 0) {
    credit_ = std::min(credit_ + 1, max_credit);
  }
  return credit_ >= credit_to_nap;
}

void Progress::breathe(std::unique_lock<Mutex>& lock, u32 pauses) {
  lock.unlock();
  while (pauses-- != 0) relax_cpu();
  lock.lock();
}

/// Returns whether it was woken before its time.
bool Progress::sleep(std::unique_lock<Mutex>& lock, Nanoseconds until) {
  if (!napping_) asleep_until_ = until;
  const int sockets = core_.links.sockets().get();
  const Nanoseconds timeout = until - core_.now();
  lock.unlock();
  std::span<const int> ready = sleeper_.wait(timeout);
  // Without the lock: we may have taken the CPU from the very poller that holds it.
  while (ready.empty() && napping_ && polls_.load(std::memory_order_relaxed) >= polls_in_a_nap) {
    polls_.store(0, std::memory_order_relaxed);
    ready = sleeper_.wait(nap_time);
  }
  lock.lock();
  asleep_until_ = Nanoseconds::min();
  if (std::ranges::count(ready, sockets) != 0) {
    core_.read_clock();
    core_.serve_sockets();
  }
  return !ready.empty();
}

bool Progress::take_step() {
  const std::lock_guard lock(mutex_);
  check_for_outsiders();
  core_.read_clock();
  const u32 cost = core_.is_idle() ? 0 : core_.step().cost;
  director_->advance(Nanoseconds(cost / bytes_per_nanosecond));
  return cost != 0;
}

Director::Actor::Outlook Progress::outlook() {
  const std::lock_guard lock(mutex_);
  return {.due = core_.has_work() ? Nanoseconds::zero() : core_.next_alarm()};
}

bool Progress::has_unfinished_work() {
  const std::lock_guard lock(mutex_);
  check_for_outsiders();
  return core_.has_work() || core_.has_timers();
}

void Progress::set_free() {
  const std::lock_guard lock(mutex_);
  start_thread();
}

void Progress::check_for_outsiders() const {
  pollfd sockets{core_.links.sockets().get(), POLLIN, 0};
  timespec at_once{};
  // The library's call would be a cancellation point.
  if (core_.wire || core_.links.has_peers() ||
      syscall(SYS_ppoll, &sockets, 1, &at_once, nullptr, 0) > 0)
    director_->give_up("another process takes part");
}

void Progress::disown() {
  disowned_ = true;
  bell_ = {};
  sleeper_.close();
  core_.links.disown();
  if (core_.wire) core_.wire->disown();
}

}  // namespace softdpa::nic
