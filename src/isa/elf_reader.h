// Thin ownership and iteration over libelf and libdw, for any ELF file, ours or the host's.
// Whoever includes this links to PkgConfig::ELFUTILS.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "base/types.h"

namespace softdpa::isa {

struct ElfCloser {
  void operator()(Elf* elf) const { elf_end(elf); }
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};
using ElfHandle = std::unique_ptr<Elf, ElfCloser>;
using DwarfHandle = std::unique_ptr<Dwarf, ElfCloser>;

/// Null if it is no ELF file. `bytes` must outlive the result, and libdw may write to them.
ElfHandle open_elf(std::string& bytes);
ElfHandle open_elf(int fd);
/// Null if there is no debug information. Never looks at another file.
DwarfHandle open_dwarf(Elf* elf);

struct RawSymbol : GElf_Sym {
  std::string_view name;  ///< Lives as long as the Elf.
};
/// The named entries of .symtab and .dynsym.
std::vector<RawSymbol> read_symbols(Elf* elf);

/// The top entry of each compilation unit.
std::vector<Dwarf_Die> units_of(Dwarf* dwarf);
std::vector<Dwarf_Die> children_of(Dwarf_Die die);

// These look through DW_AT_abstract_origin, as dwarf_attr_integrate does.
std::optional<u64> number_of(Dwarf_Die die, unsigned attribute);
std::optional<Dwarf_Die> reference_of(Dwarf_Die die, unsigned attribute);
std::string text_of(Dwarf_Die die, unsigned attribute);
bool flag_of(Dwarf_Die die, unsigned attribute);
/// The name of the entry, and where it is declared.
SourceFrame declaration_of(Dwarf_Die die);

/// The function at `pc` and those it was inlined into, innermost first. Empty if no line is known.
/// A function that has lines but no entry, as in assembly, has no name.
std::vector<SourceFrame> source_frames_at(Dwarf* dwarf, u64 pc);

}  // namespace softdpa::isa
