#include "isa/elf_reader.h"

#include <dwarf.h>

#include <algorithm>

namespace softdpa::isa {
namespace {

ElfHandle only_if_elf(Elf* opened) {
  ElfHandle elf(opened);
  if (elf_kind(opened) != ELF_K_ELF) elf.reset();
  return elf;
}

/// The file that DW_AT_decl_file or DW_AT_call_file names. After link-time optimisation the
/// attribute may come from another unit than `die`, and counts in that unit's table.
std::string file_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &value), &index) != 0 ||
      dwarf_cu_info(value.cu, nullptr, nullptr, &unit, nullptr, nullptr, nullptr, nullptr) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  const char* const name = dwarf_filesrc(files, index, nullptr, nullptr);
  return name != nullptr ? name : "";
}

/// Appends the functions around `pc`, outermost first. dwarf_getscopes would do, but it gives up
/// on a function that was inlined from another unit.
bool collect_functions(Dwarf_Die parent, u64 pc, std::vector<Dwarf_Die>& functions, int depth) {
  if (depth > 256) return false;
  for (Dwarf_Die& die : children_of(parent)) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_namespace && collect_functions(die, pc, functions, depth + 1)) return true;
    if (dwarf_haspc(&die, pc) != 1) continue;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) functions.push_back(die);
    collect_functions(die, pc, functions, depth + 1);
    return true;
  }
  return false;
}

/// Line 0 marks code that the optimiser merged from several lines. The nearest line before it,
/// within the same function or inlined call, serves a reader better than none.
std::optional<SourceFrame> line_at(Dwarf_Die unit, u64 pc, Dwarf_Die* function) {
  for (;;) {
    Dwarf_Line* const row = dwarf_getsrc_die(&unit, pc);
    const char* const file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    Dwarf_Addr start = 0;
    if (file == nullptr || dwarf_lineno(row, &line) != 0) return std::nullopt;
    if (line != 0 || function == nullptr) return SourceFrame{{}, file, static_cast<u32>(line)};
    dwarf_lineaddr(row, &start);
    if (start > pc || dwarf_haspc(function, start - 1) != 1) return declaration_of(*function);
    pc = start - 1;
  }
}

}  // namespace

ElfHandle open_elf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return only_if_elf(elf_memory(bytes.data(), bytes.size()));
}

ElfHandle open_elf(int fd) {
  elf_version(EV_CURRENT);
  return only_if_elf(elf_begin(fd, ELF_C_READ_MMAP, nullptr));
}

DwarfHandle open_dwarf(Elf* elf) {
  return DwarfHandle(elf != nullptr ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr);
}

std::vector<RawSymbol> read_symbols(Elf* elf) {
  std::vector<RawSymbol> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* const data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const char* const name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name != nullptr && *name != '\0') symbols.push_back({symbol, name});
    }
  }
  return symbols;
}

std::vector<Dwarf_Die> units_of(Dwarf* dwarf) {
  std::vector<Dwarf_Die> units;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die top;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &top, nullptr) == 0) {
    if (top.addr != nullptr) units.push_back(top);
  }
  return units;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::optional<u64> number_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &value), &number) != 0) return {};
  return number;
}

std::optional<Dwarf_Die> reference_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &value), &target) == nullptr) {
    return {};
  }
  return target;
}

std::string text_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute value;
  const char* const text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &value));
  return text != nullptr ? text : "";
}

bool flag_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute value;
  bool flag = false;
  return dwarf_formflag(dwarf_attr_integrate(&die, attribute, &value), &flag) == 0 && flag;
}

SourceFrame declaration_of(Dwarf_Die die) {
  return {text_of(die, DW_AT_name), file_of(die, DW_AT_decl_file),
          static_cast<u32>(number_of(die, DW_AT_decl_line).value_or(0))};
}

std::vector<SourceFrame> source_frames_at(Dwarf* dwarf, u64 pc) {
  // Not dwarf_addrdie: that needs .debug_aranges, which clang does not write.
  for (Dwarf_Die& unit : units_of(dwarf)) {
    if (dwarf_haspc(&unit, pc) != 1) continue;
    std::vector<Dwarf_Die> functions;
    collect_functions(unit, pc, functions, 0);
    std::ranges::reverse(functions);
    std::optional<SourceFrame> place =
        line_at(unit, pc, functions.empty() ? nullptr : &functions.front());
    if (!place) continue;
    if (functions.empty()) return {*place};

    std::vector<SourceFrame> frames;
    for (const Dwarf_Die& function : functions) {
      frames.push_back({text_of(function, DW_AT_name), place->file, place->line});
      place->file = file_of(function, DW_AT_call_file);
      place->line = number_of(function, DW_AT_call_line).value_or(0);
    }
    return frames;
  }
  return {};
}

}  // namespace softdpa::isa
