#include "engine/x86/assembler.h"

#include <algorithm>
#include <utility>

namespace softdpa::engine::x86 {
namespace {

Xbyak::Reg64 slot_register(size_t slot) {
  using Xbyak::Operand;
  // rdx comes last: wide products and quotients borrow it.
  constexpr std::array<int, Assembler::guest_slots> codes{
      Operand::RBX, Operand::RSI, Operand::RDI, Operand::R8,  Operand::R9,
      Operand::R10, Operand::R11, Operand::R12, Operand::R13, Operand::RDX};
  return Xbyak::Reg64(codes[slot]);
}

size_t home_of(u8 guest) {
  return offsetof(Hart, x) + sizeof(u64) * guest;
}

}  // namespace

Sized::Sized(Place place, int bits)
    : is_reg_(place.is_reg()),
      reg_(is_reg_ ? place.reg().changeBit(bits) : Xbyak::Reg()),
      address_(Assembler::field(place.value(), bits)) {}

Sized::operator const Xbyak::Operand&() const {
  if (is_reg_) return reg_;
  return address_;
}

Xbyak::Address Assembler::field(size_t offset, int bits) {
  return Xbyak::AddressFrame(bits)[Xbyak::Reg64(Xbyak::Operand::RBP) + offset - frame_bias];
}

Place Assembler::guest(u8 index) const {
  if (index == isa::zero) return Place::constant(0);
  const auto slot = std::ranges::find(*map_, index);
  return slot == map_->end() ? Place::in_frame(home_of(index))
                             : Place::in(slot_register(slot - map_->begin()));
}

void Assembler::move(Place to, Place from, const Xbyak::Reg64& scratch) {
  if (to == from) return;
  if (from.is_constant()) {
    mov(Sized(to, 64), from.value());
  } else if (to.is_reg()) {
    mov(to.reg(), Sized(from, 64));
  } else {
    mov(Sized(to, 64), to_reg(from, scratch));
  }
}

void Assembler::move(Place to, u64 value, const Xbyak::Reg64& scratch) {
  if (to.is_reg() || std::in_range<i32>(static_cast<i64>(value))) {
    mov(Sized(to, 64), value);
  } else {
    mov(scratch, value);
    mov(Sized(to, 64), scratch);
  }
}

Xbyak::Reg64 Assembler::to_reg(Place place, const Xbyak::Reg64& scratch) {
  if (place.is_reg()) return place.reg();
  move(Place::in(scratch), place);
  return scratch;
}

void Assembler::load_guest_registers() {
  for (size_t slot = 0; slot < guest_slots; ++slot)
    mov(slot_register(slot), field(home_of(map()[slot])));
}

void Assembler::store_guest_registers() {
  for (size_t slot = 0; slot < guest_slots; ++slot)
    mov(field(home_of(map()[slot])), slot_register(slot));
}

void Assembler::exchange_to(const RegisterMap& other) {
  // All stores come first: a guest register may only be changing slots.
  for (size_t slot = 0; slot < guest_slots; ++slot) {
    if (map()[slot] != other[slot]) mov(field(home_of(map()[slot])), slot_register(slot));
  }
  for (size_t slot = 0; slot < guest_slots; ++slot) {
    if (map()[slot] != other[slot]) mov(slot_register(slot), field(home_of(other[slot])));
  }
}

}  // namespace softdpa::engine::x86
