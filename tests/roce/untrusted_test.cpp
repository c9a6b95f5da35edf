#include <gtest/gtest.h>

#include <random>

#include "untrusted_input.h"

namespace softdpa::test {
namespace {

TEST(UntrustedInput, DamagedPacketsAreRefusedOrHarmless) {
  std::mt19937 random(1);
  u32 accepted = 0;
  for (u32 round = 0; round < 3000; ++round) {
    std::vector<u8> input;
    for (u32 count = 0; count < 6; ++count) {
      const roce::Packet packet{.opcode = u8(random() % 24 | (round % 4) << 5),
                                .syndrome = u8(random()),
                                .psn = u32(random() % 4),
                                .length = std::array{0U, 8U, 256U, 301U}[random() % 4],
                                .total = u32(random() % 1200),
                                .address = random() % 1200};
      const roce::TransportHeaders headers(packet);
      const size_t size = headers.bytes().size() + packet.length + padding_of(packet);
      input.push_back(size / 4);
      const size_t start = input.size();
      input.resize(start + size);
      std::ranges::copy(headers.bytes(), &input[start]);
      if (random() % 4 == 0) input[start + random() % headers.bytes().size()] = random();
    }
    ASSERT_NO_THROW(accepted += check_untrusted_input(input)) << round;
  }
  EXPECT_GT(accepted, 3000);
}

TEST(UntrustedInput, AnyConnectionMessageIsReadTheSameWhenWrittenAgain) {
  std::mt19937 random(2);
  for (u32 round = 0; round < 2000; ++round) {
    roce::Mad mad = roce::encode({.kind = roce::CmKind(0x10 + round % 9)});
    for (size_t index = 18; index < mad.size(); ++index) mad[index] = random();
    ASSERT_TRUE(check_cm_message(mad)) << round;
  }
}

}  // namespace
}  // namespace softdpa::test
