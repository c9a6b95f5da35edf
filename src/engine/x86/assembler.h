// The conventions of translated code on x86-64.
//
//   rbp  the Hart, and through it the guest registers that no host register holds
//   r15  Memory::bias()
//   r14  the instructions left in the budget
//   rax, rcx  scratch, dead between stretches
//   rsp  pairs of a guest return address and the host's, so that the CPU predicts guest returns
//
// The other ten hold guest registers, as the current RegisterMap says.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <array>
#include <cstddef>

#include "engine/hart.h"
#include "engine/register_map.h"

namespace softdpa::engine::x86 {

/// Where a value is. Unlike Xbyak's operands it can be copied, and used at either width.
class Place {
 public:
  static Place in(const Xbyak::Reg64& reg) { return {Where::reg, reg.getIdx()}; }
  static Place in_frame(size_t offset) { return {Where::frame, static_cast<i32>(offset)}; }
  static Place constant(i32 value) { return {Where::constant, value}; }

  bool is_reg() const { return where_ == Where::reg; }
  bool is_in_frame() const { return where_ == Where::frame; }
  bool is_constant() const { return where_ == Where::constant; }
  bool operator==(const Place&) const = default;

  Xbyak::Reg64 reg() const { return Xbyak::Reg64(number_); }
  i32 value() const { return number_; }

 private:
  enum class Where { reg, frame, constant };
  Place(Where where, i32 number) : where_(where), number_(number) {}

  Where where_;
  i32 number_;
};

/// A Place that is no constant, as an operand of one width. It lasts until the end of the
/// statement.
class Sized {
 public:
  Sized(Place place, int bits);
  operator const Xbyak::Operand&() const;

 private:
  bool is_reg_;
  Xbyak::Reg reg_;
  Xbyak::Address address_;
};

inline Xbyak::Reg32e sized(const Xbyak::Reg64& reg, int bits) {
  return Xbyak::Reg32e(reg.getIdx(), bits);
}

class Assembler : public Xbyak::CodeGenerator {
 public:
  /// rbp points this far into the Hart, so that all guest registers are within a short offset.
  static constexpr int frame_bias = 128;
  static constexpr size_t guest_slots = 10;

  Assembler(void* buffer, size_t size) : CodeGenerator(size, buffer) {}

  static Xbyak::Address field(size_t offset, int bits = 64);

  /// The map that holds in the code that is emitted next.
  void use(const RegisterMap& map) { map_ = &map; }
  const RegisterMap& map() const { return *map_; }
  Place guest(u8 index) const;

  /// These leave the flags alone. They may use `scratch` if `to` is no register.
  void move(Place to, Place from, const Xbyak::Reg64& scratch = Xbyak::util::rax);
  void move(Place to, u64 value, const Xbyak::Reg64& scratch = Xbyak::util::rax);

  /// The register that holds the value: its own, or `scratch` after a move.
  Xbyak::Reg64 to_reg(Place place, const Xbyak::Reg64& scratch);

  void load_guest_registers();
  void store_guest_registers();
  /// Emits the exchange from the current map to another, which does not become current.
  void exchange_to(const RegisterMap& other);

 private:
  const RegisterMap* map_ = nullptr;
};

}  // namespace softdpa::engine::x86
