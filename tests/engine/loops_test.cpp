// The edges of what the translator assumes about loops: how many turns are sure to come, and which
// tests can be made once.
#include <gtest/gtest.h>

#include <thread>

#include "assembly.h"
#include "guest.h"
#include "isa/operators.h"

namespace softdpa::test {
namespace {

/// A loop that steps a2 and compares it with a3.
struct Counting {
  isa::InstructionInfo branch;
  bool counter_is_first;
  bool in_words;
  int step;

  std::string text() const {
    return fmt::format("1: addi a4, a4, 1\n{} a2, a2, {}\n{} {}, 1b", in_words ? "addiw" : "addi",
                       step, mnemonic(branch), counter_is_first ? "a2, a3" : "a3, a2");
  }

  bool ends_soon(u64 counter, u64 limit) const {
    for (int turn = 0; turn < 100; ++turn) {
      counter += step;
      if (in_words) counter = isa::operators::sext(counter);
      if ((counter_is_first ? branch.result(counter, limit) : branch.result(limit, counter)) == 0)
        return true;
    }
    return false;
  }
};

std::vector<Counting> every_counting() {
  std::vector<Counting> all;
  for (const isa::InstructionInfo& branch : rows_of({isa::Kind::branch})) {
    for (const int step : {1, -1, 24, -400}) {
      for (int form = 0; form < 4; ++form) all.push_back({branch, form % 2 == 0, form < 2, step});
    }
  }
  return all;
}

TEST(Loops, EndAfterTheRightTurn) {
  Assembly program;
  std::vector<std::string> meanings;
  program.add("la a0, output");
  for (const Counting& loop : every_counting()) {
    std::string cases;
    for (const u64 edge : {u64{0}, u64{1} << 31, u64{1} << 32, u64{1} << 63}) {
      for (const int turns : {-9, 0, 1, 6, 7, 8, 9, 15, 16, 17}) {
        for (const int miss : {0, 1, -1}) {
          const u64 start = edge - 5 * loop.step;
          u64 limit = start + turns * loop.step + miss;
          if (loop.in_words) limit = isa::operators::sext(limit);
          if (!loop.ends_soon(start, limit)) continue;
          cases += fmt::format(".quad {:#x}, {:#x}\n", start, limit);
          meanings.push_back(fmt::format("{}\nfrom {:#x} to {:#x}", loop.text(), start, limit));
        }
      }
    }
    program.add(".data\n.balign 8\n3: {}4:\n.text\nla t0, 3b\nla t1, 4b\nbeq t0, t1, 5f", cases);
    program.add("2: ld a2, 0(t0)\nld a3, 8(t0)\nli a4, 0\n{}", loop.text());
    program.add("sd a4, 0(a0)\naddi a0, a0, 8\naddi t0, t0, 16\nbne t0, t1, 2b\n5:");
  }
  program.add("la t0, output\nsub a0, a0, t0\nret");
  expect_agreement(Guest("guest.S", program.text()),
                   [&](size_t word) { return meanings.at(word); });
}

// Each table lies differently across the block's ends and the narrowest of redzones. Most of its
// indices are allowed, so only a test of all of it finds the rest.
TEST(Loops, FindEveryForbiddenByteOfATable) {
  Assembly program;
  for (const int mask : {15, 255, 511, 2047}) {
    program.add("li s2, -24\n2: add s3, a0, s2\nli t0, 0\nli t1, {}", 7 * (mask + 1));
    program.add("1: andi t2, t0, {}\nadd t2, t2, s3\nlbu t3, 0(t2)\naddi t0, t0, 7", mask);
    program.add("bne t0, t1, 1b\naddi s2, s2, {}\nli t0, 1300\nblt s2, t0, 2b", mask / 4 + 2);
  }
  program.add("ret");
  expect_same_history(Guest("guest.S", program.text()), 1000);
}

TEST(Loops, NeverWriteToConstants) {
  Assembly program;
  for (const char* base : {"constants", "variables"}) {
    for (const char* pointer : {"addi t2, s3, 1", "andi t2, t0, 7\nadd t2, t2, s3"}) {
      program.add("la s3, {}\nli t0, 20", base);
      program.add("1: lbu t3, 0(s3)\n{}\nsb t0, 0(t2)\naddi t0, t0, -1\nbnez t0, 1b", pointer);
    }
  }
  program.add("ret\n.section .rodata\nconstants: .zero 16\n.data\nvariables: .zero 16");
  expect_same_history(Guest("guest.S", program.text()), 41);
}

TEST(Loops, StaticTablesEndWhereTheDataDoes) {
  Assembly program;
  for (const char* access : {"lbu t3, 0(t2)", "ld t3, 0(t2)", "sb t0, 0(t2)"}) {
    for (const int before_end : {7, 15, 16, 22, 23}) {
      program.add("li t0, 16\n1: la t2, output + (4 << 20) - {}\nandi t3, t0, 15\nadd t2, t2, t3",
                  before_end);
      program.add("{}\naddi t0, t0, -1\nbnez t0, 1b", access);
    }
  }
  program.add("ret");
  expect_same_history(Guest("guest.S", program.text()), 40);
}

TEST(Loops, SeeATableFreedWhileTheyRun) {
  Assembly program;
  program.add("li t0, -1\n1: andi t2, t0, 63\nadd t2, t2, a2\nlbu t3, 0(t2)\nsd t0, 0(a0)");
  program.add("addi t0, t0, -1\nbnez t0, 1b\nret");
  const Guest guest("guest.S", program.text());
  for (const char* name : engines()) {
    guest.with_thread(name, [](const auto& runner, engine::Memory& memory, engine::Hart& hart) {
      const u64 progress = hart.x[isa::a0] + memory.bias();
      const isa::AddressRange table{
          hart.x[isa::a0] + Guest::block_size + engine::Memory::min_redzone, Guest::block_size};
      hart.x[isa::a0 + 2] = table.address;
      const std::jthread host([&] {
        while (engine::load_racy<u64>(progress) == 0) std::this_thread::yield();
        memory.hide(table);
      });
      i64 budget = i64{1} << 62;
      EXPECT_EQ(runner.run(hart, memory, budget), engine::Stop::fault);
      EXPECT_TRUE(table.contains(hart.fault.address));
    });
  }
}

TEST(Loops, OverflowTheStackAtTheSameStep) {
  Assembly program;
  program.add("mv s1, sp\nli t0, 100\n1: addi t1, t1, 3\naddi sp, sp, -96\nsd t1, 0(sp)");
  program.add("addi t0, t0, -1\nbnez t0, 1b\nmv sp, s1\nret");
  expect_same_history(Guest("guest.S", program.text()), 10);
}

}  // namespace
}  // namespace softdpa::test
