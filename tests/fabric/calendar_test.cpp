#include "fabric/calendar.h"

#include <gtest/gtest.h>

#include "fabric/random.h"

namespace softdpa::fabric {
namespace {

TEST(Calendar, HandsOverEachItemOnceAndOnTime) {
  for (u64 seed = 1; seed <= 8; ++seed) {
    Random random(seed, Random::Stream::traffic);
    const auto calendar = std::make_unique<Calendar>();
    std::vector<Tick> due;
    const auto add = [&] {
      const Tick spans[] = {
          0, 1, 63, 64, 8191, 8192, 8193, random.below(100), random.below(40'000)};
      due.push_back(calendar->now() + spans[random.below(std::size(spans))]);
      calendar->add(calendar->make(Item::Kind::paced, due.size() - 1), due.back());
    };
    for (u64 i = 0; i < seed * seed; ++i) add();
    size_t handled = 0;
    while (!calendar->empty()) {
      const Tick end = calendar->now() + random.below(20'000);
      calendar->run_until(end, [&](Item* item) {
        ASSERT_EQ(std::exchange(due[item->flow], ~Tick{0}), calendar->now());
        ++handled;
        calendar->recycle(item);
        if (due.size() < 5000) add();
      });
      ASSERT_EQ(calendar->now(), end);
    }
    EXPECT_EQ(handled, 5000);
  }
}

}  // namespace
}  // namespace softdpa::fabric
