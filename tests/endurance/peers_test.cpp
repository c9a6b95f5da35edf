// One process serves three peers at a time, each of which is killed in mid-traffic and replaced.
// ENDURANCE_SECONDS makes it go on for that long.
#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <random>

#include "base/subprocess.h"
#include "programs/traffic.h"
#include "programs/usage.h"

namespace softdpa::test {
namespace {

/// Returns the rounds of traffic.
u64 serve_and_kill(rdma_cm_id* listener, u32 seed) {
  std::minstd_rand random(seed);
  Subprocess peer({{ENDURANCE_PEER, std::to_string(ntohs(rdma_get_src_port(listener)))}});
  rdma_cm_id* id = nullptr;
  EXPECT_EQ(rdma_get_request(listener, &id), 0);
  u64 left = 1 + random() % 100;
  const u64 rounds = exchange_traffic(id, true, [&] {
    if (--left == 0) kill(peer.pid(), SIGKILL);
  });
  const Outcome outcome = peer.wait();
  EXPECT_EQ(outcome.status, 128 + SIGKILL) << outcome.err;
  return rounds;
}

class Peers : public testing::Test {
 protected:
  ~Peers() override { std::ranges::for_each(listeners, rdma_destroy_ep); }

  void run_generation() {
    std::vector<std::future<u64>> served;
    served.reserve(listeners.size());
    for (rdma_cm_id* const listener : listeners)
      served.push_back(std::async(std::launch::async, serve_and_kill, listener, ++kills));
    for (std::future<u64>& one : served) rounds += one.get();
  }

  std::vector<rdma_cm_id*> listeners{make_endpoint(true), make_endpoint(true), make_endpoint(true)};
  u32 kills = 0;
  u64 rounds = 0;
};

TEST_F(Peers, ComeAndGoWithNoWrongByteAndNoGrowth) {
  const char* const seconds = getenv("ENDURANCE_SECONDS");
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(seconds != nullptr ? std::stoi(seconds) : 0);
  for (int count = 0; count < 3; ++count) run_generation();
  const usage before = measure_usage();
  while (kills < 45 || std::chrono::steady_clock::now() < end) run_generation();
  const usage after = measure_usage();

  // The last peers' links may not have been closed yet.
  EXPECT_LE(after.descriptors, before.descriptors + 12);
  EXPECT_LE(after.heap_bytes, before.heap_bytes + long{MiB});
  std::printf(
      "%u kills, %lu rounds; descriptors %ld to %ld, mappings %ld to %ld, heap %ld to %ld\n", kills,
      rounds, before.descriptors, after.descriptors, before.mappings, after.mappings,
      before.heap_bytes, after.heap_bytes);
}

}  // namespace
}  // namespace softdpa::test
