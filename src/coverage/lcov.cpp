// The code that is measured is the code that would ship, so lines come from its debug information.
// A function has a copy for each place that it was inlined into. Within a copy, a line has run as
// often as the busiest of its instructions; the copies add up.
#include "coverage/lcov.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/file.h"
#include "base/text.h"
#include "coverage/counts.h"
#include "isa/elf_reader.h"

namespace softdpa::coverage {
namespace {

namespace fs = std::filesystem;

struct FunctionCount {
  u32 line = UINT32_MAX;
  u64 calls = 0;
};

struct SourceFile {
  std::map<std::string, FunctionCount> functions;
  std::map<u32, u64> lines;
};
using SourceFiles = std::map<std::string, SourceFile>;

/// A function's code in one place, as far as it comes from one file.
struct Copy {
  u64 entries = 0;  ///< The count of its first instruction.
  std::map<u32, u64> lines;
};

/// The code of each row of a unit's line table. Line 0 marks what belongs to no one line.
std::vector<isa::AddressRange> rows_of(Dwarf_Die unit) {
  Dwarf_Lines* table = nullptr;
  size_t count = 0;
  if (dwarf_getsrclines(&unit, &table, &count) != 0) return {};
  std::vector<isa::AddressRange> rows;
  for (size_t index = 0; index + 1 < count; ++index) {
    Dwarf_Line* const row = dwarf_onesrcline(table, index);
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    int line = 0;
    bool is_last = false;
    dwarf_lineaddr(row, &start);
    dwarf_lineaddr(dwarf_onesrcline(table, index + 1), &end);
    dwarf_lineno(row, &line);
    dwarf_lineendsequence(row, &is_last);
    // Functions that the linker dropped are still described, at address 0.
    if (!is_last && line != 0 && start >= isa::link_address && end > start)
      rows.push_back({start, end - start});
  }
  return rows;
}

void add_copy(SourceFile& file, const std::string& function, const Copy& copy) {
  bool has_run = false;
  for (const auto& [line, count] : copy.lines) {
    file.lines[line] += count;
    has_run = has_run || count != 0;
  }
  if (function.empty()) return;
  FunctionCount& total = file.functions[function];
  total.line = std::min(total.line, copy.lines.begin()->first);
  total.calls += std::max<u64>(copy.entries, has_run ? 1 : 0);
}

void add_unit(SourceFiles& files, Dwarf* dwarf, Dwarf_Die unit, std::span<const u64> executions) {
  const fs::path folder = isa::text_of(unit, DW_AT_comp_dir);
  if (folder == "softdpa") return;  // As device/CMakeLists.txt builds our libraries.
  // By the file, the function, and the calls that it was inlined through.
  std::map<std::array<std::string, 3>, Copy> copies;
  for (const isa::AddressRange& row : rows_of(unit)) {
    if (slot_of(row.end()) > executions.size() || row.size < 2) continue;
    const std::span<const u64> counts = executions.subspan(slot_of(row.address), row.size / 2);
    const std::vector<SourceFrame> frames = isa::source_frames_at(dwarf, row.address);
    std::string callers;
    for (const SourceFrame& frame : std::views::reverse(frames)) {
      if (frame.line == 0 || frame.file.empty()) continue;
      Copy& copy = copies.try_emplace({frame.file, frame.function, callers}, Copy{counts.front()})
                       .first->second;
      copy.lines[frame.line] = std::max(copy.lines[frame.line], std::ranges::max(counts));
      callers += fmt::format("{}:{}:{} ", frame.file, frame.function, frame.line);
    }
  }
  for (const auto& [key, copy] : copies)
    add_copy(files[(folder / key[0]).lexically_normal()], key[1], copy);
}

void add_program(SourceFiles& files, std::string elf_bytes, std::span<const u64> executions) {
  const isa::ElfHandle elf = isa::open_elf(elf_bytes);
  const isa::DwarfHandle dwarf = isa::open_dwarf(elf.get());
  for (const Dwarf_Die& unit : isa::units_of(dwarf.get()))
    add_unit(files, dwarf.get(), unit, executions);
}

/// Our headers are not the user's to test.
bool is_ours(const std::string& path) {
  const std::array<fs::path, 3> prefixes{installed_prefix(), "/opt/mellanox/doca",
                                         "/opt/mellanox/flexio"};
  return std::ranges::any_of(prefixes, [&](const fs::path& prefix) {
    return path.starts_with((prefix / "include/").string()) ||
           path.starts_with((prefix / "lib/dpa/").string());
  });
}

std::string record_of(const std::string& path, const SourceFile& file) {
  std::string text = fmt::format("TN:\nSF:{}\n", printable(path));
  size_t called = 0;
  for (const auto& [name, function] : file.functions)
    text += fmt::format("FN:{},{}\n", function.line, printable(name));
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FNDA:{},{}\n", function.calls, printable(name));
    called += function.calls != 0 ? 1 : 0;
  }
  text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), called);
  size_t hit = 0;
  for (const auto& [line, count] : file.lines) {
    text += fmt::format("DA:{},{}\n", line, count);
    hit += count != 0 ? 1 : 0;
  }
  return text + fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), hit);
}

}  // namespace

std::string write_lcov(std::span<const fs::path> parts, const fs::path& file) {
  std::map<std::string, std::vector<u64>> programs;  // By the ELF file.
  for (const fs::path& part : parts) {
    std::optional<Counts> counts = read_counts(part);
    if (!counts) continue;
    std::vector<u64>& sum = programs[std::move(counts->elf)];
    sum.resize(counts->executions.size());
    std::ranges::transform(sum, counts->executions, sum.begin(), std::plus());
  }
  SourceFiles files;
  for (const auto& [elf, executions] : programs) add_program(files, elf, executions);
  std::string text;
  for (const auto& [path, source] : files) {
    if (!is_ours(path)) text += record_of(path, source);
  }
  write_file(file, text);
  if (!text.empty()) return {};
  return programs.empty() ? "the coverage file is empty: no process loaded device code"
                          : "the coverage file is empty: the device code has no debug information";
}

}  // namespace softdpa::coverage
