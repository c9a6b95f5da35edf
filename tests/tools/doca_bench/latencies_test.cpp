#include "latencies.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/random.h"

namespace softdpa::doca_bench {
namespace {

TEST(Latencies, AgreeWithTheSortedTimes) {
  const Workload workload{.bucket_start_ns = 100, .bucket_width_ns = 10};
  for (u64 seed = 1; seed <= 20; ++seed) {
    Random random(seed);
    Latencies first(workload);
    Latencies second(workload);
    std::vector<u64> times(1000);
    for (u64& time : times) {
      time = random.spread(u64{1} << 2 * seed);
      (random.one_in(2) ? first : second).add(time);
    }
    first.merge(second);
    std::ranges::sort(times);
    EXPECT_EQ(first.least(), times.front());
    EXPECT_EQ(first.most(), times.back());
    EXPECT_EQ(first.mean(), std::reduce(times.begin(), times.end()) / times.size());
    for (const u64 percent : {1, 50, 90, 99, 100}) {
      const u64 exact = times[10 * percent - 1];
      EXPECT_NEAR(first.percentile(percent), exact, exact / 100.0) << seed;
    }
    const auto between = [&](u64 from, u64 to) -> u64 {
      return std::ranges::lower_bound(times, to) - std::ranges::lower_bound(times, from);
    };
    EXPECT_EQ(first.buckets().front(), between(0, 100));
    EXPECT_EQ(first.buckets()[2], between(110, 120));
    EXPECT_EQ(first.buckets().back(), between(1100, ~u64{0}));
  }
}

}  // namespace
}  // namespace softdpa::doca_bench
