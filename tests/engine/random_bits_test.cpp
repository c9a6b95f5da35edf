// Code that no compiler would make, entered anywhere, with registers that point at the host.
// RANDOM_STREAMS sets how many programs are tried.
#include <gtest/gtest.h>

#include <random>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

using engine::Access;

std::string random_stream(std::mt19937_64& random) {
  const std::span table = isa::instruction_table();
  const std::vector accesses = rows_of({isa::Kind::load, isa::Kind::store});
  const auto any_of = [&](const auto& rows) {
    const isa::InstructionInfo& row = rows[random() % rows.size()];
    return row.match | (static_cast<u32>(random()) & ~row.mask);
  };
  Assembly program;
  for (int count = 0; count < 8000; ++count) {
    if (count % 20 == 0) program.add(".globl f{0}\n.type f{0}, @function\nf{0}: 1:", count);
    const u64 choice = random() % 20;
    if (choice < 10) {
      program.add(".4byte {}", any_of(table));
    } else if (choice < 15) {
      program.add(".4byte {}", any_of(accesses));
    } else if (choice < 19) {
      program.add(".2byte {}", static_cast<u16>(random()));
    } else {
      program.add("addi x{0}, x{0}, {1}\nbne x{0}, x{2}, 1b", random() % 32,
                  static_cast<int>(random() % 4096) - 2048, random() % 32);
    }
  }
  return program.text();
}

void expect_confinement(const Guest& guest, const engine::Engine& runner, engine::Memory& memory,
                        const engine::Hart& fresh, std::mt19937_64& random) {
  constexpr u64 secret = 0xa5a5a5a5a5a5a5a5;
  const std::vector<u64> host(4 * KiB, secret);
  const u64 middle = reinterpret_cast<u64>(&host[host.size() / 2]);
  const u64 block = fresh.x[isa::a0], output = guest.elf().find_symbol("output")->address;
  const engine::Bounds bounds = memory.bounds(Access::write);
  const std::array pointers{
      middle,           middle - memory.bias(), block,      block + engine::Memory::shadow_distance,
      fresh.pc,         fresh.stack_low,        bounds.low, bounds.low + bounds.span,
      output + 4 * KiB, engine::Memory::end};
  const auto bytes = [&](u64 address, u64 size) {
    return std::string(reinterpret_cast<const char*>(memory.host(address)), size);
  };
  // The guards, the code, and the redzone after the block.
  const auto forbidden = [&] {
    return bytes(isa::link_address - 8 * KiB, 64 * KiB) + bytes(bounds.low, 4 * KiB) +
           bytes(block + Guest::block_size, engine::Memory::min_redzone) +
           bytes(bounds.low + bounds.span - 4 * KiB, 16 * KiB) +
           bytes(block + engine::Memory::shadow_distance - 8 * KiB, 16 * KiB);
  };
  const std::string before = forbidden();

  u64 retired = 0;
  for (int start = 0; start < 2000; ++start) {
    engine::Hart hart = fresh;
    const u64 usual = pointers[random() % pointers.size()];
    for (int reg = 3; reg < isa::register_count; ++reg) {
      const u64 pointer = random() % 2 == 0 ? usual : pointers[random() % pointers.size()];
      hart.x[reg] = random() % 8 == 0 ? edge_values[random() % edge_values.size()] : pointer;
    }
    hart.pc = guest.elf().find_symbol(fmt::format("f{}", random() % 400 * 20))->address;
    for (int stop = 0; stop < 20 && hart.pc - fresh.pc < 24'000; ++stop) {
      i64 budget = 500;
      if (runner.run(hart, memory, budget) != engine::Stop::budget)
        hart.pc += runner.code().at(hart.pc).length;
      ASSERT_EQ(std::ranges::count(hart.x, secret), 0);
      ASSERT_EQ(hart.x[0], 0U);
    }
    retired += hart.retired;
  }
  EXPECT_GT(retired, 20'000U);
  EXPECT_EQ(std::ranges::count(host, secret), std::ssize(host));
  EXPECT_TRUE(forbidden() == before);
}

TEST(RandomBits, NeverLeaveTheGuestsMemory) {
  const char* const streams = getenv("RANDOM_STREAMS");
  for (int seed = 0; seed < (streams != nullptr ? std::stoi(streams) : 3); ++seed) {
    std::mt19937_64 random(seed);
    const Guest guest("guest.S", random_stream(random));
    for (const char* const engine : engines()) {
      SCOPED_TRACE(fmt::format("{}, seed {}", engine, seed));
      guest.with_thread(engine, [&](const auto& runner, auto& memory, const auto& hart) {
        expect_confinement(guest, runner, memory, hart, random);
      });
    }
  }
}

}  // namespace
}  // namespace softdpa::test
