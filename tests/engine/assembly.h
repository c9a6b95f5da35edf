// What the tests need to write assembly for each row of the instruction table. They write
// mnemonics, so that the table's encodings are checked against the assembler's.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace softdpa::test {

inline constexpr std::array<u64, 24> edge_values{0,
                                                 1,
                                                 2,
                                                 7,
                                                 31,
                                                 32,
                                                 33,
                                                 63,
                                                 64,
                                                 0x80,
                                                 0xff,
                                                 0x8000,
                                                 0x7fffffff,
                                                 0x80000000,
                                                 0xffffffff,
                                                 0x100000000,
                                                 0x7fffffffffffffff,
                                                 0x8000000000000000,
                                                 0x8000000000000001,
                                                 0xffffffff80000000,
                                                 0xfffffffffffffffe,
                                                 0xffffffffffffffff,
                                                 0x0123456789abcdef,
                                                 0xfe00ba98007654c1};

inline std::string mnemonic(const isa::InstructionInfo& row) {
  std::string name(row.name);
  std::ranges::replace(name, '_', '.');
  if (name.back() == '.') name.pop_back();
  return name;
}

inline std::vector<isa::InstructionInfo> rows_of(std::initializer_list<isa::Kind> kinds) {
  std::vector<isa::InstructionInfo> rows;
  for (const isa::InstructionInfo& row : isa::instruction_table()) {
    if (std::ranges::count(kinds, row.kind) != 0) rows.push_back(row);
  }
  return rows;
}

inline std::vector<int> edge_immediates(const isa::InstructionInfo& row) {
  switch (row.format) {
    case isa::Format::I:
      return {0, 1, -1, 31, -32, 255, 2047, -2048};
    case isa::Format::U:
    case isa::Format::Upc:
      return {0, 1, 31, 0x7ffff, 0x80000, 0xfffe0, 0xfffff};
    case isa::Format::Shift:
      if ((row.mask >> 25 & 1) != 0) return {0, 1, 3, 16, 31};
      return {0, 1, 3, 31, 32, 63};
    default:
      return {0};
  }
}

/// A computation. Operands that its format lacks are ignored.
inline std::string compute_text(const isa::InstructionInfo& row, int rd, int rs1, int rs2,
                                int imm) {
  const std::string start = fmt::format("{} x{}, ", mnemonic(row), rd);
  // qemu before 8.0 lets ctzw see the upper half of its operand, so it gets none to see.
  if (row.name == "ctzw") return fmt::format("zext.w x{0}, x{1}\nctzw x{0}, x{0}", rd, rs1);
  switch (row.format) {
    case isa::Format::R:
      return start + fmt::format("x{}, x{}", rs1, rs2);
    case isa::Format::Unary:
      return start + fmt::format("x{}", rs1);
    case isa::Format::U:
    case isa::Format::Upc:
      return start + std::to_string(imm);
    default:
      return start + fmt::format("x{}, {}", rs1, imm);
  }
}

class Assembly {
 public:
  Assembly() { add(".globl guest_main\n.type guest_main, @function\nguest_main:"); }

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace softdpa::test
