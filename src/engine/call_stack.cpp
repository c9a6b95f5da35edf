#include "engine/call_stack.h"

#include <algorithm>

namespace softdpa::engine {

FunctionMap::FunctionMap(const isa::DeviceElf& elf, const Code& code) {
  u64 covered = isa::link_address;
  const auto cover = [&](u64 end) {
    end = std::min(align_up(end, 2), code.end());
    if (end <= covered) return;
    by_slot_.resize(Code::slot_of(end), static_cast<u32>(functions_.size()));
    functions_.push_back({covered, end - covered});
    covered = end;
  };
  for (const isa::Symbol& symbol : elf.symbols()) {
    if (symbol.kind != isa::SymbolKind::function) continue;
    cover(symbol.address);
    cover(symbol.end());
  }
  cover(code.end());
}

}  // namespace softdpa::engine
