#include <fmt/core.h>

#include <utility>

#include "dpa/diagnosis.h"

namespace softdpa::dpa {
namespace {

std::vector<isa::StackFrame> physical_frames(const Process& process, const engine::Hart& hart) {
  const engine::Memory& memory = process.memory();
  return process.program().debug_info().unwind(
      hart.pc, hart.x, [&](u64 address) -> std::optional<u64> {
        if (!memory.allows(address, sizeof(u64), engine::Access::read)) return std::nullopt;
        return engine::load_racy<u64>(address + memory.bias());
      });
}

}  // namespace

void add_code_place(Finding& finding, const Process& process, const char* label, u64 pc) {
  for (const SourceFrame& frame : process.program().debug_info().source_frames(pc)) {
    if (!frame.function.starts_with(isa::thunk_prefix))
      finding.add(std::exchange(label, "called from"), frame);
  }
}

void add_backtrace(Finding& finding, const Process& process, const engine::Hart& hart) {
  const bool overflowed = finding.rule == Rule::stack_overflow;
  std::vector<isa::StackFrame> frames = physical_frames(process, hart);
  if (overflowed && hart.fault.kind == engine::FaultKind::stack_overflow)
    frames.front().sp = hart.fault.address;

  Finding trace{finding.rule};
  for (size_t index = 0; index < frames.size();) {
    const isa::StackFrame& frame = frames[index];
    size_t repeats = 0;  // Recursion is shown once.
    for (; index < frames.size() && frames[index].pc == frame.pc; ++index) ++repeats;

    std::string text = overflowed ? fmt::format("{}-byte frame", frame.size()) : "";
    if (repeats > 1) text += fmt::format("{}{} times", text.empty() ? "" : ", ", repeats);
    const std::vector<SourceFrame> sources = process.program().debug_info().source_frames(frame.pc);
    for (const SourceFrame& source : sources) {
      // A thunk matters only if the kernel's frame was inlined into its own.
      const bool is_thunk = source.function.starts_with(isa::thunk_prefix);
      if (is_thunk && !trace.details.empty()) {
        if (sources.size() > 1) trace.details.back().text = text;
        continue;
      }
      trace.add(trace.details.empty() ? "at" : "called from", source,
                &source == &sources.back() ? text : "");
    }
  }
  finding.details.insert(finding.details.begin(), trace.details.begin(), trace.details.end());
}

}  // namespace softdpa::dpa
