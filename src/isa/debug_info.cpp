#include "isa/debug_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "isa/elf_reader.h"
#include "isa/frame_layout.h"
#include "isa/instruction.h"

namespace softdpa::isa {
namespace {

/// The registers that unwinding needs, as far as they are known in one frame.
struct Cursor {
  u64 pc = 0;
  u64 stack = 0;
  std::optional<u64> fp;
  std::optional<u64> link;
};

std::optional<u64> frame_address(const FrameState& state, bool dynamic, const Cursor& cursor) {
  if (dynamic && state.fp_offset && cursor.fp) return *cursor.fp - *state.fp_offset;
  if (state.sp_offset) return cursor.stack - *state.sp_offset;
  return std::nullopt;
}

std::optional<u64> entry_value(const SavedRegister& saved, std::optional<u64> current, u64 cfa,
                               const ReadWord& read) {
  if (saved.slot) return read(cfa + *saved.slot);
  return saved.in_place ? current : std::nullopt;
}

}  // namespace

struct DebugInfo::State {
  Dwarf* dwarf_of(const DeviceElf& elf) {
    if (bytes.empty()) {
      bytes = elf.bytes();
      handle = open_elf(bytes);
      dwarf = open_dwarf(handle.get());
    }
    return dwarf.get();
  }

  /// Null outside any function.
  const FrameLayout* layout_at(const DeviceElf& elf, u64 pc) {
    const Symbol* const function = elf.symbol_at(pc);
    if (function == nullptr || function->kind != SymbolKind::function) return nullptr;
    const std::lock_guard lock(mutex);
    const auto [layout, added] = layouts.try_emplace(function);
    if (added) layout->second = analyse_frame(elf, *function);
    return &layout->second;
  }

  std::mutex mutex;
  std::string bytes;  ///< A copy, since libdw may write to it.
  ElfHandle handle;
  DwarfHandle dwarf;
  std::map<const Symbol*, FrameLayout> layouts;
};

DebugInfo::DebugInfo(const DeviceElf& elf) : elf_(elf), state_(std::make_unique<State>()) {}

DebugInfo::~DebugInfo() = default;

std::vector<SourceFrame> DebugInfo::source_frames(u64 pc) const {
  std::vector<SourceFrame> frames;
  // Functions that the linker dropped are still described, at address 0.
  if (pc >= link_address) {
    const std::lock_guard lock(state_->mutex);
    frames = source_frames_at(state_->dwarf_of(elf_), pc);
  }
  if (frames.empty()) frames.emplace_back();
  if (frames.back().function.empty()) {
    const Symbol* const symbol = elf_.symbol_at(pc);
    frames.back().function =
        symbol != nullptr ? std::string(symbol->name) : fmt::format("{:#x}", pc);
  }
  return frames;
}

std::vector<StackFrame> DebugInfo::unwind(u64 pc, const std::array<u64, 32>& registers,
                                          const ReadWord& read, size_t max_frames) const {
  const auto in_code = [&](u64 address) {
    return std::ranges::any_of(elf_.code(),
                               [&](const AddressRange& range) { return range.contains(address); });
  };
  std::vector<StackFrame> frames;
  for (Cursor cursor{pc, registers[sp], registers[frame_pointer], registers[ra]};;) {
    const FrameLayout* const layout = state_->layout_at(elf_, cursor.pc);
    const FrameState state = layout != nullptr ? layout->state_at(cursor.pc) : FrameState{};
    const std::optional<u64> cfa =
        frame_address(state, layout != nullptr && layout->dynamic, cursor);
    const bool sound = cfa && static_cast<i64>(*cfa - cursor.stack) >= 0;
    frames.push_back({cursor.pc, cursor.stack, sound ? *cfa : cursor.stack});
    if (!sound || frames.size() >= max_frames) return frames;

    const std::optional<u64> resume = entry_value(state.return_address, cursor.link, *cfa, read);
    if (!resume || !in_code(*resume - 1)) return frames;
    cursor = {*resume - 1, *cfa, entry_value(state.caller_fp, cursor.fp, *cfa, read)};
  }
}

}  // namespace softdpa::isa
