// Direct-threaded: every instruction is decoded once, and each handler jumps straight to the next.
// Those jumps are what costs most, so beside a handler for each row of the instruction table there
// is one for each pair of common instructions. The second of a pair keeps an Op of its own, so a
// thread can still start or stop anywhere.
#include "engine/interpreter.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "engine/execution.h"
#include "engine/observer.h"
#include "isa/operators.h"

namespace softdpa::engine {
namespace handlers {
namespace {

using namespace isa::operators;
using isa::Format;
using isa::Kind;
using isa::Opcode;
using Op = Interpreter::Op;
using Handler = Interpreter::Handler;

template <Opcode>
struct Row;
#define INSN(name, match, mask, format_name, kind_name, type, expression)     \
  template <>                                                                 \
  struct Row<Opcode::name> {                                                  \
    using Type = type;                                                        \
    static constexpr Format format = Format::format_name;                     \
    static constexpr Kind kind = Kind::kind_name;                             \
    static constexpr auto result = SOFTDPA_RESULT_FUNCTION(type, expression); \
  };
#include "isa/instructions.def"

constexpr size_t opcode_count = static_cast<size_t>(Opcode::illegal) + 1;

/// What compilers emit most. The code grows with the square of their number.
constexpr std::array common{
    Opcode::addi,   Opcode::add,  Opcode::ld,   Opcode::sd,    Opcode::lw,   Opcode::sw,
    Opcode::lbu,    Opcode::slli, Opcode::srli, Opcode::andi,  Opcode::and_, Opcode::or_,
    Opcode::xor_,   Opcode::sub,  Opcode::mul,  Opcode::addiw, Opcode::beq,  Opcode::sh2add,
    Opcode::sh3add, Opcode::bne,  Opcode::bltu, Opcode::bgeu};

static_assert(offsetof(Hart, x) == 0 && offsetof(Hart, discarded) == sizeof(Hart::x));

/// Index 32 is Hart::discarded.
[[gnu::always_inline]] inline u64& x(Hart& hart, u8 index) {
  return reinterpret_cast<u64*>(&hart)[index];
}

[[gnu::always_inline]] inline const Op* target_of(const Op* op) {
  return reinterpret_cast<const Op*>(reinterpret_cast<const char*>(op) + op->imm);
}

[[gnu::always_inline]] inline Execution& run(Hart& hart) {
  return *hart.frame.execution;
}

template <class T, Access access>
[[gnu::always_inline]] inline bool allows(const Frame& frame, u64 address) {
  const u64 low = access == Access::read ? frame.readable_low : frame.writable_low;
  if (address < low || address >= frame.bounds_end) [[unlikely]]
    return false;
  return load_racy<T>(address + frame.bias + Memory::shadow_distance) == 0;
}

// These two are handlers themselves, so that jumping to them moves no register.

[[gnu::noinline]] void spent(const Op* op, i64 budget, Hart& hart) {
  run(hart).stop(op, budget, Stop::budget);
}

[[gnu::noinline]] void refused(const Op* op, i64 budget, Hart& hart) {
  run(hart).reconsider(op, budget);
}

/// Counts an instruction, and goes on at `op`.
[[gnu::always_inline]] inline void go_to(const Op* op, i64 budget, Hart& hart) {
  if (--budget == 0) [[unlikely]]
    return spent(op, budget, hart);
  op->handler(op, budget, hart);
}

template <Opcode opcode, class T = typename Row<opcode>::Type>
T atomic(Hart& hart, u64 address, u64 operand) {
  const std::atomic_ref<T> word(*reinterpret_cast<T*>(address + hart.frame.bias));
  if constexpr (Row<opcode>::kind == Kind::conditional) {
    auto expected = static_cast<T>(hart.reserved_value);
    const bool reserved = std::exchange(hart.reserved_address, 0) == address;
    return reserved && word.compare_exchange_strong(expected, operand) ? 0 : 1;
  }
  T old = word.load();
  if constexpr (Row<opcode>::kind == Kind::reserve) {
    hart.reserved_address = address;
    hart.reserved_value = old;
  } else {
    while (!word.compare_exchange_weak(old, Row<opcode>::result(old, operand))) {
    }
  }
  return old;
}

/// False if the thread must stop at it.
bool fence(Hart& hart, i32 imm) {
  if (isa::fence_is_full(imm)) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_acq_rel);
  }
  if (isa::fence_publishes(imm)) hart.stores.count = 0;
  return !hart.stops_at_outer_fences || !isa::fence_is_outer(imm);
}

template <bool observed, Kind kind>
[[gnu::always_inline]] inline void jump(const Op* op, const Op* target, i64 budget, Hart& hart) {
  if constexpr (kind != Kind::branch) x(hart, op->rd) = run(hart).pc(op) + op->length;
  if constexpr (observed) run(hart).end_run(op, run(hart).pc(target), kind == Kind::branch);
  go_to(target, budget, hart);
}

/// Which operand of a pair's second instruction is the result of the first. That then need not
/// wait for its way through memory.
enum class Link : u8 { none, a, b };
constexpr size_t link_count = 3;

template <bool observed, Link link, Opcode... opcodes>
void handle(const Op* op, i64 budget, Hart& hart);

/// For an access that is not quiet. It is a handler, so that a quiet one needs no frame.
template <Opcode opcode, Access access>
[[gnu::noinline]] void report_access(const Op* op, i64 budget, Hart& hart) {
  hart.observer->accessed(run(hart).pc(op), x(hart, op->rs1) + op->imm, access);
  handle<false, Link::none, opcode>(op, budget, hart);
}

/// A handler for an instruction, and for one that is `next` unless it jumps.
template <bool observed, Link link, Opcode opcode, Opcode... next>
[[gnu::always_inline]] inline void execute(const Op* op, i64 budget, Hart& hart, u64 result) {
  using T = typename Row<opcode>::Type;
  constexpr Kind kind = Row<opcode>::kind;
  constexpr Format format = Row<opcode>::format;
  constexpr bool is_last = sizeof...(next) == 0;
  const u64 a = is_last && link == Link::a ? result : x(hart, op->rs1);
  const u64 b = is_last && link == Link::b ? result
                : has_second_register(format)
                    ? x(hart, op->rs2)
                    : op->imm + (format == Format::Upc ? run(hart).pc(op) : 0);
  if constexpr (kind == Kind::compute) {
    x(hart, op->rd) = result = Row<opcode>::result(a, b);
  } else if constexpr (kind == Kind::branch) {
    if (Row<opcode>::result(a, b) != 0)
      return jump<observed, kind>(op, target_of(op), budget, hart);
  } else if constexpr (kind == Kind::jump) {
    return jump<observed, kind>(op, target_of(op), budget, hart);
  } else if constexpr (kind == Kind::indirect_jump) {
    const u64 target = (a + b) & ~u64{1};
    if (!run(hart).is_code(target)) [[unlikely]]
      return run(hart).leave_code(op, budget, target);
    return jump<observed, kind>(op, run(hart).op_at(target), budget, hart);
  } else if constexpr (kind == Kind::fence) {
    if (!fence(hart, op->imm)) return run(hart).stop(op, budget, Stop::outer_fence);
  } else if constexpr (kind == Kind::counter) {
    x(hart, op->rd) = run(hart).counter(op, budget, opcode);
  } else if constexpr (opcode == Opcode::ecall) {
    return run(hart).stop(op, budget, Stop::service);
  } else if constexpr (kind == Kind::trap) {
    return run(hart).fault(
        op, budget,
        {opcode == Opcode::ebreak ? FaultKind::breakpoint : FaultKind::illegal_instruction});
  } else {
    constexpr Access access =
        kind == Kind::load || kind == Kind::reserve ? Access::read : Access::write;
    const u64 address = a + op->imm, host = address + hart.frame.bias;
    if (!allows<T, access>(hart.frame, address)) [[unlikely]]
      return refused(op, budget, hart);
    if constexpr (observed) {
      if (!hart.observer->quiet[static_cast<size_t>(access)].contains(address))
        return report_access<opcode, access>(op, budget, hart);
    }
    if constexpr (kind == Kind::load) {
      result = static_cast<u64>(load_racy<T>(host));  // NOLINT(bugprone-signed-char-misuse)
      x(hart, op->rd) = result;
    } else if constexpr (kind == Kind::store) {
      store_racy<T>(host, b);
    } else {
      if (address % sizeof(T) != 0)
        return run(hart).fault(op, budget,
                               {FaultKind::misaligned_atomic, Access::write, a, sizeof(T)});
      x(hart, op->rd) = as_signed(atomic<opcode>(hart, address, b));
    }
  }
  if constexpr (is_last) {
    go_to(op + 1, budget, hart);
  } else {
    if (--budget == 0) [[unlikely]]
      return spent(op + 1, budget, hart);
    execute<observed, link, next...>(op + 1, budget, hart, result);
  }
}

template <bool observed, Link link, Opcode... opcodes>
void handle(const Op* op, i64 budget, Hart& hart) {
  execute<observed, link, opcodes...>(op, budget, hart, 0);
}

template <bool observed>
constexpr auto singles = []<size_t... index>(std::index_sequence<index...>) {
  return std::array<Handler, opcode_count>{
      handle<observed, Link::none, static_cast<Opcode>(index)>...};
}(std::make_index_sequence<opcode_count>());

/// By Link. Those that cannot occur are null.
template <Opcode first, Opcode second>
constexpr std::array<Handler, link_count> handlers_of_pair() {
  std::array<Handler, link_count> all{handle<false, Link::none, first, second>};
  if constexpr (Row<first>::kind == Kind::compute || Row<first>::kind == Kind::load) {
    all[static_cast<size_t>(Link::a)] = handle<false, Link::a, first, second>;
    if constexpr (has_second_register(Row<second>::format))
      all[static_cast<size_t>(Link::b)] = handle<false, Link::b, first, second>;
  }
  return all;
}

constexpr auto pairs = []<size_t... index>(std::index_sequence<index...>) {
  return std::array<std::array<Handler, link_count>, sizeof...(index)>{
      handlers_of_pair<common[index / common.size()], common[index % common.size()]>()...};
}(std::make_index_sequence<common.size() * common.size()>());

u64 result_of(const Op* op, Hart& hart) {
  const isa::Instruction& instruction = run(hart).instruction(op);
  const isa::InstructionInfo& info = instruction.info();
  const u64 imm = instruction.imm + (info.format == Format::Upc ? run(hart).pc(op) : 0);
  return info.result(x(hart, op->rs1), has_second_register(info.format) ? x(hart, op->rs2) : imm);
}

/// A thread that has loaded sp from memory, as a coroutine switch does, is on a stack of its own
/// making. That has no known size, but each access to it is still checked.
template <bool observed, bool is_addi>
void set_stack_pointer(const Op* op, i64 budget, Hart& hart) {
  const u64 value = is_addi ? x(hart, op->rs1) + op->imm : result_of(op, hart);
  if (value < hart.stack_low && hart.on_own_stack()) [[unlikely]]
    return run(hart).fault(op, budget, {FaultKind::stack_overflow, Access::write, value});
  hart.x[isa::sp] = value;
  if constexpr (observed) hart.observer->lowest_sp = std::min(hart.observer->lowest_sp, value);
  go_to(op + 1, budget, hart);
}

template <bool observed>
void log_store(const Op* op, i64 budget, Hart& hart) {
  const u64 address = x(hart, op->rs1) + op->imm;
  if (hart.stores.entries != nullptr && address - hart.stack_low > isa::stack_bytes &&
      address - isa::link_address < Memory::arena_size)
    hart.stores.add(address, run(hart).pc(op));
  singles<observed>[static_cast<size_t>(run(hart).instruction(op).opcode)](op, budget, hart);
}

/// For a branch or a direct jump whose target is not code.
void jump_outside(const Op* op, i64 budget, Hart& hart) {
  if (run(hart).instruction(op).info().kind == Kind::branch && result_of(op, hart) == 0)
    return go_to(op + 1, budget, hart);
  run(hart).leave_code(op, budget, run(hart).pc(op) + op->imm);
}

void rejoin(const Op* op, i64 budget, Hart& hart) {
  const Op* const target = run(hart).op_at(run(hart).pc(op));
  target->handler(target, budget, hart);
}

/// Null if the instruction does just what its row says.
template <bool observed>
Handler special_handler(const Code& code, u64 pc) {
  const isa::Instruction& instruction = code.at(pc);
  const Kind kind = instruction.info().kind;
  if (instruction.rd == isa::sp && kind == Kind::compute) {
    return instruction.opcode == Opcode::addi ? set_stack_pointer<observed, true>
                                              : set_stack_pointer<observed, false>;
  }
  if ((kind == Kind::branch || kind == Kind::jump) && !code.contains(pc + instruction.imm))
    return jump_outside;
  return code.is_logged(pc) ? log_store<observed> : nullptr;
}

/// An Op that writes no register has Hart::discarded as its rd, which none reads.
size_t link_between(const Op& first, const Op& second) {
  return static_cast<size_t>(first.rd == second.rs1   ? Link::a
                             : first.rd == second.rs2 ? Link::b
                                                      : Link::none);
}

/// An index into `common`, or its size.
size_t common_index(const isa::Instruction& instruction) {
  // With its immediate decoded, lui is an addi to x0.
  const Opcode opcode = instruction.opcode == Opcode::lui ? Opcode::addi : instruction.opcode;
  return std::ranges::find(common, opcode) - common.begin();
}

}  // namespace
}  // namespace handlers

Interpreter::Interpreter(const Code& code, const Clock& clock, bool observed)
    : code_(code), clock_(clock) {
  lay_out();
  ops_ = decode<false>();
  if (observed) observed_ops_ = decode<true>();
}

// The first chain of Ops is the program as compiled. The others start within its instructions, and
// end where they fall in step with an earlier chain.
void Interpreter::lay_out() {
  constexpr u32 none = ~u32{0};
  op_by_slot_.assign(code_.slots() + 1, none);
  for (size_t first = 0; first <= code_.slots(); ++first) {
    if (op_by_slot_[first] != none) continue;
    for (size_t slot = first; slot <= code_.slots();
         slot += code_.at(Code::pc_of(slot)).length / 2) {
      slot_by_op_.push_back(slot);
      if (op_by_slot_[slot] != none) break;
      op_by_slot_[slot] = slot_by_op_.size() - 1;
    }
  }
}

template <bool observed>
std::vector<Interpreter::Op> Interpreter::decode() const {
  using namespace handlers;
  std::vector<Op> ops(slot_by_op_.size(), {rejoin});
  size_t current = common.size();  // The common_index() of the Op, if it can be in a pair.
  for (size_t index = ops.size(); index-- > 0;) {
    const size_t next = std::exchange(current, common.size());
    if (op_by_slot_[slot_by_op_[index]] != index) continue;
    const u64 pc = Code::pc_of(slot_by_op_[index]);
    const isa::Instruction& instruction = code_.at(pc);
    const u8 rd = instruction.rd == isa::zero ? isa::register_count : instruction.rd;
    Op& op = ops[index] = {special_handler<observed>(code_, pc),
                           instruction.imm,
                           rd,
                           instruction.rs1,
                           instruction.rs2,
                           instruction.length};
    if (op.handler != nullptr) continue;

    if (instruction.info().kind == Kind::branch || instruction.info().kind == Kind::jump)
      op.imm = static_cast<i32>(sizeof(Op) * (op_by_slot_[Code::slot_of(pc + op.imm)] - index));
    // Pairs tell an observer nothing.
    if (!observed || instruction.info().kind == Kind::compute) current = common_index(instruction);
    op.handler = std::max(current, next) < common.size()
                     ? pairs[current * common.size() + next][link_between(op, ops[index + 1])]
                     : singles<observed>[static_cast<size_t>(instruction.opcode)];
  }
  return ops;
}

Stop Interpreter::run(Hart& hart, const Memory& memory, i64 budget) const {
  if (hart.pc == exit_address) return Stop::returned;
  if (Code::slot_of(hart.pc) > code_.slots()) {
    hart.fault = {FaultKind::jump, Access::read, hart.pc};
    return Stop::fault;
  }
  return Execution(*this, hart, memory).run(budget);
}

}  // namespace softdpa::engine
