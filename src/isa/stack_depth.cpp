#include "isa/stack_depth.h"

#include <fmt/core.h>

#include "isa/frame_layout.h"

namespace softdpa::isa {

// A function that is still being measured counts as nothing, which cuts off recursion.
const StackDepths::Depth& StackDepths::from(u64 address) {
  const auto [known, added] = depths_.try_emplace(address);
  const Symbol* const function = elf_.symbol_at(address);
  if (added && function != nullptr && function->kind == SymbolKind::function &&
      function->address == address) {
    known->second = measure(*function);
  }
  return known->second;
}

StackDepths::Depth StackDepths::measure(const Symbol& function) {
  const FrameLayout layout = analyse_frame(elf_, function);
  Depth deepest{layout.most_held, fmt::format("{} {}", function.name, layout.most_held)};
  for (const DirectCall& call : layout.calls) {
    const Depth& callee = from(call.target);
    if (call.held + callee.bytes <= deepest.bytes) continue;
    deepest = {call.held + callee.bytes,
               fmt::format("{} {} + {}", function.name, call.held, callee.chain)};
  }
  return deepest;
}

}  // namespace softdpa::isa
