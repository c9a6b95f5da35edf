// Direct-threaded: every instruction is decoded once, and each handler jumps straight to the next.
// There is a handler for each row of the instruction table and each length, so that finding the
// next instruction waits for no load.
#include "engine/interpreter.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/observer.h"
#include "isa/operators.h"

namespace softdpa::engine {
namespace {

using isa::Format;
using isa::Kind;
using isa::Opcode;
using Op = Interpreter::Op;

constexpr u64 cycles_per_10_ns = 18;  // 1.8 GHz

/// Of a jump that leaves no return address. t0 is the other link register.
constexpr Exit exit_through(u8 base) {
  constexpr u8 t0 = 5;
  return base == isa::ra || base == t0 ? Exit::ret : Exit::jump;
}

/// The state of one call of dispatch(). All is inlined there, so its members live in registers.
/// Each function executes the instruction at `op` and moves on, or sets `stop` and returns false.
template <bool observed>
class Execution {
 public:
  Execution(Hart& hart, const Memory& memory, const Code& code, const Clock& clock, const Op* ops,
            i64 instructions)
      : op(ops + Code::slot_of(hart.pc)),
        budget(instructions),
        hart_(hart),
        memory_(memory),
        code_(code),
        slots_(code.slots()),
        clock_(clock),
        ops_(ops),
        bias_(memory.bias()),
        readable_(memory.bounds(Access::read)),
        writable_(memory.bounds(Access::write)),
        retired_at_end_(hart.retired + instructions),
        run_start_(hart.pc) {}

  template <Opcode opcode, Kind kind, Format format, class T, int length, class Result>
  [[gnu::always_inline]] bool execute(Result result) {
    const u64 a = x(op->rs1);
    const u64 b = second_operand<format>();
    if constexpr (kind == Kind::compute) {
      x(op->rd) = result(a, b);
    } else if constexpr (kind == Kind::branch) {
      if (result(a, b) != 0) return jump<kind>(pc() + op->imm, length);
    } else if constexpr (kind == Kind::load) {
      if (!check<T>(a + op->imm, Access::read)) return false;
      x(op->rd) = static_cast<u64>(
          load_racy<T>(a + op->imm + bias_));  // NOLINT(bugprone-signed-char-misuse)
    } else if constexpr (kind == Kind::store) {
      if (!check<T>(a + op->imm, Access::write)) return false;
      store_racy<T>(a + op->imm + bias_, b);
    } else if constexpr (kind == Kind::atomic || kind == Kind::reserve ||
                         kind == Kind::conditional) {
      if (!check<T>(a, kind == Kind::reserve ? Access::read : Access::write)) return false;
      if (a % sizeof(T) != 0)
        return fault({FaultKind::misaligned_atomic, Access::write, a, sizeof(T)});
      x(op->rd) = isa::operators::as_signed(atomic<kind, T>(a, b, result));
    } else if constexpr (kind == Kind::jump) {
      return jump<kind>(pc() + op->imm, length);
    } else if constexpr (kind == Kind::indirect_jump) {
      return jump<kind>((a + op->imm) & ~u64{1}, length);
    } else if constexpr (kind == Kind::fence) {
      fence();
      if (isa::fence_publishes(op->imm)) hart_.stores.count = 0;
      if (hart_.stops_at_outer_fences && isa::fence_is_outer(op->imm)) {
        stop = Stop::outer_fence;
        return false;
      }
    } else if constexpr (kind == Kind::counter) {
      x(op->rd) = counter(opcode);
    } else if constexpr (opcode == Opcode::ecall) {
      stop = Stop::service;
      return false;
    } else {
      return fault(
          {opcode == Opcode::ebreak ? FaultKind::breakpoint : FaultKind::illegal_instruction});
    }
    op += length / 2;
    return true;
  }

  [[gnu::always_inline]] bool add_to_stack_pointer() {
    return set_stack_pointer(x(op->rs1) + op->imm);
  }

  /// Any other computation into sp is rare enough to look up.
  [[gnu::always_inline]] bool compute_stack_pointer() {
    const isa::InstructionInfo& info = code_.at(pc()).info();
    const u64 imm = op->imm + (info.format == Format::Upc ? pc() : 0);
    return set_stack_pointer(
        info.result(x(op->rs1), has_second_register(info.format) ? x(op->rs2) : imm));
  }

  /// Gives the store, which is yet to be executed.
  [[gnu::always_inline]] const isa::Instruction& log_store() {
    const u64 address = x(op->rs1) + op->imm;
    if (hart_.stores.entries != nullptr && address - hart_.stack_low > isa::stack_bytes &&
        address - isa::link_address < Memory::shadow_distance)
      hart_.stores.add(address, pc());
    return code_.at(pc());
  }

  [[gnu::always_inline]] Stop finish() {
    const bool returned = stop == Stop::returned;
    if (!returned) cut_run();
    hart_.pc = returned ? exit_address : pc();
    hart_.retired = retired() + (returned ? 1 : 0);
    return stop;
  }

  const Op* op;
  i64 budget;
  Stop stop = Stop::budget;

 private:
  /// Index 32 is Hart::discarded.
  [[gnu::always_inline]] u64& x(u8 index) { return reinterpret_cast<u64*>(&hart_)[index]; }
  [[gnu::always_inline]] u64 pc() const { return Code::pc_of(op - ops_); }
  [[gnu::always_inline]] u64 retired() const { return retired_at_end_ - budget; }

  template <Format format>
  [[gnu::always_inline]] u64 second_operand() {
    if constexpr (has_second_register(format)) return x(op->rs2);
    return op->imm + (format == Format::Upc ? pc() : 0);
  }

  [[gnu::always_inline]] bool fault(const Fault& what) {
    hart_.fault = what;
    stop = Stop::fault;
    return false;
  }

  template <class T>
  [[gnu::always_inline]] bool check(u64 address, Access access) {
    const Bounds& bounds = access == Access::read ? readable_ : writable_;
    if (bounds.contains(address) && load_racy<T>(address + bias_ + Memory::shadow_distance) == 0)
        [[likely]] {
      return note_access(address, access);
    }
    // The heap may have grown since we took the bounds.
    if (memory_.allows(address, sizeof(T), access)) return note_access(address, access);
    return fault({FaultKind::access, access, address, sizeof(T)});
  }

  [[gnu::always_inline]] bool note_access(u64 address, Access access) {
    if constexpr (observed) hart_.observer->note_access(pc(), address, access);
    return true;
  }

  /// Tells the observer of the run that the jump at `op` ends.
  template <Kind kind>
  [[gnu::always_inline]] void end_run(u64 target, int length) {
    if constexpr (observed) {
      Exit exit = Exit::branch;
      if constexpr (kind != Kind::branch)
        exit = op->rd != isa::register_count ? Exit::call : exit_through(op->rs1);
      hart_.observer->ran({std::exchange(run_start_, target), pc() + length, target, exit});
    }
  }

  /// Tells it of all before `op`.
  [[gnu::always_inline]] void cut_run() {
    if constexpr (observed) {
      if (run_start_ != pc())
        hart_.observer->ran({std::exchange(run_start_, pc()), pc(), pc(), Exit::none});
    }
  }

  template <Kind kind>
  [[gnu::always_inline]] bool jump(u64 target, int length) {
    if (Code::slot_of(target) >= slots_) [[unlikely]] {
      if (target != exit_address) return fault({FaultKind::jump, Access::read, target});
      end_run<kind>(target, length);
      stop = Stop::returned;
      return false;
    }
    x(op->rd) = pc() + length;
    end_run<kind>(target, length);
    op = ops_ + Code::slot_of(target);
    return true;
  }

  /// A thread that has loaded sp from memory, as a coroutine switch does, is on a stack of its own
  /// making. That has no known size, but each access to it is still checked.
  [[gnu::always_inline]] bool set_stack_pointer(u64 value) {
    if (value < hart_.stack_low && hart_.on_own_stack()) [[unlikely]] {
      return fault({FaultKind::stack_overflow, Access::write, value});
    }
    x(isa::sp) = value;
    if constexpr (observed) hart_.observer->lowest_sp = std::min(hart_.observer->lowest_sp, value);
    op += op->length / 2;
    return true;
  }

  template <Kind kind, class T, class Result>
  [[gnu::always_inline]] T atomic(u64 address, u64 operand, Result result) {
    const std::atomic_ref<T> word(*reinterpret_cast<T*>(address + bias_));
    if constexpr (kind == Kind::conditional) {
      auto expected = static_cast<T>(hart_.reserved_value);
      const bool reserved = std::exchange(hart_.reserved_address, 0) == address;
      return reserved && word.compare_exchange_strong(expected, operand) ? 0 : 1;
    }
    T old = word.load();
    if constexpr (kind == Kind::reserve) {
      hart_.reserved_address = address;
      hart_.reserved_value = old;
    } else {
      while (!word.compare_exchange_weak(old, result(old, operand))) {
      }
    }
    return old;
  }

  [[gnu::always_inline]] void fence() const {
    if (isa::fence_is_full(op->imm)) {
      std::atomic_thread_fence(std::memory_order_seq_cst);
    } else {
      std::atomic_thread_fence(std::memory_order_acq_rel);
    }
  }

  [[gnu::always_inline]] u64 counter(Opcode opcode) {
    if (opcode == Opcode::rdinstret) return retired();
    if constexpr (observed) {
      cut_run();
      if (const std::optional<u64> cycles = hart_.observer->cycles())
        return opcode == Opcode::rdtime ? *cycles / (100 * cycles_per_10_ns) : *cycles;
    }
    const u64 nanoseconds = clock_.after(retired() - hart_.retired).count();
    return opcode == Opcode::rdtime ? nanoseconds / 1000
                                    : static_cast<__uint128_t>(nanoseconds) * cycles_per_10_ns / 10;
  }

  Hart& hart_;
  const Memory& memory_;
  const Code& code_;
  const size_t slots_;
  const Clock& clock_;
  const Op* const ops_;
  const u64 bias_;
  const Bounds readable_;
  const Bounds writable_;
  const u64 retired_at_end_;
  u64 run_start_;  ///< The first instruction that the observer has not been told of.
};

static_assert(offsetof(Hart, x) == 0 && offsetof(Hart, discarded) == sizeof(Hart::x));

// The table of handlers has these three, and then two for each opcode: compressed and full.
enum : size_t { add_to_sp_handler, compute_sp_handler, log_store_handler, first_opcode_handler };

size_t handler_index(const isa::Instruction& instruction) {
  if (instruction.rd == isa::sp && instruction.info().kind == Kind::compute) {
    return instruction.opcode == Opcode::addi ? add_to_sp_handler : compute_sp_handler;
  }
  return first_opcode_handler + 2 * static_cast<size_t>(instruction.opcode) +
         instruction.length / 4;
}

}  // namespace

Interpreter::Interpreter(const Code& code, const Clock& clock, bool observed)
    : code_(code), clock_(clock), ops_(decode<false>()) {
  if (observed) observed_ops_ = decode<true>();
}

template <bool observed>
std::vector<Op> Interpreter::decode() const {
  const void* const* handlers = nullptr;
  dispatch<observed>(nullptr, nullptr, 0, &handlers);
  std::vector<Op> ops;
  ops.reserve(code_.slots() + 1);
  for (size_t slot = 0; slot <= code_.slots(); ++slot) {
    const isa::Instruction& instruction = code_.at(Code::pc_of(slot));
    const u8 rd = instruction.rd == isa::zero ? isa::register_count : instruction.rd;
    const size_t handler =
        code_.is_logged(Code::pc_of(slot)) ? size_t{log_store_handler} : handler_index(instruction);
    ops.push_back({handlers[handler], instruction.imm, rd, instruction.rs1, instruction.rs2,
                   instruction.length});
  }
  return ops;
}

Stop Interpreter::run(Hart& hart, const Memory& memory, i64 budget) const {
  if (hart.pc == exit_address) return Stop::returned;
  if (Code::slot_of(hart.pc) > code_.slots()) {
    hart.fault = {FaultKind::jump, Access::read, hart.pc};
    return Stop::fault;
  }
  if (hart.observer != nullptr) return dispatch<true>(&hart, &memory, budget, nullptr);
  return dispatch<false>(&hart, &memory, budget, nullptr);
}

// Never inlined or cloned: the handlers' addresses must be those of the one copy that runs.
template <bool observed>
[[gnu::noinline]] Stop Interpreter::dispatch(Hart* hart, const Memory* memory, i64 budget,
                                             const void* const** handlers) const {
  using namespace isa::operators;
  static const void* const table[] = {
      &&add_to_sp,
      &&compute_sp,
      &&log_store,
#define INSN(name, ...) &&name##2, &&name##4,
#include "isa/instructions.def"
  };
  if (hart == nullptr) {
    *handlers = table;
    return Stop::budget;
  }

  Execution<observed> run(*hart, *memory, code_, clock_, (observed ? observed_ops_ : ops_).data(),
                          budget);
  goto* run.op->handler;

#define HANDLER(label, ...)                            \
  label:                                               \
  if ((__VA_ARGS__) && --run.budget != 0) [[likely]] { \
    goto* run.op->handler;                             \
  }                                                    \
  goto stopped;
#define SIZED(label, length, name, format, kind, type, result)                                 \
  HANDLER(label, run.template execute<Opcode::name, Kind::kind, Format::format, type, length>( \
                     SOFTDPA_RESULT_FUNCTION(type, result)))
#define INSN(name, match, mask, ...) \
  SIZED(name##2, 2, name, __VA_ARGS__) SIZED(name##4, 4, name, __VA_ARGS__)

  HANDLER(add_to_sp, run.add_to_stack_pointer())
  HANDLER(compute_sp, run.compute_stack_pointer())
#include "isa/instructions.def"

#undef SIZED
#undef HANDLER

log_store:
  goto* table[handler_index(run.log_store())];

stopped:
  return run.finish();
}

}  // namespace softdpa::engine
