#include "coverage/counts.h"

#include <algorithm>

#include "base/status.h"

namespace softdpa::coverage {
namespace {

constexpr u64 counts_format = 0x53'44'50'41'43'4f'56'01;  // The last byte is the version.

/// The edges follow it, and then the ELF file.
struct CountsHeader {
  std::atomic<u64> format;  ///< Stored last.
  u64 slots;
};

size_t elf_offset(size_t slots) {
  return sizeof(CountsHeader) + slots * sizeof(Edges);
}

}  // namespace

CountWriter::CountWriter(const std::filesystem::path& path, const isa::DeviceElf& elf, u64 code_end)
    : file_(path, elf_offset(slot_of(code_end)) + elf.bytes().size()),
      edges_(reinterpret_cast<Edges*>(file_.bytes().data() + sizeof(CountsHeader))) {
  if (!file_.reserve(0, file_.bytes().size()))
    fail(Status::io_failed, "there is no room for {}", path.string());
  auto& header = *reinterpret_cast<CountsHeader*>(file_.bytes().data());
  header.slots = slot_of(code_end);
  std::ranges::copy(elf.bytes(), file_.bytes().data() + elf_offset(header.slots));
  header.format = counts_format;
}

std::optional<Counts> read_counts(const std::filesystem::path& path) {
  const MappedFile file(path);
  const std::span<const u8> bytes = file.bytes();
  if (bytes.size() < sizeof(CountsHeader)) return std::nullopt;
  const auto& header = *reinterpret_cast<const CountsHeader*>(bytes.data());
  if (header.format != counts_format || header.slots >= bytes.size() / sizeof(Edges))
    return std::nullopt;
  Counts counts{std::string(bytes.begin() + elf_offset(header.slots), bytes.end())};

  // No run goes on into the next function, so one that was only half counted troubles no other.
  const isa::DeviceElf elf(counts.elf);
  std::vector<bool> starts_function(header.slots);
  for (const isa::Symbol& symbol : elf.symbols()) {
    if (symbol.kind == isa::SymbolKind::function && slot_of(symbol.address) < header.slots)
      starts_function[slot_of(symbol.address)] = true;
  }
  const auto* const edges = reinterpret_cast<const Edges*>(&header + 1);
  u64 running = 0;
  for (size_t slot = 0; slot < header.slots; ++slot) {
    running = (starts_function[slot] ? 0 : running) + edges[slot].starts;
    counts.executions.push_back(running);
    running -= std::min<u64>(running, edges[slot].ends);
  }
  return counts;
}

}  // namespace softdpa::coverage
