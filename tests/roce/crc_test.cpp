#include "roce/crc.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace softdpa::test {
namespace {

u32 crc_bit_by_bit(u32 crc, std::span<const u8> bytes) {
  crc = ~crc;
  for (const u8 byte : bytes) {
    crc ^= byte;
    for (u32 bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  }
  return ~crc;
}

TEST(Crc, ACopyHasTheCrcOfItsSourceAtAnyLengthAndAlignment) {
  std::mt19937 random(1);
  std::vector<u8> noise(4200);
  for (u8& byte : noise) byte = random();
  for (u32 length = 0; length <= 4096; length += length < 800 ? 1 : 16) {
    const std::span<const u8> source = std::span(noise).subspan(random() % 64, length);
    const u32 before = random();
    const u32 offset = random() % 64;
    std::vector<u8> copy(length + 128, 0xee);
    std::vector<u8> expected = copy;
    std::ranges::copy(source, &expected[offset]);
    ASSERT_EQ(roce::copy_and_extend_crc(before, source, &copy[offset]),
              crc_bit_by_bit(before, source))
        << length;
    ASSERT_TRUE(copy == expected) << length;
  }
}

}  // namespace
}  // namespace softdpa::test
