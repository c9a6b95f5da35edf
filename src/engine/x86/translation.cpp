#include "engine/translation.h"

#include <sys/mman.h>

#include <exception>

#include "base/status.h"
#include "engine/x86/program_emitter.h"

namespace softdpa::engine {
namespace x86 {
namespace {

/// Address space for host code: never writable and executable at once.
class CodeBuffer : Pinned {
 public:
  explicit CodeBuffer(size_t size)
      : size_(size),
        start_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (start_ == MAP_FAILED) fail_errno("cannot reserve memory for translated code");
  }
  ~CodeBuffer() { munmap(start_, size_); }

  void* start() const { return start_; }
  size_t size() const { return size_; }

  void make_executable() const {
    if (mprotect(start_, size_, PROT_READ | PROT_EXEC) != 0) {
      fail(Status::not_supported, "this system does not let a program make executable memory");
    }
  }

 private:
  size_t size_;
  void* start_;
};

/// In instructions.
constexpr i64 entry_cost = 64;
constexpr i64 service_cost = 128;

struct Run {
  Services* services;
  i64 counted_budget;  ///< What was spent above this is in the hart's count.
  bool goes_on = true;
  std::exception_ptr error;  ///< Translated code has no unwind tables, so it travels here.
};

void count_spent(Hart& hart, Run& run, i64 extra_cost) {
  hart.retired += run.counted_budget - hart.frame.budget;
  run.counted_budget = hart.frame.budget -= extra_cost;
}

bool serve_ecall(Hart* hart) noexcept {
  Run& run = *static_cast<Run*>(hart->frame.run);
  if (run.services == nullptr) return false;
  count_spent(*hart, run, service_cost);
  const u64 next = hart->pc + 4;
  try {
    run.goes_on = run.services->serve() && hart->pc == next;
  } catch (...) {
    run.error = std::current_exception();
    run.goes_on = false;
  }
  return run.goes_on;
}

class HostCode final : public Translation {
 public:
  HostCode(const isa::DeviceElf& elf, const Code& code)
      : code_(code), entries_(code_.slots()), buffer_(MiB + max_bytes_per_slot * code_.slots()) {
    const FlowGraph graph(elf, code);
    Assembler assembler(buffer_.start(), buffer_.size());
    trampoline_ = ProgramEmitter(assembler, elf, graph, entries_, serve_ecall).emit();
    buffer_.make_executable();
  }

  bool run(Hart& hart, const Memory& memory, i64& budget, Services* services) const override {
    if (!code_.contains(hart.pc) || !hart.on_own_stack()) return true;
    const u8* const entry = entries_[Code::slot_of(hart.pc)];
    if (entry == nullptr) return true;
    Run run{services, budget};
    hart.frame.describe(memory);
    hart.frame.stack_high = hart.stack_low + isa::stack_bytes;
    hart.frame.budget = budget;
    hart.frame.run = &run;
    trampoline_(&hart, entry);
    count_spent(hart, run, entry_cost);
    budget = hart.frame.budget;
    hart.frame.run = nullptr;
    if (run.error) std::rethrow_exception(run.error);
    return run.goes_on;
  }

 private:
  /// Enough for a program of nothing but unrolled loops. One that outgrows it is interpreted.
  static constexpr size_t max_bytes_per_slot = 2 * KiB;

  const Code& code_;
  std::vector<const u8*> entries_;
  CodeBuffer buffer_;
  Trampoline trampoline_ = nullptr;
};

}  // namespace
}  // namespace x86

std::unique_ptr<Translation> translate(const isa::DeviceElf& elf, const Code& code) {
  // Not Xbyak's own detection: it asks the CPU dozens of questions, each a trap in a virtual
  // machine.
  if (!__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("pclmul")) {
    fail(Status::not_supported, "the translator needs a CPU with BMI2, as made since 2013");
  }
  try {
    return std::make_unique<x86::HostCode>(elf, code);
  } catch (const Xbyak::Error& error) {
    fail(Status::not_supported, "cannot translate the program: {}", error.what());
  }
}

}  // namespace softdpa::engine
