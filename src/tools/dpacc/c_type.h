// Parameter types, from DWARF back to C.
//
// Generated code cannot include the user's headers: they may be for the device only, and a type
// may be declared in a source file. So each type is rebuilt from its layout. Size and alignment
// are not enough: a host's calling convention also asks which bytes of a small struct are floats.
#pragma once

#include <optional>
#include <string>

#include "isa/elf_reader.h"

namespace softdpa::dpacc {

struct CType {
  std::string spelling;  ///< A type specifier that has the same layout on the host and the device.
  u64 size = 0;
  u64 alignment = 1;
  std::string promoted;  ///< What it becomes as a variable argument, where that differs.
};

/// Fails, saying which part is at fault, if a value of this type cannot go from host to device.
CType rebuild_type(Dwarf_Die type);

/// The type without its typedefs and qualifiers. Nothing is `void`.
std::optional<Dwarf_Die> underlying_type(std::optional<Dwarf_Die> type);

/// As the user wrote it, less the qualifiers: "uint64_t", "struct pair".
std::string type_name(std::optional<Dwarf_Die> type);

}  // namespace softdpa::dpacc
