#include "stack_check.h"

#include <fmt/core.h>

#include <map>

#include "isa/frame_layout.h"

namespace softdpa::dpacc {
namespace {

class StackDepths {
 public:
  struct Depth {
    u64 bytes = 0;
    std::string chain;  ///< The frames of the deepest path: "f 16 + g 4096".
  };

  explicit StackDepths(const isa::DeviceElf& elf) : elf_(elf) {}

  /// A function that is still being measured counts as nothing, which cuts off recursion.
  const Depth& from(u64 address) {
    const auto [known, added] = depths_.try_emplace(address);
    const isa::Symbol* const function = elf_.symbol_at(address);
    if (added && function != nullptr && function->kind == isa::SymbolKind::function &&
        function->address == address) {
      known->second = measure(*function);
    }
    return known->second;
  }

 private:
  Depth measure(const isa::Symbol& function) {
    const isa::FrameLayout layout = isa::analyse_frame(elf_, function);
    Depth deepest{layout.most_held, fmt::format("{} {}", function.name, layout.most_held)};
    for (const isa::DirectCall& call : layout.calls) {
      const Depth& callee = from(call.target);
      if (call.held + callee.bytes <= deepest.bytes) continue;
      deepest = {call.held + callee.bytes,
                 fmt::format("{} {} + {}", function.name, call.held, callee.chain)};
    }
    return deepest;
  }

  const isa::DeviceElf& elf_;
  std::map<u64, Depth> depths_;
};

}  // namespace

void warn_about_stacks(const isa::DeviceElf& elf, const std::vector<Entry>& entries,
                       Runner& runner) {
  StackDepths depths(elf);
  for (const Entry& entry : entries) {
    const StackDepths::Depth& depth = depths.from(find_entry_points(elf, entry.function).function);
    if (depth.bytes <= isa::stack_bytes) continue;
    runner.diagnose(entry.declared, "warning",
                    fmt::format("stack-overflow: '{}' needs {} bytes of stack ({}), and a DPA "
                                "thread has {}; make large arrays static or put them on the heap",
                                entry.function.name, depth.bytes, depth.chain, isa::stack_bytes));
  }
}

}  // namespace softdpa::dpacc
