// Where threads can start and stop, and what the translator carries from one block to the next.
#include <gtest/gtest.h>

#include <random>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

/// Branches, loops and calls, among which a few pointers are used, stepped, copied and spoilt.
class PointerMaze : public Assembly {
 public:
  explicit PointerMaze(u64 seed) : random_(seed) {
    add("mv s1, ra\nli s2, {}\nli s3, 4", random_());
    add("again: la a2, constants\nmv a3, a0\nmv a4, a0");
    statements(400, 0);
    add("addi s3, s3, -1\nbeqz s3, 1f\nj again\n1: jr s1");
    add("spoil: li a2, 8\nla a3, constants\nret");
    add(".section .rodata\nconstants: .zero 64");
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  std::string pointer() { return fmt::format("a{}", 2 + below(3)); }

  void statements(int count, int depth) {
    for (; count > 0; --count) {
      const int choice = below(depth < 3 ? 20 : 14);
      const std::string first = pointer(), second = pointer();
      if (choice < 6) {
        add("{} t0, {}({})", below(2) == 0 ? "lbu" : "sb", below(32), first);
      } else if (choice < 7) {
        add("andi t1, s2, 15\nadd t1, t1, {}\n{} t0, 0(t1)", first, below(2) == 0 ? "lbu" : "sb");
      } else if (choice < 10) {
        constexpr std::array steps{0, 0, 1, 2040, -2040};
        add("addi {}, {}, {}", first, below(2) == 0 ? first : second, steps[below(steps.size())]);
      } else if (choice < 13) {
        constexpr std::array values{"mv {}, a0", "mv {}, a0", "la {}, constants", "li {}, 64"};
        add(fmt::runtime(values[below(values.size())]), first);
      } else if (choice < 14) {
        add("{}", below(2) == 0 ? "call spoil" : "addi t0, t0, 1");
      } else {
        compound(choice < 18, depth);
      }
    }
  }

  void compound(bool is_branch, int depth) {
    const int label = labels_++;
    if (is_branch) {
      add("rori s2, s2, 7\nbltz s2, label{}", label);
      statements(1 + below(3), depth + 1);
      return add("label{}:", label);
    }
    add("li s{}, {}\nlabel{}:", 4 + depth, depth == 0 ? 1 + below(80) : 3, label);
    statements(1 + below(3), depth + 1);
    add("addi s{0}, s{0}, -1\nbnez s{0}, label{1}", 4 + depth, label);
  }

  std::mt19937_64 random_;
  int labels_ = 0;
};

TEST(Control, PointersAreTestedOnEveryPath) {
  for (u64 seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    ASSERT_NO_FATAL_FAILURE(expect_same_history(Guest("guest.S", PointerMaze(seed).text()), 1000));
  }
}

// Between its accesses the pointer leaps the guard, one small step at a time.
TEST(Control, SmallStepsAddUp) {
  Assembly program;
  for (const char* turn : {"", "beqz t1, 2f\nnop\n2:"}) {
    program.add("li t1, 3\nmv a2, a0\n3: lbu t3, 0(a2)\nbeqz a0, 4f\n4: li t0, 200");
    program.add("1: addi a2, a2, 2040\n{}\naddi t0, t0, -1\nbnez t0, 1b", turn);
    program.add("addi t1, t1, -1\nbnez t1, 3b");
  }
  program.add("mv a2, a0\nlbu t3, 0(a2)\n.rept 200\naddi a2, a2, 2040\nbeqz a0, 1f\n1:\n.endr");
  program.add("lbu t3, 0(a2)\nret");
  expect_same_history(Guest("guest.S", program.text()), 6);
}

// Each table that is used twice keeps a value beside the guest's registers, until they no longer
// fit.
TEST(Control, AnyNumberOfValuesCanBeLive) {
  Assembly program;
  for (int tables = 1; tables <= 20; ++tables) {
    for (int table = 0; table < tables; ++table) program.add("addi x{}, a0, {}", 12 + table, table);
    program.add("ebreak");
    for (int use = 0; use < 2 * tables; ++use)
      program.add("lbu t0, {}(a0)\nadd t1, t0, x{}\nsb a1, 1(t1)", use, 12 + use % tables);
    program.add("addi a1, a1, 7\nebreak");
  }
  program.add("ret");
  expect_same_history(Guest("guest.S", program.text()), 41);
}

TEST(Control, AJumpIntoAnInstructionRunsItsSecondHalf) {
  Assembly program;
  // The upper half of this lui is c.li a3, 5.
  program.add("li a2, 0\nli a3, 0\nj 1f + 2\n1: lui a2, 0x46950\nadd a4, a3, a3\nli a0, 0\nret");
  const Guest guest("guest.S", program.text());
  for (const char* engine : engines()) {
    for (const i64 quantum : {1, 4, 100}) {
      const engine::Hart hart = guest.run(engine, quantum).hart;
      EXPECT_EQ(std::tuple(hart.x[12], hart.x[14], hart.retired), std::tuple(0U, 10U, 7U));
    }
  }
}

TEST(Control, ABranchOutOfTheCodeFaultsOnlyIfTaken) {
  Assembly program;
  program.add("li a2, 1\nbeq a2, zero, . + 4000\nli a2, 2\nbne a2, zero, . + 4000\nret");
  const Guest guest("guest.S", program.text());
  for (const char* engine : engines()) {
    const GuestRun run = guest.run(engine);
    EXPECT_EQ(run.stop, engine::Stop::fault);
    EXPECT_EQ(run.hart.fault.kind, engine::FaultKind::jump);
    EXPECT_EQ(run.hart.fault.address, run.hart.pc + 4000);
    EXPECT_EQ(run.hart.retired, 3U);
  }
}

TEST(Control, TheInterpreterStopsAfterExactlyItsBudget) {
  Assembly program;
  program.add("1: addi a2, a2, 3\nsd a2, 8(a0)\nld a3, 8(a0)\nandi a4, a3, 4\nbeqz a4, 1b");
  program.add("xor a5, a5, a3\nrdinstret a6\nj 1b");
  const Guest guest("guest.S", program.text());
  for (const i64 count : {1, 2, 3, 4, 5, 6, 7, 1023, 1024, 1025, 5000}) {
    const engine::Hart stepped = guest.run("interpreter", 1, count).hart;
    const engine::Hart run = guest.run("interpreter", count, 1).hart;
    EXPECT_EQ(std::tuple(run.retired, run.pc, run.x),
              std::tuple(static_cast<u64>(count), stepped.pc, stepped.x));
  }
}

}  // namespace
}  // namespace softdpa::test
