#include "stack_check.h"

#include <fmt/core.h>

#include "isa/stack_depth.h"

namespace softdpa::dpacc {

void warn_about_stacks(const isa::DeviceElf& elf, const std::vector<Entry>& entries,
                       Runner& runner) {
  isa::StackDepths depths(elf);
  for (const Entry& entry : entries) {
    const auto& depth = depths.from(find_entry_points(elf, entry.function).function);
    if (depth.bytes <= isa::stack_bytes) continue;
    runner.diagnose(entry.declared, "warning",
                    fmt::format("stack-overflow: '{}' needs {} bytes of stack ({}), and a DPA "
                                "thread has {}; make large arrays static or put them on the heap",
                                entry.function.name, depth.bytes, depth.chain, isa::stack_bytes));
  }
}

}  // namespace softdpa::dpacc
