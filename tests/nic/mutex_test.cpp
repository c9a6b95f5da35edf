// The lock excludes whether or not a thread has become its favourite.
#include "nic/mutex.h"

#include <gtest/gtest.h>

#include <mutex>
#include <thread>
#include <vector>

namespace softdpa::test {
namespace {

/// More than any favour takes.
constexpr u32 long_streak = 70'000;

bool is_free_for_another_thread(nic::Mutex& mutex) {
  bool free = false;
  std::thread([&] { free = std::unique_lock(mutex, std::try_to_lock).owns_lock(); }).join();
  return free;
}

TEST(Mutex, KeepsEveryoneOutWhileItsFavouriteIsInside) {
  nic::Mutex mutex;
  // Each thread outlives the later ones, so that they are distinct, and more than it has seats.
  const auto take_turn = [&](const auto& next, u32 threads) -> void {
    for (u32 entry = 0; entry < long_streak; ++entry) const std::lock_guard lock(mutex);
    mutex.lock();
    EXPECT_FALSE(mutex.try_lock());
    EXPECT_FALSE(is_free_for_another_thread(mutex));
    EXPECT_FALSE(is_free_for_another_thread(mutex));
    mutex.unlock();
    EXPECT_TRUE(is_free_for_another_thread(mutex));
    if (threads > 1) std::thread([&] { next(next, threads - 1); }).join();
  };
  take_turn(take_turn, 6);
  take_turn(take_turn, 1);
}

TEST(Mutex, LosesNoUpdateAsThreadsBreakEachOthersStreaks) {
  constexpr u32 threads = 3;
  constexpr u32 entries = 4000;
  struct Counter {
    nic::Mutex mutex;
    volatile u32 value = 0;
    std::atomic<u32> streaks = 0;
  };
  std::vector<Counter> counters(100);
  const auto count = [&](u32 rank) {
    for (Counter& counter : counters) {
      while (counter.streaks < rank) std::this_thread::yield();
      for (u32 entry = 0; entry < entries; ++entry) {
        if (entry == entries / 2) ++counter.streaks;
        const std::lock_guard lock(counter.mutex);
        counter.value = counter.value + 1;
      }
    }
  };
  std::vector<std::thread> running;
  running.reserve(threads);
  for (u32 rank = 0; rank < threads; ++rank) running.emplace_back(count, rank);
  for (std::thread& thread : running) thread.join();
  for (const Counter& counter : counters) EXPECT_EQ(u32{counter.value}, threads * entries);
}

}  // namespace
}  // namespace softdpa::test
