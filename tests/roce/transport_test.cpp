#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>

#include "simulation.h"

namespace softdpa::test {
namespace {

using namespace std::chrono_literals;
using roce::Operation;
using roce::Outcome;
using roce::Service;
using testing::ElementsAre;

Bytes pattern(u32 length, u32 seed) {
  Bytes bytes(length);
  for (u8& byte : bytes) byte = (seed = seed * 1103515245 + 12345) >> 16;
  return bytes;
}

SimulatedEnd::Message random_message(Simulation& simulation) {
  constexpr Operation operations[] = {Operation::send, Operation::write, Operation::read,
                                      Operation::compare_swap, Operation::fetch_add};
  constexpr u32 edges[] = {0, 1, 255, 256, 257, 512};
  roce::Request request{operations[simulation.below(5)]};
  if (is_atomic(request.operation)) {
    request.length = 8;
    request.operand = simulation.below(3);
    request.compare = simulation.below(3);
    return {request};
  }
  request.length = simulation.below(2) == 0 ? edges[simulation.below(6)] : simulation.below(2000);
  request.address = simulation.below(SimulatedEnd::memory_size - request.length);
  if (request.operation == Operation::read) return {request};
  request.has_immediate = simulation.below(2) == 0;
  request.immediate = request.has_immediate ? simulation.below(~0U) : 0;
  return {request, pattern(request.length, simulation.below(~0U))};
}

/// Plays the sender's messages once each and in order, and compares with what did happen.
void expect_once_and_in_order(const SimulatedEnd& sender, const SimulatedEnd& receiver) {
  std::vector<SimulatedEnd::Effect> effects;
  Bytes written(SimulatedEnd::memory_size);
  u64 bytes_written = 0;
  u64 word = 0;
  for (const auto& [request, data] : sender.messages) {
    if (request.operation == Operation::read) {
      const auto from = receiver.readable.begin() + request.address;
      ASSERT_TRUE(data == Bytes(from, from + request.length));
    } else if (is_atomic(request.operation)) {
      ASSERT_TRUE(data.size() == 8 && std::memcmp(data.data(), &word, 8) == 0);
      if (request.operation == Operation::fetch_add) word += request.operand;
      if (request.operation == Operation::compare_swap && word == request.compare) {
        word = request.operand;
      }
      effects.push_back({request.operation});
    } else {
      if (request.operation == Operation::write) {
        std::ranges::copy(data, written.begin() + request.address);
        bytes_written += data.size();
      }
      if (request.operation == Operation::send || request.has_immediate) {
        effects.push_back({request.operation, request.immediate, data});
      }
    }
  }
  ASSERT_EQ(sender.outcomes, std::vector(sender.messages.size(), Outcome::success));
  ASSERT_TRUE(receiver.effects == effects);
  ASSERT_TRUE(receiver.written == written);
  ASSERT_EQ(receiver.bytes_written, bytes_written);
  ASSERT_EQ(receiver.word, word);
}

void simulate(u32 seed) {
  constexpr u32 messages = 40;
  std::minstd_rand choose(seed + 1);
  choose.discard(3);
  // Seven retries are not enough for such a network, so the counts are lifted by patience.
  Simulation simulation(seed, Service::rc, roce::psn_mask - choose() % 100,
                        {.timeout = 30us, .patience = 1s},
                        {.fetches = 1U << choose() % 5, .window = 1U << choose() % 8});
  simulation.loss = simulation.below(21);
  simulation.duplication = simulation.below(21);
  simulation.reordering = simulation.below(21);
  simulation.largest_segment = 1 + simulation.below(4);
  const u32 send_depth = 1U << simulation.below(6);
  const u32 receive_depth = 1 + simulation.below(3);
  auto& [left, right] = simulation.ends;
  left.readable = pattern(SimulatedEnd::memory_size, seed);
  right.readable = pattern(SimulatedEnd::memory_size, ~seed);

  while (left.outcomes.size() < messages || right.outcomes.size() < messages) {
    ASSERT_LT(simulation.now, 100ms) << "stuck";
    for (SimulatedEnd& end : simulation.ends) {
      while (end.messages.size() < messages && end.requester.pending() < send_depth) {
        end.post(random_message(simulation));
      }
      if (end.receives < receive_depth && simulation.below(8) == 0) ++end.receives;
    }
    simulation.step();
  }
  left.receives = right.receives = messages;
  simulation.run(100);  // Late duplicates must do nothing.
  expect_once_and_in_order(left, right);
  expect_once_and_in_order(right, left);
}

// ROCE_SEEDS=10000 runs more of them.
TEST(Transport, DeliversOnceAndInOrderOverABadNetwork) {
  const char* const wanted = std::getenv("ROCE_SEEDS");
  const u32 seeds = wanted != nullptr ? std::stoul(wanted) : 200;
  for (u32 seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    simulate(seed);
  }
}

SimulatedEnd::Message message_of(Operation operation, u32 length, u64 address = 0) {
  return {{.operation = operation, .length = length, .address = address},
          fetches(operation) ? Bytes() : pattern(length, length)};
}

TEST(Transport, GivesUpAfterTheRetryCount) {
  Simulation simulation(0, Service::rc, 0, {.timeout = 10us, .retries = 3});
  simulation.loss = 100;
  simulation.ends[0].post(message_of(Operation::send, 1));
  simulation.run(100);
  EXPECT_THAT(simulation.ends[0].outcomes, ElementsAre(Outcome::retries_exceeded));
  EXPECT_EQ(simulation.packets, 4);
}

TEST(Transport, GivesUpAfterTheNotReadyCount) {
  Simulation simulation(0, Service::rc, 0, {.timeout = 1ms, .not_ready_retries = 2});
  simulation.ends[0].post(message_of(Operation::send, 1));
  simulation.run(100);
  EXPECT_THAT(simulation.ends[0].outcomes, ElementsAre(Outcome::not_ready_exceeded));
  EXPECT_EQ(simulation.packets, 6);
}

TEST(Transport, CompletesWhatCameBeforeARefusal) {
  Simulation simulation(0, Service::rc, 0, {.timeout = 1ms});
  auto& [sender, receiver] = simulation.ends;
  sender.post(message_of(Operation::read, 2000));
  sender.post(message_of(Operation::write, 600, SimulatedEnd::memory_size - 599));
  sender.post(message_of(Operation::write, 1));
  simulation.run(100);
  EXPECT_THAT(sender.outcomes, ElementsAre(Outcome::success, Outcome::access_error));
  EXPECT_THAT(receiver.refusals, ElementsAre(roce::Verdict::access_error));
  EXPECT_EQ(receiver.bytes_written, 0);
}

TEST(Transport, UnreliableConnectionDropsOnlyWholeMessages) {
  Simulation simulation(1, Service::uc, roce::psn_mask - 5, {});
  simulation.loss = 20;
  auto& [sender, receiver] = simulation.ends;
  receiver.receives = 100;
  for (u32 i = 0; i < 100; ++i) sender.post(message_of(Operation::send, 600 + i));
  simulation.run(400);
  EXPECT_EQ(sender.outcomes, std::vector(100, Outcome::success));
  EXPECT_THAT(receiver.effects.size(), testing::AllOf(testing::Gt(20), testing::Lt(80)));
  for (const auto& effect : receiver.effects) {
    EXPECT_TRUE(effect.data == pattern(effect.data.size(), effect.data.size()));
  }
}

TEST(Timers, FollowTheSpecificationsTables) {
  EXPECT_EQ(roce::ack_timeout(14), 67108864ns);
  EXPECT_EQ(roce::ack_timeout(0), roce::never);
  const std::pair<u8, Nanoseconds> rows[] = {{0, 655360us}, {1, 10us},   {2, 20us},     {3, 30us},
                                             {5, 60us},     {12, 640us}, {31, 491520us}};
  for (const auto& [code, delay] : rows) EXPECT_EQ(roce::not_ready_delay(code), delay);
}

}  // namespace
}  // namespace softdpa::test
