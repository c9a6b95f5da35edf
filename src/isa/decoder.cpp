#include <array>
#include <initializer_list>

#include "isa/instruction.h"

namespace softdpa::isa {
namespace {

/// Bits `high` down to `low` of an encoding, which become the bits from `to` up of a value.
struct Bits {
  int high;
  int low;
  int to = 0;
};

constexpr u32 gather(u32 encoding, std::initializer_list<Bits> fields) {
  u32 value = 0;
  for (const Bits& field : fields) {
    value |= (encoding >> field.low & ((1U << (field.high - field.low + 1)) - 1)) << field.to;
  }
  return value;
}

/// The first field is the sign bit.
constexpr i32 gather_signed(u32 encoding, std::initializer_list<Bits> fields) {
  const int unused = 31 - (fields.begin()->to + fields.begin()->high - fields.begin()->low);
  return static_cast<i32>(gather(encoding, fields) << unused) >> unused;
}

constexpr u8 register_at(u32 encoding, int low) {
  return encoding >> low & 31;
}

Instruction decode_full(u32 e) {
  const std::span table = instruction_table();
  size_t row = 0;
  while ((e & table[row].mask) != table[row].match) ++row;

  const auto opcode = static_cast<Opcode>(row);
  const u8 rd = register_at(e, 7), rs1 = register_at(e, 15), rs2 = register_at(e, 20);
  switch (table[row].format) {
    case Format::R:
      return {opcode, 4, rd, rs1, rs2};
    case Format::I:
      return {opcode, 4, rd, rs1, 0, gather_signed(e, {{31, 20}})};
    case Format::S:
      return {opcode, 4, 0, rs1, rs2, gather_signed(e, {{31, 25, 5}, {11, 7}})};
    case Format::B:
      return {opcode, 4,   0,
              rs1,    rs2, gather_signed(e, {{31, 31, 12}, {30, 25, 5}, {11, 8, 1}, {7, 7, 11}})};
    case Format::U:
    case Format::Upc:
      return {opcode, 4, rd, 0, 0, gather_signed(e, {{31, 12, 12}})};
    case Format::J:
      return {opcode, 4, rd,
              0,      0, gather_signed(e, {{31, 31, 20}, {30, 21, 1}, {20, 20, 11}, {19, 12, 12}})};
    case Format::Shift:
      return {opcode, 4, rd, rs1, 0, static_cast<i32>(gather(e, {{25, 20}}))};
    case Format::Unary:
      return {opcode, 4, rd, rs1};
    case Format::Fence:
      return {opcode, 4, 0, 0, 0, static_cast<i32>(gather(e, {{31, 20}}))};
    case Format::None:
      break;
  }
  return {opcode, 4};
}

// The C extension, chapter 16 of the unprivileged specification: three quadrants, each of eight
// groups. The floating-point groups are illegal, since a DPA has no such unit.

constexpr Instruction compressed(Opcode opcode, u8 rd, u8 rs1, u8 rs2, u32 imm = 0) {
  return {opcode, 2, rd, rs1, rs2, static_cast<i32>(imm)};
}

constexpr Instruction unless(bool reserved, Instruction instruction) {
  return reserved ? Instruction{} : instruction;
}

/// The three-bit register fields name x8 to x15.
constexpr u8 short_register_at(u32 encoding, int low) {
  return 8 + (encoding >> low & 7);
}

Instruction decode_quadrant_0(u32 e) {
  const u8 base = short_register_at(e, 7), data = short_register_at(e, 2);
  const u32 word_offset = gather(e, {{12, 10, 3}, {6, 6, 2}, {5, 5, 6}});
  const u32 double_offset = gather(e, {{12, 10, 3}, {6, 5, 6}});
  switch (e >> 13) {
    case 0: {
      const u32 offset = gather(e, {{12, 11, 4}, {10, 7, 6}, {6, 6, 2}, {5, 5, 3}});
      return unless(offset == 0, compressed(Opcode::addi, data, sp, 0, offset));
    }
    case 2:
      return compressed(Opcode::lw, data, base, 0, word_offset);
    case 3:
      return compressed(Opcode::ld, data, base, 0, double_offset);
    case 6:
      return compressed(Opcode::sw, 0, base, data, word_offset);
    case 7:
      return compressed(Opcode::sd, 0, base, data, double_offset);
    default:
      return {};
  }
}

Instruction decode_compressed_arithmetic(u32 e, i32 imm) {
  using enum Opcode;
  const u8 rd = short_register_at(e, 7);
  switch (gather(e, {{11, 10}})) {
    case 0:
      return compressed(srli, rd, rd, 0, imm & 63);
    case 1:
      return compressed(srai, rd, rd, 0, imm & 63);
    case 2:
      return compressed(andi, rd, rd, 0, imm);
    default: {
      constexpr std::array opcodes{sub, xor_, or_, and_, subw, addw, illegal, illegal};
      const Opcode opcode = opcodes[gather(e, {{12, 12, 2}, {6, 5}})];
      return unless(opcode == illegal, compressed(opcode, rd, rd, short_register_at(e, 2)));
    }
  }
}

Instruction decode_quadrant_1(u32 e) {
  const u8 rd = register_at(e, 7);
  const i32 imm = gather_signed(e, {{12, 12, 5}, {6, 2}});
  switch (e >> 13) {
    case 0:
      return compressed(Opcode::addi, rd, rd, 0, imm);
    case 1:
      return unless(rd == zero, compressed(Opcode::addiw, rd, rd, 0, imm));
    case 2:
      return compressed(Opcode::addi, rd, zero, 0, imm);
    case 3: {
      if (rd != sp) return unless(imm == 0, compressed(Opcode::lui, rd, 0, 0, imm * 4096));
      const i32 step = gather_signed(e, {{12, 12, 9}, {6, 6, 4}, {5, 5, 6}, {4, 3, 7}, {2, 2, 5}});
      return unless(step == 0, compressed(Opcode::addi, sp, sp, 0, step));
    }
    case 4:
      return decode_compressed_arithmetic(e, imm);
    case 5:
      return compressed(Opcode::jal, zero, 0, 0,
                        gather_signed(e, {{12, 12, 11},
                                          {11, 11, 4},
                                          {10, 9, 8},
                                          {8, 8, 10},
                                          {7, 7, 6},
                                          {6, 6, 7},
                                          {5, 3, 1},
                                          {2, 2, 5}}));
    default:
      return compressed(
          e >> 13 == 6 ? Opcode::beq : Opcode::bne, 0, short_register_at(e, 7), zero,
          gather_signed(e, {{12, 12, 8}, {11, 10, 3}, {6, 5, 6}, {4, 3, 1}, {2, 2, 5}}));
  }
}

Instruction decode_quadrant_2(u32 e) {
  const u8 rd = register_at(e, 7), rs2 = register_at(e, 2);
  const bool bit_12 = gather(e, {{12, 12}}) != 0;
  switch (e >> 13) {
    case 0:
      return compressed(Opcode::slli, rd, rd, 0, gather(e, {{12, 12, 5}, {6, 2}}));
    case 2:
      return unless(rd == zero, compressed(Opcode::lw, rd, sp, 0,
                                           gather(e, {{12, 12, 5}, {6, 4, 2}, {3, 2, 6}})));
    case 3:
      return unless(rd == zero, compressed(Opcode::ld, rd, sp, 0,
                                           gather(e, {{12, 12, 5}, {6, 5, 3}, {4, 2, 6}})));
    case 4:
      if (rs2 != zero)
        return bit_12 ? compressed(Opcode::add, rd, rd, rs2) : compressed(Opcode::addi, rd, rs2, 0);
      if (rd != zero) return compressed(Opcode::jalr, bit_12 ? ra : zero, rd, 0);
      return unless(!bit_12, compressed(Opcode::ebreak, 0, 0, 0));
    case 6:
      return compressed(Opcode::sw, 0, sp, rs2, gather(e, {{12, 9, 2}, {8, 7, 6}}));
    case 7:
      return compressed(Opcode::sd, 0, sp, rs2, gather(e, {{12, 10, 3}, {9, 7, 6}}));
    default:
      return {};
  }
}

}  // namespace

Instruction decode(std::span<const u8> code) {
  if (code.size() < 2) return {};
  const u32 low = code[0] | code[1] << 8;
  switch (low & 3) {
    case 0:
      return decode_quadrant_0(low);
    case 1:
      return decode_quadrant_1(low);
    case 2:
      return decode_quadrant_2(low);
    default:
      return code.size() < 4 ? Instruction{}
                             : decode_full(low | code[2] << 16 | u32{code[3]} << 24);
  }
}

}  // namespace softdpa::isa
