#include "dpa/heap.h"

#include <gtest/gtest.h>

#include <random>

#include "support/user_program.h"

namespace softdpa::test {
namespace {

using engine::Access;
using engine::Memory;

// What the translator's merged checks rest on: live blocks are allowed to the byte, zero when new,
// and at least min_redzone apart, however they are allocated and freed.
TEST(Heap, KeepsItsInvariantsUnderRandomUse) {
  const isa::DeviceElf elf(
      UserProgram()
          .device("dev.c", "#include <doca_dpa_dev.h>\n__dpa_global__ void f(void) {}\n")
          .device_elf());
  Memory memory(elf);
  dpa::Heap heap(memory, GiB, 0);
  std::mt19937_64 random(1);
  std::vector<isa::AddressRange> blocks;
  const auto expect_fenced = [&](const isa::AddressRange& block) {
    ASSERT_TRUE(memory.allows(block.address, 1, Access::write) &&
                memory.allows(block.address + random() % block.size, 1, Access::write) &&
                memory.allows(block.end() - 1, 1, Access::write));
    for (u64 distance = 0; distance < Memory::min_redzone; ++distance) {
      ASSERT_FALSE(memory.allows(block.address - 1 - distance, 1, Access::read) ||
                   memory.allows(block.end() + distance, 1, Access::read));
    }
  };

  for (int step = 0; step < 6000; ++step) {
    const u64 size = 1 + random() % (random() % 50 == 0 ? 200 * MiB : 5000);
    if (random() % 10 < 7) {
      const bool fits = size <= heap.capacity() - heap.used();
      const std::optional<u64> address = heap.allocate(size, dpa::Allocation::Use::user);
      ASSERT_TRUE(fits || !address);
      if (!address) continue;
      ASSERT_EQ(*address % dpa::Heap::alignment, 0U);
      for (const u64 offset : {u64{0}, size / 2, size - 1})
        ASSERT_EQ(*memory.host(*address + offset), 0);
      for (const u64 offset : {u64{0}, size / 2, size - 1}) *memory.host(*address + offset) = 1;
      ASSERT_NO_FATAL_FAILURE(
          expect_fenced(blocks.emplace_back(isa::AddressRange{*address, size})));
    } else if (!blocks.empty()) {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      ASSERT_TRUE(heap.free(blocks.back().address, dpa::Allocation::Use::user));
      ASSERT_FALSE(
          memory.allows(blocks.back().address + random() % blocks.back().size, 1, Access::read));
      blocks.pop_back();
    }
  }
  ASSERT_GT(blocks.size(), 1024U);
  for (const isa::AddressRange& block : blocks) ASSERT_NO_FATAL_FAILURE(expect_fenced(block));
}

}  // namespace
}  // namespace softdpa::test
