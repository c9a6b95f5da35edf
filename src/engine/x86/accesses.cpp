#include "engine/x86/accesses.h"

#include "engine/x86/arithmetic.h"

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

/// Sign-extends the old value of an atomic, which is in rax, into guest register `rd`.
void emit_old_value(Assembler& code, u8 rd, const Xbyak::Reg32e& old) {
  if (rd == isa::zero) return;
  const Place place = code.guest(rd);
  const Xbyak::Reg64 to = place.is_reg() ? place.reg() : rax;
  emit_widen(code, to, old, true);
  code.move(place, Place::in(to));
}

/// Emits an atomic or a store-conditional. Both end in a compare-and-exchange, which needs rax, a
/// new value and an address; so the operand waits in the frame, and rdx is lent for the address.
void emit_exchange(Assembler& code, const isa::Instruction& instruction, const Xbyak::Reg64& base) {
  const int size = instruction.info().size;
  const Place operand = Place::in_frame(offsetof(Hart, frame.operand));
  const Xbyak::Address word = bytes_at(on_host(rdx), size);
  const Xbyak::Reg32e old = sized(rax, 8 * size);
  const Xbyak::Reg32e replacement = sized(rcx, 8 * size);
  code.move(operand, code.guest(instruction.rs2));
  code.mov(Assembler::field(offsetof(Hart, frame.saved)), rdx);
  code.mov(rdx, base);

  Xbyak::Label label;
  if (instruction.info().kind == isa::Kind::atomic) {
    code.mov(old, word);
    code.L(label);
    emit_step(code, formula_of(instruction.opcode).front(), rcx, Place::in(rax), operand);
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
  emit_old_value(code, instruction.rd, old);
}

void emit_reserve(Assembler& code, const isa::Instruction& instruction, const Xbyak::Reg64& base) {
  const int size = instruction.info().size;
  const Xbyak::Reg32e value = sized(rax, 8 * size);
  code.mov(value, bytes_at(on_host(base), size));
  code.mov(Assembler::field(offsetof(Hart, reserved_address)), base);
  code.mov(Assembler::field(offsetof(Hart, reserved_value)), rax);
  emit_old_value(code, instruction.rd, value);
}

/// StoreLog::add, for a store that has just been made.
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

}  // namespace

void emit_compare_shadow(Assembler& code, const Xbyak::Address& shadow) {
  // The bias is a whole number of pages. A comparison with a register fuses with its jump.
  shadow.isBit(8) ? code.cmp(shadow, r15b) : code.cmp(shadow, 0);
}

void emit_limit_test(Assembler& code, const Xbyak::Reg64& value, const LimitTest& test,
                     const Xbyak::Label& failed) {
  using enum LimitTest::Limits;
  if (test.offset != 0) code.lea(rcx, ptr[value + test.offset]);
  const Xbyak::Reg64 tested = test.offset != 0 ? rcx : value;
  if (test.limits != stack_high) {
    code.cmp(tested, Assembler::field(test.limits == readable   ? offsetof(Hart, frame.readable_low)
                                      : test.limits == writable ? offsetof(Hart, frame.writable_low)
                                                                : offsetof(Hart, stack_low)));
    code.jb(failed, Assembler::T_NEAR);
  }
  if (test.limits != stack_low) {
    code.cmp(tested,
             Assembler::field(test.limits == stack_high ? offsetof(Hart, frame.stack_high)
                                                        : offsetof(Hart, frame.bounds_end)));
    code.ja(failed, Assembler::T_NEAR);
  }
}

void emit_widen(Assembler& code, const Xbyak::Reg64& to, const Xbyak::Operand& from,
                bool is_signed) {
  if (from.isBit(64)) {
    code.mov(to, from);
  } else if (from.isBit(32)) {
    is_signed ? code.movsxd(to, from) : code.mov(to.cvt32(), from);
  } else {
    is_signed ? code.movsx(to, from) : code.movzx(to.cvt32(), from);
  }
}

void emit_lone_access(Assembler& code, const Located& instruction, const Xbyak::Label& bailout) {
  using enum LimitTest::Limits;
  const isa::InstructionInfo& info = instruction.info();
  const Xbyak::Reg64 base = code.to_reg(code.guest(instruction.rs1), rcx);
  const Xbyak::RegExp address = on_host(base) + instruction.imm;
  emit_limit_test(code, base, {info.writes_memory() ? writable : readable, instruction.rs1},
                  bailout);
  emit_compare_shadow(code, shadow_of(address, info.size));
  code.jnz(bailout, Assembler::T_NEAR);
  if (info.kind == isa::Kind::store) {
    emit_update(code, Operator::replace, bytes_at(address, info.size),
                Place::in(code.to_reg(code.guest(instruction.rs2), rax)));
    return emit_store_log(code, instruction);
  }
  code.test(base.cvt8(), info.size - 1);
  code.jnz(bailout, Assembler::T_NEAR);
  info.kind == isa::Kind::reserve ? emit_reserve(code, instruction, base)
                                  : emit_exchange(code, instruction, base);
}

}  // namespace softdpa::engine::x86
