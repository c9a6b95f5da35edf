// Seeded random programs. They reach what single instructions cannot: every mix of registers that
// the translator keeps in the host's or in memory, loops with maps of their own, and merged checks.
#include <gtest/gtest.h>

#include <random>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

using isa::Kind;

/// x1, x2 and these keep their jobs. Any other register takes random results.
constexpr int base_register = 9;
constexpr int loop_register = 18;

class RandomProgram : public Assembly {
 public:
  /// Accesses stay within `reach` bytes after base_register.
  RandomProgram(u64 seed, int reach) : random_(seed), reach_(reach) {}

  int below(size_t bound) { return static_cast<int>(random_() % bound); }

  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

  void fill_registers() {
    for (int reg = 3; reg < 32; ++reg) {
      if (reg != base_register)
        add("li x{}, {:#x}", reg, below(2) == 0 ? pick(edge_values) : random_());
    }
  }

  /// A few registers are the favourites of each stretch of code, so that operands often coincide.
  void change_favourites() {
    for (int& favourite : favourites_) favourite = below(32);
  }

  void instructions(int count) {
    for (; count > 0; --count) {
      const int choice = below(20);
      if (choice < 13) {
        const isa::InstructionInfo row = pick(computations_);
        add("{}", compute_text(row, target(), source(), source(), pick(edge_immediates(row))));
      } else if (choice < 19) {
        access();
      } else {
        add("{} x{}, x{}, 1f\naddi x{}, x{}, 5\n1:", mnemonic(pick(branches_)), source(), source(),
            target(), source());
      }
    }
  }

  /// `step` moves the base register on each turn.
  void loop(int turns, int length, int step, std::string_view extra = {}) {
    change_favourites();
    add("li x{}, {}\n2:", loop_register, turns);
    instructions(length);
    add("{2}\naddi x{0}, x{0}, {3}\naddi x{1}, x{1}, -1\nbnez x{1}, 2b", base_register,
        loop_register, extra, step);
  }

 private:
  int any_register() { return below(4) == 0 ? below(32) : pick(favourites_); }

  /// qemu has its stack and its return address elsewhere.
  int source() {
    const int reg = any_register();
    return reg == isa::ra || reg == isa::sp ? 0 : reg;
  }

  int target() {
    const int reg = source();
    return reg == base_register || reg == loop_register ? 10 : reg;
  }

  void access() {
    const isa::InstructionInfo row = pick(below(6) == 0 ? atomics_ : accesses_);
    const int offset = below(reach_) & (row.kind == Kind::atomic ? -8 : -1);
    const int pointer = std::max(target(), 3);
    if (row.kind == Kind::atomic) {
      return add("addi x{0}, x{1}, {2}\n{3} x{4}, x{5}, (x{0})", pointer, base_register, offset,
                 mnemonic(row), target(), source());
    }
    const int data = row.kind == Kind::load ? target() : source();
    if (below(2) == 0) return add("{} x{}, {}(x{})", mnemonic(row), data, offset, base_register);
    const int detour = below(2048) - 1024;
    add("addi x{0}, x{1}, {2}\n{3} x{4}, {5}(x{0})", pointer, base_register, detour, mnemonic(row),
        data, offset - detour);
  }

  std::mt19937_64 random_;
  int reach_;
  std::array<int, 5> favourites_{10, 11, 12, 13, 14};
  const std::vector<isa::InstructionInfo> computations_ = rows_of({Kind::compute});
  const std::vector<isa::InstructionInfo> branches_ = rows_of({Kind::branch});
  const std::vector<isa::InstructionInfo> accesses_ = rows_of({Kind::load, Kind::store});
  const std::vector<isa::InstructionInfo> atomics_ = rows_of({Kind::atomic});
};

class RandomPrograms : public testing::TestWithParam<int> {};

TEST_P(RandomPrograms, AgreeWithQemu) {
  constexpr int stretches = 300, stretch_bytes = 1024;
  RandomProgram program(GetParam(), 512);
  program.add("addi sp, sp, -16\nsd ra, 0(sp)\nla x{}, output", base_register);
  for (int stretch = 0; stretch < stretches; ++stretch) {
    if (stretch % 2 == 0) program.fill_registers();
    program.instructions(10);
    program.loop(3, 1 + program.below(30), 8, stretch % 4 == 0 ? "call leaf" : "");
    for (int reg = 3; reg < 32; ++reg)
      program.add("sd x{}, {}(x{})", reg, 600 + 8 * reg, base_register);
    program.add("addi x{0}, x{0}, {1}", base_register, stretch_bytes - 3 * 8);
  }
  program.add("ld ra, 0(sp)\naddi sp, sp, 16\nli a0, {}\nret\nleaf:", stretches * stretch_bytes);
  program.instructions(20);
  program.add("ret");
  expect_agreement(Guest("guest.S", program.text()),
                   [](size_t word) { return fmt::format("stretch {}", 8 * word / stretch_bytes); });
}

/// Runs on from every fault at the next instruction, and lists all that could be seen at each stop.
std::vector<std::string> history_of(const Guest& guest, const char* engine) {
  std::vector<std::string> history;
  guest.with_thread(
      engine, [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
        const std::string_view block(
            reinterpret_cast<const char*>(memory.host(hart.x[isa::a0] - 2 * KiB)), 6 * KiB);
        for (engine::Stop stop{}; stop != engine::Stop::returned;) {
          i64 budget = 1'000'000'000;
          stop = runner.run(hart, memory, budget);
          const std::hash<std::string_view> hash;
          history.push_back(fmt::format(
              "pc {:x} after {}: address {:x}, registers {:x}, memory {:x}", hart.pc, hart.retired,
              hart.fault.address,
              hash({reinterpret_cast<const char*>(hart.x.data()), sizeof hart.x}), hash(block)));
          hart.pc += runner.code().at(hart.pc).length;
        }
      });
  return history;
}

// Pointers walk off both ends of a block, over the narrowest of redzones and into the next block,
// and out of the address space.
TEST_P(RandomPrograms, FaultAtTheSamePlacesOnBothEngines) {
  RandomProgram program(GetParam(), 8 << GetParam() % 7);
  program.add("addi sp, sp, -16\nsd a0, 0(sp)");
  program.fill_registers();
  for (int stretch = 0; stretch < 300; ++stretch) {
    program.add("ld x{0}, 0(sp)\naddi x{0}, x{0}, {1}", base_register, 8 * program.below(125));
    if (stretch % 20 == 0)
      program.add("binvi x{0}, x{0}, {1}", base_register, 12 + program.below(52));
    const int step = stretch % 10 == 5 ? 2040 : 8 * program.below(20);
    program.loop(step == 2040 ? 200 : 12, 1 + program.below(8),
                 program.below(2) == 0 ? step : -step);
  }
  program.add("addi sp, sp, 16\nret");

  const Guest guest("guest.S", program.text());
  const std::vector<std::string> expected = history_of(guest, "interpreter");
  ASSERT_GT(expected.size(), 500U);
  const std::vector<std::string> actual = history_of(guest, engines().back());
  for (size_t index = 0; index < expected.size(); ++index)
    ASSERT_EQ(actual.at(index), expected[index]);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomPrograms, testing::Range(0, 7));

}  // namespace
}  // namespace softdpa::test
