#include "engine/translation.h"

#include <sys/mman.h>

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

class HostCode final : public Translation {
 public:
  HostCode(const isa::DeviceElf& elf, const Code& code)
      : code_(code),
        entries_(code_.slots()),
        buffer_(64 * KiB + max_bytes_per_slot * code_.slots()) {
    const FlowGraph graph(elf, code);
    Assembler assembler(buffer_.start(), buffer_.size());
    trampoline_ = ProgramEmitter(assembler, elf, graph, entries_).emit();
    buffer_.make_executable();
  }

  bool run(Hart& hart, const Memory& memory, i64 budget) const override {
    if (!code_.contains(hart.pc) || !hart.on_own_stack()) return false;
    const u8* const entry = entries_[Code::slot_of(hart.pc)];
    if (entry == nullptr) return false;
    Frame frame{hart,
                {memory.bounds(Access::read), memory.bounds(Access::write)},
                hart.stack_low + isa::stack_bytes,
                memory.bias(),
                budget};
    trampoline_(&frame, entry);
    hart = frame.hart;
    hart.retired += budget - frame.budget;
    return true;
  }

 private:
  /// More than a block of one compressed branch needs, with every exchange of registers around it.
  static constexpr size_t max_bytes_per_slot = 640;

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
