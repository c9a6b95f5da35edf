#include "roce/adaptation.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace softdpa::test {
namespace {

/// A connection with packets of 4 KiB, whose window has had time to open.
struct Adapted {
  explicit Adapted(u32 capacity) : adaptation(12, capacity) { acknowledge(1000, 1000); }

  /// Sends up to `next`, and hears that all before `end` has arrived.
  void acknowledge(u64 next, u64 end) {
    const roce::Adaptation::Marks before{marks.unacked, next, std::max(marks.highest, next)};
    marks = {end, std::max(next, end), before.highest};
    adaptation.answered(before, marks, {});
  }
  void fill_window_and_expire() {
    marks.next = marks.highest = marks.unacked + window();
    adaptation.expired(marks, {});
  }
  u32 window() {
    roce::RetryPolicy policy;
    roce::Requester::Limits limits;
    adaptation.adjust(policy, limits);
    return limits.window;
  }

  roce::Adaptation adaptation;
  roce::Adaptation::Marks marks{};
};

TEST(Adaptation, TheWindowSuitsThePeersSocket) {
  EXPECT_EQ(Adapted(416 * KiB).window(), 64);
  EXPECT_EQ(Adapted(2 * MiB).window(), 128);
  EXPECT_EQ(Adapted(64 * MiB).window(), 256);
}

TEST(Adaptation, APeerThatWasOnlyLateCostsNoWindow) {
  Adapted connection(8 * MiB);
  connection.fill_window_and_expire();
  EXPECT_EQ(connection.window(), 4);
  connection.adaptation.expired(connection.marks, {});
  connection.acknowledge(1004, 1064);
  EXPECT_EQ(connection.window(), 256);
}

TEST(Adaptation, AnExpiryForALossLeavesHalfTheWindow) {
  Adapted connection(8 * MiB);
  connection.fill_window_and_expire();
  for (u32 round = 0; round < 6; ++round) {
    const u64 next = connection.marks.unacked + connection.window();
    connection.acknowledge(next, next);
  }
  EXPECT_EQ(connection.window(), 129);
}

}  // namespace
}  // namespace softdpa::test
