#include "isa/elf.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <ranges>
#include <utility>

#include "base/status.h"
#include "isa/elf_reader.h"

namespace softdpa::isa {
namespace {

void require_sound(bool condition, std::string_view fault) {
  if (!condition) fail(Status::invalid_value, "bad device executable: {}", fault);
}

std::string_view slice(std::string_view file, u64 offset, u64 size) {
  require_sound(offset <= file.size() && size <= file.size() - offset, "it is cut short");
  return file.substr(offset, size);
}

template <class Ranges>
auto range_at(const Ranges& ranges, u64 address) -> decltype(&ranges[0]) {
  const auto found =
      std::ranges::find_if(ranges, [&](const auto& range) { return range.contains(address); });
  return found == ranges.end() ? nullptr : &*found;
}

void check_header(Elf* elf) {
  GElf_Ehdr header;
  require_sound(gelf_getehdr(elf, &header) != nullptr, "it is no ELF file");
  require_sound(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB &&
                    header.e_machine == EM_RISCV,
                "it is not for 64-bit RISC-V");
  require_sound(header.e_type == ET_EXEC, "it is not statically linked");
}

std::vector<Segment> read_segments(Elf* elf, std::string_view file) {
  std::vector<Segment> segments;
  size_t count = 0;
  require_sound(elf_getphdrnum(elf, &count) == 0, "its segments cannot be read");
  constexpr AddressRange space{link_address, max_program_bytes};
  for (size_t index = 0; index < count; ++index) {
    GElf_Phdr header;
    require_sound(gelf_getphdr(elf, static_cast<int>(index), &header) != nullptr,
                  "its segments cannot be read");
    if (header.p_type != PT_LOAD || header.p_memsz == 0) continue;
    require_sound(space.contains(header.p_vaddr) && header.p_memsz <= space.end() - header.p_vaddr,
                  "it does not lie in the 1 GiB from address 2^40");
    require_sound(header.p_filesz <= header.p_memsz &&
                      (segments.empty() || segments.back().end() <= header.p_vaddr),
                  "its segments overlap");
    segments.push_back({{header.p_vaddr, header.p_memsz},
                        slice(file, header.p_offset, header.p_filesz),
                        (header.p_flags & PF_W) != 0,
                        (header.p_flags & PF_X) != 0});
  }
  return segments;
}

struct Sections {
  std::vector<AddressRange> code;
  std::string_view imports;
};

Sections read_sections(Elf* elf, std::string_view file, std::span<const Segment> segments) {
  Sections sections;
  size_t names = 0;
  require_sound(elf_getshdrstrndx(elf, &names) == 0 && elf_getscn(elf, names) != nullptr,
                "its sections cannot be read");
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    require_sound(gelf_getshdr(section, &header) != nullptr, "its sections cannot be read");
    const char* const name = elf_strptr(elf, names, header.sh_name);
    if (name != nullptr && std::string_view(name) == ".dpa_imports") {
      sections.imports = slice(file, header.sh_offset, header.sh_size);
    }
    constexpr u64 code_flags = SHF_ALLOC | SHF_EXECINSTR;
    if ((header.sh_flags & code_flags) != code_flags || header.sh_size == 0) continue;
    const Segment* const segment = range_at(segments, header.sh_addr);
    require_sound(
        segment != nullptr && segment->executable && !segment->writable && header.sh_addr % 2 == 0,
        "it has code outside its read-only segment");
    slice(segment->bytes, header.sh_addr - segment->address, header.sh_size);
    require_sound(sections.code.empty() || sections.code.back().end() <= header.sh_addr,
                  "its sections overlap");
    sections.code.push_back({header.sh_addr, header.sh_size});
  }
  return sections;
}

/// Each record is the stub's address, in 8 bytes, and its name with a final zero.
std::vector<Import> read_imports(std::string_view records, std::span<const AddressRange> code) {
  std::vector<Import> imports;
  while (!records.empty()) {
    u64 address = 0;
    const size_t end = records.find('\0', sizeof address);
    require_sound(end != std::string_view::npos, "its imports are cut short");
    std::memcpy(&address, records.data(), sizeof address);
    require_sound(range_at(code, address) != nullptr, "an import is outside its code");
    imports.push_back({address, records.substr(sizeof address, end - sizeof address)});
    records.remove_prefix(end + 1);
  }
  return imports;
}

SymbolKind kind_of(const RawSymbol& symbol, bool in_code) {
  const unsigned type = GELF_ST_TYPE(symbol.st_info);
  if (type == STT_OBJECT) return SymbolKind::object;
  // Hand-written assembly often has global labels without a .type.
  const bool label = type == STT_NOTYPE && GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
  return in_code && (type == STT_FUNC || label) ? SymbolKind::function : SymbolKind::other;
}

/// A function without a .size reaches to the next one. None reaches past its section.
void settle_function_sizes(std::span<Symbol> symbols, std::span<const AddressRange> code) {
  u64 next = UINT64_MAX;
  u64 current = UINT64_MAX;
  for (Symbol& symbol : std::views::reverse(symbols)) {
    if (symbol.kind != SymbolKind::function) continue;
    if (symbol.address != current) next = std::exchange(current, symbol.address);
    const u64 room = range_at(code, symbol.address)->end() - symbol.address;
    symbol.size = std::min(room, symbol.size != 0 ? symbol.size : next - symbol.address);
  }
}

std::vector<Symbol> read_program_symbols(Elf* elf, std::string_view file,
                                         std::span<const Segment> segments,
                                         std::span<const AddressRange> code) {
  std::vector<Symbol> symbols;
  for (const RawSymbol& raw : read_symbols(elf)) {
    const Segment* const segment = range_at(segments, raw.st_value);
    const bool internal = raw.name.starts_with('$') || raw.name.starts_with(".L");
    // libelf gives names in place, unless it had to unpack the table into memory of its own.
    const bool in_file = std::less_equal()(file.data(), raw.name.data()) &&
                         std::less()(raw.name.data(), file.data() + file.size());
    if (segment == nullptr || internal || !in_file) continue;
    symbols.push_back({{raw.st_value, std::min(raw.st_size, segment->end() - raw.st_value)},
                       raw.name,
                       kind_of(raw, range_at(code, raw.st_value) != nullptr),
                       GELF_ST_BIND(raw.st_info) != STB_LOCAL,
                       GELF_ST_VISIBILITY(raw.st_other) == STV_PROTECTED});
  }
  std::ranges::stable_sort(symbols, {}, &Symbol::address);
  settle_function_sizes(symbols, code);
  return symbols;
}

}  // namespace

DeviceElf::DeviceElf(std::string bytes) : bytes_(std::move(bytes)) {
  const ElfHandle elf = open_elf(bytes_);
  check_header(elf.get());
  segments_ = read_segments(elf.get(), bytes_);
  Sections sections = read_sections(elf.get(), bytes_, segments_);
  code_ = std::move(sections.code);
  imports_ = read_imports(sections.imports, code_);
  symbols_ = read_program_symbols(elf.get(), bytes_, segments_, code_);
}

const Symbol* DeviceElf::find_symbol(std::string_view name) const {
  const Symbol* found = nullptr;
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name && (found == nullptr || symbol.global)) found = &symbol;
  }
  return found;
}

const Symbol* DeviceElf::symbol_at(u64 address) const {
  auto symbol = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  while (symbol != symbols_.begin()) {
    --symbol;
    if (symbol->kind == SymbolKind::other || symbol->size == 0) continue;
    return symbol->contains(address) ? &*symbol : nullptr;
  }
  return nullptr;
}

std::string_view DeviceElf::bytes_at(u64 address) const {
  const Segment* const segment = range_at(segments_, address);
  if (segment == nullptr) return {};
  return segment->bytes.substr(std::min<u64>(address - segment->address, segment->bytes.size()));
}

}  // namespace softdpa::isa
