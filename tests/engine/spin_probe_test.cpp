#include "engine/spin_probe.h"

#include <gtest/gtest.h>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

using engine::Activity;

/// The verdict on an endless loop, whose a0 points at zeros.
Activity verdict_on(std::string_view body) {
  Assembly program;
  program.add("li t1, 1\nsd t1, 512(a0)\naddi a2, a0, 512\n1: {}\nj 1b", body);
  std::optional<Activity> verdict;
  Guest("guest.S", program.text())
      .with_thread("auto",
                   [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
                     i64 budget = 1000;
                     ASSERT_EQ(runner.run(hart, memory, budget), engine::Stop::budget);
                     engine::SpinProbe probe(hart, memory, runner.code(), 1000);
                     while (!(verdict = probe.observe())) runner.step(hart, memory);
                   });
  return verdict.value();
}

TEST(SpinProbe, ALoopThatRepeatsItsStateIsWaiting) {
  EXPECT_EQ(verdict_on(""), Activity::waiting);
  EXPECT_EQ(verdict_on("ld t0, 0(a0)"), Activity::waiting);
  EXPECT_EQ(verdict_on("ld t0, 0(a0)\nsd t0, -8(sp)\nld t0, -8(sp)"), Activity::waiting);
  EXPECT_EQ(verdict_on("amoswap.d t0, t1, (a2)"), Activity::waiting);
  EXPECT_EQ(verdict_on("mv t2, a0\n2: ld t0, 0(t2)\naddi t2, t2, 8\nbne t2, a2, 2b"),
            Activity::waiting);
}

TEST(SpinProbe, ADelayLoopDoesNotHideAWait) {
  EXPECT_EQ(verdict_on("ld t0, 0(a0)\nsd zero, -8(sp)\nli t2, 100\n2: ld t0, -8(sp)\naddi t0, t0, "
                       "1\nsd t0, -8(sp)\nbne t0, t2, 2b"),
            Activity::waiting);
}

TEST(SpinProbe, OneThatWatchesAWordAndKeepsStatisticsIsSpinning) {
  EXPECT_EQ(verdict_on("ld t0, 0(a0)\naddi t2, t2, 1\nbnez t0, 1b"), Activity::spinning);
  EXPECT_EQ(verdict_on("amoadd.d zero, t1, (a2)\nlw t0, 0(a0)\nandi t0, t0, 4\nbnez t0, 1b"),
            Activity::spinning);
}

TEST(SpinProbe, OneThatWatchesWithALimitIsPolling) {
  EXPECT_EQ(verdict_on("ld t0, 0(a0)\nbnez t0, 1b\naddi t2, t2, 1\nbeqz t2, 1b"),
            Activity::polling);
  EXPECT_EQ(verdict_on("rdtime t0"), Activity::polling);
}

TEST(SpinProbe, OneThatComputesOrStoresIsWorking) {
  EXPECT_EQ(verdict_on("addi t2, t2, 1"), Activity::working);
  EXPECT_EQ(verdict_on("ld t0, -8(sp)\naddi t0, t0, 1\nsd t0, -8(sp)\nli t0, 0"),
            Activity::working);
  EXPECT_EQ(verdict_on("amoadd.d zero, t1, (a0)"), Activity::working);
  // Reading a loop's bound again and again, or a run of equal bytes, is no wait.
  EXPECT_EQ(verdict_on("ld t0, 0(a0)\naddi t2, t2, 1\nbeq t2, t0, 1b"), Activity::working);
  EXPECT_EQ(
      verdict_on("addi t2, t2, 1\nandi t0, t2, 255\nadd t0, t0, a0\nlbu t0, 0(t0)\nbnez t0, 1b"),
      Activity::working);
  EXPECT_EQ(verdict_on("addi t2, t2, 1\nandi t0, t2, 255\nadd t0, t0, a0\nlbu t0, 0(t0)"),
            Activity::working);
}

}  // namespace
}  // namespace softdpa::test
