#include <gmock/gmock.h>
#include <sys/wait.h>

#include <thread>

#include "base/survey.h"
#include "base/watch.h"
#include "check/monitor.h"
#include "debug/standstill.h"

namespace softdpa::test {
namespace {

using namespace std::chrono_literals;

struct HostProcess {
  Settings settings{.home = std::getenv("SOFTDPA_HOME"), .stall_after = 30};
  card::Home home{settings};
  check::Reporter reporter{settings, nullptr, nullptr};
};

TEST(Standstill, PostponesTheRunsTimeoutByAsLongAsItLasts) {
  const Nanoseconds deadline = HostClock().now() + 1h;
  const auto tally = check::Tally::create(deadline);
  HostProcess host;
  const debug::Surroundings surroundings{host.home, host.reporter, tally.get()};
  const Nanoseconds start = HostClock().now();
  {
    const debug::Standstill standstill(surroundings);
    const Nanoseconds before = running_time();
    std::this_thread::sleep_for(20ms);
    EXPECT_EQ(running_time(), before);
  }
  EXPECT_GE(*tally->deadline(), deadline + 20ms);
  EXPECT_LE(*tally->deadline(), deadline + (HostClock().now() - start));
  const Nanoseconds own_time = running_time();
  EXPECT_LE(own_time, HostClock().now() - 20ms);
}

TEST(Standstill, IsSeenByOtherProcesses) {
  HostProcess host;
  const auto is_seen = [&] {
    const pid_t child = fork();
    if (child == 0) _exit(card::StopProbe(host.home).is_anyone_stopped() ? 1 : 0);
    int status = 0;
    return waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1;
  };
  EXPECT_FALSE(is_seen());
  const debug::Surroundings surroundings{host.home, host.reporter, nullptr};
  std::optional<debug::Standstill> standstill(surroundings);
  EXPECT_TRUE(is_seen());
  standstill.reset();
  EXPECT_FALSE(is_seen());
}

TEST(Standstill, NoStallAgesMeanwhile) {
  // A monitor is never destroyed.
  static auto* const host = new HostProcess;
  static auto* const monitor =
      new check::Monitor(host->settings, host->reporter, host->home, "", {});
  const auto let_a_stall_pass = [] {
    for (int look = 0; look < 3; ++look) monitor->look(30s);
  };
  std::atomic<bool> is_stalled = false;
  const Watch watch([&](Survey& survey) {
    if (survey.persists(&is_stalled, Rule::lost_wakeup, 0)) is_stalled = true;
  });
  {
    const debug::Surroundings surroundings{host->home, host->reporter, nullptr};
    const debug::Standstill standstill(surroundings);
    let_a_stall_pass();
    EXPECT_FALSE(is_stalled);
  }
  let_a_stall_pass();
  EXPECT_TRUE(is_stalled);
}

}  // namespace
}  // namespace softdpa::test
