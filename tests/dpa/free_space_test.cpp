#include "dpa/free_space.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace softdpa::test {
namespace {

/// The lowest of the shortest runs of dots that have this size.
std::optional<u64> best_fit(const std::string& map, u64 size) {
  std::optional<u64> best;
  u64 best_size = ~u64{0};
  for (size_t start = map.find('.'); start != std::string::npos;) {
    const size_t end = std::min(map.find('#', start), map.size());
    if (end - start >= size && end - start < best_size) {
      best = start;
      best_size = end - start;
    }
    start = map.find('.', end);
  }
  return best;
}

TEST(FreeSpace, TakesTheBestFitAndJoinsNeighbours) {
  std::string map(500, '.');
  dpa::FreeSpace space({0, map.size()});
  std::vector<isa::AddressRange> taken;
  Random random(1);
  for (int step = 0; step < 5000; ++step) {
    if (taken.empty() || random.below(9) < 5) {
      const u64 size = random.spread(60);
      const std::optional<u64> address = space.take(size);
      ASSERT_EQ(address, best_fit(map, size));
      if (!address) continue;
      map.replace(*address, size, size, '#');
      taken.push_back({*address, size});
    } else {
      std::swap(taken[random.below(taken.size())], taken.back());
      const auto [address, size] = taken.back();
      taken.pop_back();
      space.give({address, size});
      map.replace(address, size, size, '.');
    }
  }
}

}  // namespace
}  // namespace softdpa::test
