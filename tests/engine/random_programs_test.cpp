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

enum class Mix {
  everything,
  idioms,  ///< What the translator rewrites, with no branch or atomic to stop it.
};

class RandomProgram : public Assembly {
 public:
  /// Accesses stay within `reach` bytes after base_register.
  RandomProgram(u64 seed, int reach, Mix mix = Mix::everything)
      : random_(seed), reach_(reach), mix_(mix) {}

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
      if (mix_ == Mix::idioms && choice < 9) {
        idiom();
      } else if (mix_ == Mix::idioms && choice > 16) {
        indexed_access();
      } else if (choice < 13) {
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
    const isa::InstructionInfo row =
        pick(below(6) == 0 && mix_ == Mix::everything ? atomics_ : accesses_);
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

  void idiom() {
    // 0 and 1 are written, 2 and 3 read, and the rest are numbers.
    static constexpr std::array<std::string_view, 22> idioms{
        "mv x{0}, x{2}",
        "mv x{0}, x{1}\nmv x{1}, x{2}",
        "li x{0}, {4:#x}",
        "li x{0}, {5}",
        "addi x{0}, x{0}, {5}",
        "addi x{0}, x{2}, {5}",
        "addiw x{0}, x{0}, {5}",
        "addi x{0}, x{2}, {5}\nzext.w x{1}, x{0}",
        "sext.w x{0}, x{2}",
        "zext.w x{0}, x{2}",
        "slli x{0}, x{2}, {6}\nsrli x{1}, x{0}, {6}",
        "slli x{0}, x{2}, {6}\nsrli x{0}, x{0}, {7}",
        "slli x{0}, x{2}, 32\nsrli x{0}, x{0}, {7}",
        "slli x{0}, x{2}, {6} % 5\nadd x{0}, x{3}, x{0}",
        "sh2add x{0}, x{2}, x{3}\naddi x{1}, x{2}, {5}\nsh2add x{1}, x{1}, x{3}",
        "rev8 x{0}, x{2}\nsrli x{0}, x{0}, 32",
        "roriw x{0}, x{2}, {6} % 32\naddw x{1}, x{3}, x{2}\nxor x{0}, x{0}, x{1}",
        "srliw x{0}, x{2}, {6} % 32\nsllw x{1}, x{3}, x{2}\nand x{0}, x{0}, x{1}",
        "srli x{0}, x{2}, {6}\nsrli x{1}, x{3}, {7}\nmul x{0}, x{0}, x{1}\nsext.w x{0}, x{0}",
        "srli x{0}, x{2}, {6}\nsrli x{1}, x{3}, {7}\nsh1add x{0}, x{0}, x{1}\nzext.w x{0}, x{0}",
        "srli x{0}, x{2}, {6}\nsrli x{1}, x{3}, {7}\nor x{0}, x{0}, x{1}\nandi x{0}, x{0}, {5}",
        "addi sp, sp, -32\nsd x{2}, 8(sp)\nlw x{0}, 12(sp)\naddi sp, sp, 32"};
    const int first = target(), second = target(), third = source(), fourth = source();
    const u64 wide = pick(edge_values);
    const int narrow = below(2) == 0 ? below(4096) - 2048 : (1 << below(12)) - 1;
    const int shift = below(64), other_shift = below(64);
    add(fmt::runtime(pick(idioms)), first, second, third, fourth, wide, narrow, shift, other_shift);
  }

  /// An access, or a change in memory, at an index of up to reach_ bytes. Some indices are loaded.
  void indexed_access() {
    const int pointer = std::max(target(), 3), data = target(), shift = below(4);
    int index = source();
    if (below(2) == 0) add("lbu x{}, {}(x{})", index = pointer, below(reach_), base_register);
    add("andi x{}, x{}, {}", pointer, index, (reach_ >> shift) - 1);
    add("slli x{0}, x{0}, {1}\nadd x{0}, x{0}, x{2}", pointer, shift, base_register);
    const int offset = below(16);
    if (below(2) == 0 || data == pointer) {
      const isa::InstructionInfo row = pick(accesses_);
      return add("{} x{}, {}(x{})", mnemonic(row), data == pointer ? 0 : data, offset, pointer);
    }
    constexpr std::array changes{"add", "addw", "sub", "subw", "xor", "or", "and", "mul"};
    const char width = "bhwd"[below(4)];
    add("l{} x{}, {}(x{})", below(8) == 0 ? 'h' : width, data, offset, pointer);
    std::array operands{data, source()};
    if (below(2) == 0) std::swap(operands[0], operands[1]);
    if (below(3) == 0) {
      add("addi x{0}, x{0}, {1}", data, below(4096) - 2048);
    } else {
      add("{} x{}, x{}, x{}", pick(changes), data, operands[0], operands[1]);
    }
    add("s{} x{}, {}(x{})", width, data, offset + (below(8) == 0 ? 1 : 0), pointer);
    if (below(2) == 0) add("li x{}, 1", data);
  }

  std::mt19937_64 random_;
  int reach_;
  Mix mix_;
  std::array<int, 5> favourites_{10, 11, 12, 13, 14};
  const std::vector<isa::InstructionInfo> computations_ = rows_of({Kind::compute});
  const std::vector<isa::InstructionInfo> branches_ = rows_of({Kind::branch});
  const std::vector<isa::InstructionInfo> accesses_ = rows_of({Kind::load, Kind::store});
  const std::vector<isa::InstructionInfo> atomics_ = rows_of({Kind::atomic});
};

class RandomPrograms : public testing::TestWithParam<int> {};

void expect_agreement_of(RandomProgram program, int turns) {
  constexpr int stretches = 300, stretch_bytes = 1024;
  program.add("addi sp, sp, -16\nsd ra, 0(sp)\nla x{}, output", base_register);
  for (int stretch = 0; stretch < stretches; ++stretch) {
    if (stretch % 2 == 0) program.fill_registers();
    program.instructions(10);
    program.loop(turns, 1 + program.below(30), 8, stretch % 4 == 0 ? "call leaf" : "");
    for (int reg = 3; reg < 32; ++reg)
      program.add("sd x{}, {}(x{})", reg, 600 + 8 * reg, base_register);
    program.add("addi x{0}, x{0}, {1}", base_register, stretch_bytes - turns * 8);
  }
  program.add("ld ra, 0(sp)\naddi sp, sp, 16\nli a0, {}\nret\nleaf:", stretches * stretch_bytes);
  program.instructions(20);
  program.add("ret");
  expect_agreement(Guest("guest.S", program.text()),
                   [](size_t word) { return fmt::format("stretch {}", 8 * word / stretch_bytes); });
}

TEST_P(RandomPrograms, AgreeWithQemu) {
  expect_agreement_of(RandomProgram(GetParam(), 512), 3);
}

TEST_P(RandomPrograms, IdiomsAgreeWithQemu) {
  expect_agreement_of(RandomProgram(GetParam(), 512, Mix::idioms), 19);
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

  expect_same_history(Guest("guest.S", program.text()), 500);
}

// The same, in loops that are unrolled and simplified, and that have more values than registers.
TEST_P(RandomPrograms, IdiomsFaultAtTheSamePlacesOnBothEngines) {
  RandomProgram program(GetParam(), 8 << GetParam() % 7, Mix::idioms);
  program.add("addi sp, sp, -16\nsd a0, 0(sp)");
  for (int stretch = 0; stretch < 400; ++stretch) {
    if (stretch % 2 == 0) program.fill_registers();
    program.add("ld x{0}, 0(sp)\naddi x{0}, x{0}, {1}", base_register, 8 * program.below(125));
    if (stretch % 20 == 0)
      program.add("binvi x{0}, x{0}, {1}", base_register, 12 + program.below(52));
    constexpr std::array steps{0, 0, 0, 1, 4, -8, 40, -264, 1016, -2040};
    program.loop(1 + program.below(40), 1 + program.below(stretch % 8 == 0 ? 70 : 8),
                 program.pick(steps));
    program.add("ebreak");
  }
  program.add("addi sp, sp, 16\nret");
  expect_same_history(Guest("guest.S", program.text()), 1000);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomPrograms, testing::Range(0, 7));

}  // namespace
}  // namespace softdpa::test
