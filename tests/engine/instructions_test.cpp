// Every instruction, with edge operands, against qemu.
#include <gtest/gtest.h>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

using isa::Kind;

/// A program that appends words to the output, through t6, and knows what each is the result of.
class Recorder : public Assembly {
 public:
  Recorder() { add("la t6, output"); }

  void record(std::string_view reg, const std::string& what, size_t times = 1) {
    add("sd {}, 0(t6)\naddi t6, t6, 8", reg);
    meanings_.insert(meanings_.end(), times, what);
  }

  /// Runs `code` with each pair of edge values in a0 and a1, and records a2.
  void for_edge_pairs(const std::string& code) {
    const size_t bytes = sizeof edge_values;
    add("la t0, edges\naddi t2, t0, {0}\n1: addi t1, t2, -{0}\n2: ld a0, 0(t0)\nld a1, 0(t1)\n{1}",
        bytes, code);
    record("a2", code, edge_values.size() * edge_values.size());
    add("addi t1, t1, 8\nbne t1, t2, 2b\naddi t0, t0, 8\nbne t0, t2, 1b");
  }

  void check() {
    add("la a0, output\nsub a0, t6, a0\nret\n.data\n.balign 8\nedges:");
    for (const u64 value : edge_values) add(".quad {:#x}", value);
    add("scratch:");
    for (int byte = 0; byte < 1024; ++byte) add(".byte {}", (byte * 167 + byte / 7) % 256);
    expect_agreement(Guest("guest.S", text()), [&](size_t word) { return meanings_.at(word); });
  }

 private:
  std::vector<std::string> meanings_;
};

TEST(Instructions, Computations) {
  Recorder program;
  for (const isa::InstructionInfo& row : rows_of({Kind::compute})) {
    for (const int imm : edge_immediates(row)) {
      program.for_edge_pairs(compute_text(row, 12, 10, 11, imm));
      // With rd as rs1, the assembler compresses what it can.
      program.for_edge_pairs(compute_text(row, 10, 10, 11, imm) + "\nmv a2, a0");
    }
  }
  program.check();
}

TEST(Instructions, CtzwIgnoresTheUpperHalf) {
  Assembly program;
  program.add("slli a2, a1, 40\nctzw a2, a2\nli a0, 0\nret");
  const Guest guest("guest.S", program.text());
  for (const char* engine : engines()) EXPECT_EQ(guest.run(engine).hart.x[12], 32U);
}

TEST(Instructions, Branches) {
  Recorder program;
  for (const isa::InstructionInfo& row : rows_of({Kind::branch})) {
    for (const char* operands : {"a0, a1", "a0, zero", "zero, a1", "zero, zero"}) {
      program.for_edge_pairs(
          fmt::format("li a2, 1\n{} {}, 3f\nli a2, 0\n3:", mnemonic(row), operands));
    }
  }
  program.check();
}

TEST(Instructions, LoadsAndStoresAtEveryAlignment) {
  Recorder program;
  for (const isa::InstructionInfo& row : rows_of({Kind::load, Kind::store})) {
    for (const int offset : {-2048, -1, 0, 1, 3, 4, 8, 2047}) {
      const std::string access = fmt::format("{} a1, {}(a3)", mnemonic(row), offset);
      program.for_edge_pairs(
          fmt::format("la a4, scratch\nandi a5, t1, 0x38\nsrli a5, a5, 3\nadd a4, a4, a5\nli a3, "
                      "{}\nsub a3, a4, a3\nsd a0, 0(a4)\n{}\n{}",
                      offset, access, row.kind == Kind::load ? "mv a2, a1" : "ld a2, 0(a4)"));
    }
  }
  program.check();
}

TEST(Instructions, Atomics) {
  Recorder program;
  const auto with_old_and_new = [&](const std::string& code) {
    for (const char* result : {"", "ld a2, 0(a3)"})
      program.for_edge_pairs(fmt::format("la a3, scratch\nsd a0, 0(a3)\n{}\n{}", code, result));
  };
  for (const isa::InstructionInfo& row : rows_of({Kind::atomic})) {
    for (const char* order : {"", ".aqrl"})
      with_old_and_new(fmt::format("{}{} a2, a1, (a3)", mnemonic(row), order));
  }
  for (const char width : {'w', 'd'}) {
    with_old_and_new(fmt::format("lr.{0} a2, (a3)\nsc.{0} a4, a1, (a3)", width));
    with_old_and_new(fmt::format("lr.{0}.aq a4, (a3)\nsc.{0}.rl a2, a1, (a3)", width));
    with_old_and_new(
        fmt::format("lr.{0} a4, (a3)\nsc.{0} a4, a0, (a3)\nsc.{0} a2, a1, (a3)", width));
    with_old_and_new(fmt::format("addi a5, a3, 8\nlr.{0} a4, (a5)\nsc.{0} a2, a1, (a3)", width));
  }
  with_old_and_new("fence\nfence.i\nfence.tso\nfence r, w\nfence o, i\nmv a2, a0");
  program.check();
}

TEST(Instructions, JumpsAtEveryDistance) {
  Recorder program;
  // What is jumped over is illegal, so any bit of an offset that is misread ends the run.
  for (int gap = 2; gap < 1 << 15; gap *= 2) {
    for (const char* jump : {"j", "jal a2,", "beqz a0,", "bnez a1,", "bltu a0, a1,"}) {
      if (gap > 2048 && jump[0] == 'b') continue;
      program.add("li a0, 0\nli a1, 1\nli a2, 0\n{0} 2f\n1: j 3f\n.zero {1}\n2: {0} 1b\n3:", jump,
                  gap - 2);
      program.record("a2", fmt::format("{} over {}", jump, gap));
    }
  }
  program.add("mv t5, ra");
  for (const char* jump :
       {"jalr a0", "jr a0", "jalr a0, 1(a0)", "addi a0, a0, 2047\njalr ra, -2047(a0)",
        "mv ra, a0\nret", "mv ra, a0\njalr ra"}) {
    program.add("li ra, 0\nla a0, 1f\n{}\nunimp\n1: xor a2, a0, ra", jump);
    program.record("a2", jump);
  }
  program.add("mv ra, t5");
  program.check();
}

TEST(Instructions, EveryCompressedComputation) {
  Recorder program;
  for (u32 encoding = 0; encoding <= 0xffff; ++encoding) {
    const std::array<u8, 2> bytes{static_cast<u8>(encoding), static_cast<u8>(encoding >> 8)};
    const isa::Instruction instruction = isa::decode(bytes);
    // All immediates and operations, on registers that this program can spare.
    const auto is_spare = [](u8 reg) { return reg == 0 || reg == 10 || reg == 13; };
    if (instruction.info().kind != Kind::compute || !is_spare(instruction.rd) ||
        !is_spare(instruction.rs1) || !is_spare(instruction.rs2))
      continue;
    program.add("la a4, scratch\nld a0, {}(a4)\nld a3, 8(a4)\n.2byte {:#x}\nsub a2, a0, a3",
                encoding % 1000, encoding);
    program.record("a2", fmt::format("{:#x}", encoding));
  }
  program.check();
}

TEST(Instructions, EveryCompressedOffset) {
  Recorder program;
  program.add("la a0, scratch\naddi sp, sp, -1024");
  for (int offset = 0; offset < 1024; offset += 8)
    program.add("ld a1, {0}(a0)\nsd a1, {0}(sp)", offset);
  const auto add_and_record = [&](const std::string& code) {
    program.add("{}", code);
    program.record("a2", code);
  };
  for (int step = 0; step < 64; ++step) {
    add_and_record(fmt::format("c.lwsp a2, {}(sp)", 4 * step));
    add_and_record(fmt::format("c.ldsp a2, {}(sp)", 8 * step));
    add_and_record(fmt::format("c.lw a2, {}(a0)", 4 * (step % 32)));
    add_and_record(fmt::format("c.ld a2, {}(a0)", 8 * (step % 32)));
    for (const auto& [store, offset, base] : {std::tuple{"swsp", 4 * step, "sp"},
                                              {"sdsp", 8 * step, "sp"},
                                              {"sw", 4 * (step % 32), "a0"},
                                              {"sd", 8 * (step % 32), "a0"}}) {
      add_and_record(fmt::format("not a2, a2\nc.{0} a2, {1}({2})\naddi a3, {2}, {1}\nld a2, 0(a3)",
                                 store, offset, base));
    }
    if (step != 32)
      add_and_record(
          fmt::format("mv a3, sp\nc.addi16sp sp, {}\nsub a2, sp, a3\nmv sp, a3", 16 * (step - 32)));
  }
  for (int offset = 4; offset < 1024; offset += 4)
    add_and_record(fmt::format("c.addi4spn a2, sp, {}\nsub a2, a2, sp", offset));
  program.add("addi sp, sp, 1024");
  program.check();
}

TEST(Instructions, CountersRiseAndInstretIsExact) {
  Assembly program;
  program.add(
      "rdcycle s2\nrdtime s3\nrdinstret s4\nli t0, 1000\n1: addi t0, t0, -1\nbnez t0, "
      "1b\nrdinstret s5\nrdtime s6\nrdcycle s7\nli a0, 0\nret");
  const Guest guest("guest.S", program.text());
  for (const char* engine : engines()) {
    const auto x = guest.run(engine).hart.x;
    EXPECT_EQ(x[20], 2U);
    EXPECT_EQ(x[21] - x[20], 2002U);
    // 1,800 cycles to the microsecond.
    EXPECT_LE(x[18] / 1800, x[19]);
    EXPECT_LE(x[19], x[22]);
    EXPECT_LE(x[22], x[23] / 1800);
  }
}

}  // namespace
}  // namespace softdpa::test
