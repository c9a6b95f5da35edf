#include "engine/x86/accesses.h"

#include <algorithm>
#include <bit>

#include "engine/x86/arithmetic.h"

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

Xbyak::Address bytes_at(const Xbyak::RegExp& address, int size) {
  return Xbyak::AddressFrame(8 * size)[address];
}

void emit_shadow_test(Assembler& code, const Xbyak::Reg64& base, const AccessTest& test,
                      const Xbyak::Label& bailout) {
  const int size = static_cast<int>(std::bit_floor(std::min<u32>(test.high - test.low, 8)));
  const auto test_at = [&](i32 offset) {
    code.cmp(bytes_at(r15 + base + (Memory::shadow_distance + offset), size), 0);
    code.jne(bailout, Assembler::T_NEAR);
  };
  test_at(test.low);
  if (test.low + size < test.high) test_at(test.high - size);
}

/// Widens a value of `size` bytes into guest register `rd`.
void emit_widen(Assembler& code, u8 rd, const Xbyak::Operand& value, int size, bool is_signed) {
  if (rd == isa::zero) return;
  const Place place = code.guest(rd);
  const Xbyak::Reg64 to = place.is_reg() ? place.reg() : rax;
  if (size == 8) {
    code.mov(to, value);
  } else if (size == 4) {
    is_signed ? code.movsxd(to, value) : code.mov(to.cvt32(), value);
  } else {
    is_signed ? code.movsx(to, value) : code.movzx(to.cvt32(), value);
  }
  code.move(place, Place::in(to));
}

void emit_store(Assembler& code, const Xbyak::Address& to, Place value) {
  if (value.is_constant()) return code.mov(to, value.value());
  code.mov(to, Sized(Place::in(code.to_reg(value, rax)), static_cast<int>(to.getBit())));
}

/// Emits an atomic or a store-conditional. Both end in a compare-and-exchange, which needs rax, a
/// new value and an address; so the operand waits in the frame, and rdx is lent for the address.
void emit_exchange(Assembler& code, const isa::Instruction& instruction, const Xbyak::Reg64& base) {
  const int size = instruction.info().size;
  const Place operand = Place::in_frame(offsetof(Hart, frame.operand));
  const Xbyak::Address word = bytes_at(r15 + rdx, size);
  const Xbyak::Reg32e old = sized(rax, 8 * size);
  const Xbyak::Reg32e replacement = sized(rcx, 8 * size);
  code.move(operand, code.guest(instruction.rs2));
  code.mov(Assembler::field(offsetof(Hart, frame.saved)), rdx);
  code.mov(rdx, base);

  Xbyak::Label label;
  if (instruction.info().kind == isa::Kind::atomic) {
    code.mov(old, word);
    code.L(label);
    code.move(Place::in(rcx),
              emit_formula(code, formula_of(instruction.opcode), rcx, Place::in(rax), operand));
    code.lock();
    code.cmpxchg(word, replacement);
    code.jne(label);
  } else {
    const Xbyak::Address reserved = Assembler::field(offsetof(Hart, reserved_address));
    code.cmp(rdx, reserved);
    code.mov(reserved, 0);
    code.jne(label);
    code.mov(rax, Assembler::field(offsetof(Hart, reserved_value)));
    code.move(Place::in(rcx), operand);
    code.lock();
    code.cmpxchg(word, replacement);
    code.L(label);
    code.setne(al);
    code.movzx(eax, al);
  }
  code.mov(rdx, Assembler::field(offsetof(Hart, frame.saved)));
  emit_widen(code, instruction.rd, old, size, true);
}

void emit_reserve(Assembler& code, const isa::Instruction& instruction, const Xbyak::Reg64& base) {
  const int size = instruction.info().size;
  const Xbyak::Reg32e value = sized(rax, 8 * size);
  code.mov(value, bytes_at(r15 + base, size));
  code.mov(Assembler::field(offsetof(Hart, reserved_address)), base);
  code.mov(Assembler::field(offsetof(Hart, reserved_value)), rax);
  emit_widen(code, instruction.rd, value, size, true);
}

}  // namespace

void emit_bounds_test(Assembler& code, const Xbyak::Reg64& base, Access access,
                      const Xbyak::Label& bailout) {
  const size_t bounds = offsetof(Hart, frame.bounds) + sizeof(Bounds) * static_cast<size_t>(access);
  code.mov(rax, base);
  code.sub(rax, Assembler::field(bounds + offsetof(Bounds, low)));
  code.cmp(rax, Assembler::field(bounds + offsetof(Bounds, span)));
  code.jae(bailout, Assembler::T_NEAR);
}

void emit_access(Assembler& code, const isa::Instruction& instruction,
                 const std::optional<AccessTest>& test, const Bailout& bailout) {
  const isa::InstructionInfo& info = instruction.info();
  const Xbyak::Reg64 base = code.to_reg(code.guest(instruction.rs1), rcx);
  if (test) {
    if (test->test_bounds) emit_bounds_test(code, base, test->access, bailout());
    emit_shadow_test(code, base, *test, bailout());
  }
  const Xbyak::Address address = bytes_at(r15 + base + instruction.imm, info.size);
  if (info.kind == isa::Kind::load)
    return emit_widen(code, instruction.rd, address, info.size, info.is_signed);
  if (info.kind == isa::Kind::store) return emit_store(code, address, code.guest(instruction.rs2));

  code.test(base.cvt8(), info.size - 1);
  code.jnz(bailout(), Assembler::T_NEAR);
  info.kind == isa::Kind::reserve ? emit_reserve(code, instruction, base)
                                  : emit_exchange(code, instruction, base);
}

void emit_store_log(Assembler& code, const Located& store) {
  static_assert(StoreLog::size == 256 && sizeof(StoreLog::Entry) == 8);
  constexpr size_t entries = offsetof(Hart, stores.entries), count = offsetof(Hart, stores.count);
  Xbyak::Label done;
  code.lea(rcx, ptr[code.to_reg(code.guest(store.rs1), rcx) + store.imm]);
  code.mov(rax, rcx);
  code.sub(rax, Assembler::field(offsetof(Hart, stack_low)));
  code.cmp(rax, isa::stack_bytes);
  code.jbe(done);
  code.cmp(Assembler::field(entries), 0);
  code.je(done);
  code.mov(rax, Assembler::field(count));
  code.inc(Assembler::field(count));
  code.movzx(eax, al);
  code.shl(eax, 3);
  code.add(rax, Assembler::field(entries));
  code.mov(dword[rax + offsetof(StoreLog::Entry, address)], ecx);
  code.mov(dword[rax + offsetof(StoreLog::Entry, pc)], static_cast<u32>(store.pc));
  code.L(done);
}

}  // namespace softdpa::engine::x86
