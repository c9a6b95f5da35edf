#include "entries.h"

#include <dwarf.h>

#include <algorithm>
#include <fstream>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::dpacc {
namespace {

constexpr int llvm_annotation_tag = 0x6000;

/// The tags that dpacc_prelude.h puts on a declaration.
struct Tags {
  explicit Tags(Dwarf_Die die) {
    for (Dwarf_Die& child : isa::children_of(die)) {
      if (dwarf_tag(&child) != llvm_annotation_tag) continue;
      const std::string value = isa::text_of(child, DW_AT_const_value);
      rpc |= value == "dpa_rpc";
      global |= value == "dpa_global";
      types_tagged |= global || value == "dpa_types_tagged";
    }
  }

  bool rpc = false;
  bool global = false;
  bool types_tagged = false;  ///< In this unit, a marked type has a tag to show for it.
};

/// A record counts as marked if it or any typedef on the way to it is.
bool is_unmarked_record(Dwarf_Die type) {
  for (std::optional<Dwarf_Die> die = type; die; die = isa::reference_of(*die, DW_AT_type)) {
    if (Tags(*die).global) return false;
    const int tag = dwarf_tag(&*die);
    if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type) return true;
  }
  return false;
}

/// DWARF does not record the keyword, so this looks for it before the name on the function's line.
bool is_declared_inline(const SourceFrame& declared) {
  std::ifstream file(declared.file);
  std::string line;
  for (u32 number = 0; number < declared.line; ++number) std::getline(file, line);
  const size_t name = line.find(declared.function + "(");
  if (name == std::string::npos) return false;
  line.resize(name);
  line.erase(0, line.find_last_of(";}/") + 1);
  return std::ranges::count(split(line, " \t"), "inline") != 0;
}

bool is_64_bit_integer(std::optional<Dwarf_Die> type) {
  type = underlying_type(type);
  return type && isa::number_of(*type, DW_AT_byte_size) == 8 &&
         (isa::number_of(*type, DW_AT_encoding) == DW_ATE_unsigned ||
          isa::number_of(*type, DW_AT_encoding) == DW_ATE_signed);
}

class EntryReader {
 public:
  EntryReader(const isa::DeviceElf& elf, Runner& runner) : elf_(elf), runner_(runner) {}

  void visit(Dwarf_Die die) {
    Dwarf_Addr address = 0;
    if (dwarf_tag(&die) == DW_TAG_variable && (Tags(die).rpc || Tags(die).global)) {
      refuse(isa::declaration_of(die), "is a variable; annotations are for functions and types");
    } else if (dwarf_tag(&die) == DW_TAG_subprogram && dwarf_lowpc(&die, &address) == 0 &&
               address >= isa::link_address) {
      visit_function(isa::reference_of(die, DW_AT_abstract_origin).value_or(die), address);
    }
  }

  std::vector<Entry> finish() {
    if (refused_) fail(Status::invalid_value, "an annotation is misused");
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.function.name; });
    return std::move(entries_);
  }

 private:
  void visit_function(Dwarf_Die die, u64 address) {
    const Tags tags(die);
    const isa::Symbol* const symbol = elf_.symbol_at(address);
    if (!tags.rpc && !tags.global && (symbol == nullptr || !symbol->entry_mark)) return;

    Entry entry{.declared = isa::declaration_of(die)};
    entry.function.name = entry.declared.function;
    entry.function.kind = tags.rpc ? isa::FunctionKind::rpc : isa::FunctionKind::global;
    check_declaration(die, tags, entry.declared);
    read_parameters(die, tags, entry);
    entries_.push_back(std::move(entry));
  }

  void check_declaration(Dwarf_Die die, const Tags& tags, const SourceFrame& declared) {
    const std::optional<Dwarf_Die> result = isa::reference_of(die, DW_AT_type);
    if (tags.rpc && tags.global) {
      refuse(declared, "is marked both __dpa_rpc__ and __dpa_global__");
    } else if (tags.rpc && !is_64_bit_integer(result)) {
      refuse(declared, "is __dpa_rpc__, so it must return uint64_t, not " + type_name(result));
    } else if (!tags.rpc && underlying_type(result)) {
      refuse(declared, "is __dpa_global__, so it must return void, not " + type_name(result));
    }
    if (!isa::flag_of(die, DW_AT_external)) {
      refuse(declared, "is annotated, so it cannot be static: the host refers to it by name");
    } else if (is_declared_inline(declared)) {
      refuse(declared, "is annotated, so it cannot be inline");
    }
    if (declared.function.starts_with("_dpacc")) refuse(declared, "has the reserved prefix _dpacc");
  }

  void read_parameters(Dwarf_Die die, const Tags& tags, Entry& entry) {
    Words spelled;
    u64 end = 0;
    for (Dwarf_Die& child : isa::children_of(die)) {
      if (dwarf_tag(&child) == DW_TAG_unspecified_parameters && !spelled.empty()) {
        refuse(entry.declared, "is annotated, so it cannot take a variable argument list");
      }
      if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
      const Dwarf_Die type = isa::reference_of(child, DW_AT_type).value();
      const std::string name = isa::text_of(child, DW_AT_name);
      spelled.emplace_back(trim(type_name(type) + " " + name));
      try {
        Parameter parameter{rebuild_type(type)};
        parameter.offset = align_up(end, std::min<u64>(parameter.type.alignment, 16));
        end = parameter.offset + parameter.type.size;
        entry.parameters.push_back(std::move(parameter));
      } catch (const Error& error) {
        refuse(entry.declared, fmt::format("has a parameter '{}' that {}", name, error.what()));
      }
      if (tags.types_tagged && is_unmarked_record(type)) {
        runner_.diagnose(
            entry.declared, "warning",
            fmt::format("'{}' takes {} by value; NVIDIA's dpacc expects such a type to "
                        "be marked __dpa_global__",
                        entry.function.name, type_name(type)));
      }
    }
    if (end > isa::max_argument_bytes) {
      refuse(entry.declared, fmt::format("takes {} bytes of arguments, and the limit is {}", end,
                                         isa::max_argument_bytes));
    }
    entry.function.parameter_count = entry.parameters.size();
    entry.function.argument_bytes = align_up(end, 16);
    entry.function.signature =
        fmt::format("{} {}({})", type_name(isa::reference_of(die, DW_AT_type)), entry.function.name,
                    spelled.empty() ? "void" : join(spelled, ", "));
  }

  void refuse(const SourceFrame& declared, const std::string& fault) {
    runner_.diagnose(declared, "error", fmt::format("'{}' {}", declared.function, fault));
    refused_ = true;
  }

  const isa::DeviceElf& elf_;
  Runner& runner_;
  std::vector<Entry> entries_;
  bool refused_ = false;
};

}  // namespace

std::vector<Entry> read_entries(const isa::DeviceElf& elf, Runner& runner) {
  std::string bytes(elf.bytes());
  const isa::ElfHandle handle = isa::open_elf(bytes);
  const isa::DwarfHandle dwarf = isa::open_dwarf(handle.get());
  EntryReader reader(elf, runner);
  for (const Dwarf_Die& unit : isa::units_of(dwarf.get())) {
    for (const Dwarf_Die& die : isa::children_of(unit)) reader.visit(die);
  }
  return reader.finish();
}

Words names_of(const std::vector<Entry>& entries) {
  Words names;
  for (const Entry& entry : entries) names.push_back(entry.function.name);
  return names;
}

}  // namespace softdpa::dpacc
