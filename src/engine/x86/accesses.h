#pragma once

#include "engine/stretch.h"
#include "engine/x86/assembler.h"

namespace softdpa::engine::x86 {

/// The guest's pointer is the base, since some CPUs forward a load sooner to that than to an index.
inline Xbyak::RegExp on_host(const Xbyak::Reg64& guest_pointer) {
  return guest_pointer + Xbyak::util::r15;
}

inline Xbyak::Address bytes_at(const Xbyak::RegExp& host_address, int size) {
  return Xbyak::AddressFrame(8 * size)[host_address];
}

inline Xbyak::Address shadow_of(const Xbyak::RegExp& host_address, int size) {
  return bytes_at(host_address + Memory::shadow_distance, size);
}

/// Sets the zero flag if the shadow allows access.
void emit_compare_shadow(Assembler& code, const Xbyak::Address& shadow);

/// `value` holds that of the test. May change rcx.
void emit_limit_test(Assembler& code, const Xbyak::Reg64& value, const LimitTest& test,
                     const Xbyak::Label& failed);

void emit_widen(Assembler& code, const Xbyak::Reg64& to, const Xbyak::Operand& from,
                bool is_signed);

/// Emits an access that fits no stretch, with its tests: an atomic, or a store that is logged.
void emit_lone_access(Assembler& code, const Located& instruction, const Xbyak::Label& bailout);

}  // namespace softdpa::engine::x86
