// A block charges all its instructions to the budget on entry, and each early exit gives back those
// that did not run, so counts are exact and equal to the interpreter's.
//
// A guest call pushes its return address and makes a host call. A guest return that finds its
// target on top of the host stack is a host return; any other is an indirect jump. Leaving
// translated code drops that stack, so it is only a cache, and threads stay plain data.
#include "engine/x86/program_emitter.h"

#include <algorithm>
#include <utility>

#include "engine/x86/accesses.h"
#include "engine/x86/arithmetic.h"
#include "engine/x86/stretch_emitter.h"

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

constexpr auto near = Assembler::T_NEAR;

/// The host stack that guest calls may use: as many as fit a guest's stack, at 16 bytes each.
constexpr u32 return_stack_bytes = 8 * KiB + 64;

}  // namespace

ProgramEmitter::ProgramEmitter(Assembler& code, const isa::DeviceElf& elf, const FlowGraph& graph,
                               std::span<const u8*> entries, EcallHandler on_ecall)
    : code_(code),
      elf_(elf),
      graph_(graph),
      entries_(entries),
      on_ecall_(on_ecall),
      maps_(choose_register_maps(graph, Assembler::guest_slots)),
      facts_(graph, elf),
      block_labels_(graph.blocks().size()),
      region_exits_(graph.regions()) {}

Trampoline ProgramEmitter::emit() {
  const auto trampoline = code_.getCurr<Trampoline>();
  emit_trampoline();
  emit_service_call();
  for (size_t index = 0; index < graph_.blocks().size(); ++index) emit_block(index);

  // Entries from outside arrive under region 0's map.
  enter_region(0);
  for (size_t index = 0; index < graph_.blocks().size(); ++index) {
    const Block& block = graph_.blocks()[index];
    const u8*& entry = entries_[Code::slot_of(block.start())];
    entry = block_labels_[index].getAddress();
    if (!needs_crossing(std::nullopt, index)) continue;
    entry = code_.getCurr();
    emit_crossing(std::nullopt, index);
    code_.jmp(block_labels_[index], near);
  }

  // Emitting one of these may add another.
  for (size_t index = 0; index < deferred_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    enter_region(deferred_[index].region);
    code_.L(deferred_[index].label);
    deferred_[index].emit();
  }
  return trampoline;
}

void ProgramEmitter::emit_trampoline() {
  const std::array preserved{rbx, rbp, r12, r13, r14, r15};
  for (const Xbyak::Reg64& reg : preserved) code_.push(reg);
  code_.lea(rbp, ptr[rdi + Assembler::frame_bias]);
  code_.mov(rcx, rsi);
  code_.mov(r15, Assembler::field(offsetof(Hart, frame.bias)));
  code_.mov(r14, Assembler::field(offsetof(Hart, frame.budget)));
  code_.mov(Assembler::field(offsetof(Hart, frame.host_stack)), rsp);
  code_.lea(rax, ptr[rsp - return_stack_bytes]);
  code_.mov(Assembler::field(offsetof(Hart, frame.host_stack_limit)), rax);
  enter_region(0);
  code_.load_guest_registers();

  // The bottom of the return stack is the thread's own end.
  code_.mov(rax, exit_address);
  code_.push(rax);
  code_.call(rcx);
  code_.mov(rax, exit_address);

  // The exits take the guest's pc in rax.
  for (size_t region = 0; region < graph_.regions(); ++region) {
    enter_region(region);
    code_.L(region_exits_[region]);
    code_.store_guest_registers();
    code_.jmp(leave_, near);
  }
  code_.L(leave_);
  code_.mov(Assembler::field(offsetof(Hart, pc)), rax);
  code_.mov(Assembler::field(offsetof(Hart, frame.budget)), r14);
  emit_unwinding();
  for (size_t index = preserved.size(); index-- > 0;) code_.pop(preserved[index]);
  code_.ret();
}

// A call that is dropped stays in the CPU's return predictor, and then every one of the host's own
// returns on the way out goes astray. To return from it instead costs one miss, so a few are.
void ProgramEmitter::emit_unwinding() {
  constexpr u32 most_unwound_bytes = 4 * 2 * sizeof(u64);
  Xbyak::Label next, done;
  code_.L(next);
  code_.mov(rax, Assembler::field(offsetof(Hart, frame.host_stack)));
  code_.lea(rcx, ptr[rax - 1]);
  code_.sub(rcx, rsp);
  code_.cmp(rcx, most_unwound_bytes);
  code_.jae(done);
  code_.lea(rcx, ptr[rip + next]);
  code_.mov(qword[rsp], rcx);
  code_.ret(8);
  code_.L(done);
  code_.mov(rsp, rax);
}

// A subroutine, called under region 0's map with the ecall's pc in rax. Its return address is what
// aligns the host's stack. It returns the next pc in rax, and the zero flag if the run is over.
void ProgramEmitter::emit_service_call() {
  enter_region(0);
  code_.L(serve_);
  code_.store_guest_registers();
  code_.mov(Assembler::field(offsetof(Hart, pc)), rax);
  code_.inc(r14);  // The service counts its ecall, if it finishes.
  code_.mov(Assembler::field(offsetof(Hart, frame.budget)), r14);
  code_.lea(rdi, ptr[rbp - Assembler::frame_bias]);
  code_.mov(rax, reinterpret_cast<u64>(on_ecall_));
  code_.call(rax);
  code_.mov(r14, Assembler::field(offsetof(Hart, frame.budget)));
  code_.test(al, al);
  code_.mov(rax, Assembler::field(offsetof(Hart, pc)));
  code_.load_guest_registers();
  code_.ret();
}

void ProgramEmitter::emit_block(size_t index) {
  const Block& block = graph_.blocks()[index];
  const std::span<const Located> instructions = block.instructions;
  block_ = index;
  enter_region(block.region);

  const std::span head = leading_stretch(instructions);
  const bool is_one_stretch = block.loops_to_itself() && block.last().rd == isa::zero &&
                              head.size() + 1 == instructions.size();
  const Stretch first = plan_first(head, is_one_stretch ? Repetition::loop : Repetition::once);

  const bool is_loop_head = block.entered_backwards && block.loop_depth > 0;
  if (is_loop_head && !is_one_stretch) code_.align(16);
  code_.L(block_labels_[index]);
  if (const std::optional<CountedLoop> loop = as_counted_loop(block)) emit_unrolled(*loop);
  if (is_one_stretch) {
    emit_entry_tests(code_, first.on_entry, exit_at(block.start(), 0));
    code_.align(16);
  }
  Xbyak::Label repeat;
  code_.L(repeat);
  repeat_ = &repeat;
  code_.sub(r14, instructions.size());
  if (block.entered_backwards) code_.jl(exit_at(block.start(), instructions.size()), near);

  for (instruction_ = 0; instruction_ < instructions.size();) {
    const std::span<const Located> stretch = leading_stretch(instructions.subspan(instruction_));
    if (stretch.empty()) {
      bailout_ = nullptr;
      emit_instruction(instructions[instruction_]);
    } else if (instruction_ == 0) {
      emit_in_block(first);
    } else {
      emit_in_block(plan_stretch(stretch, Repetition::once, elf_));
    }
    instruction_ += std::max<size_t>(stretch.size(), 1);
  }
  if (!block.last().ends_block()) emit_goto(block.last().next());
}

void ProgramEmitter::emit_unrolled(const CountedLoop& loop) {
  const Block& block = graph_.blocks()[block_];
  std::vector<Located> turns;
  for (size_t turn = 0; turn < loop.turns; ++turn)
    turns.insert(turns.end(), block.instructions.begin(), block.instructions.end());
  const size_t length = turns.size();
  const Stretch stretch = plan_first(turns, Repetition::unrolled);

  Xbyak::Label repeat, last_turns;
  Xbyak::Label& rolled = labels_.emplace_back();
  const auto give_up = [&](std::vector<Move> moves) -> const Xbyak::Label& {
    return out_of_line([this, length, &rolled, moves = std::move(moves)] {
      emit_moves(code_, moves);
      code_.add(r14, length);
      code_.jmp(rolled, near);
    });
  };
  emit_compare_gap(code_, loop, rolled);
  code_.jbe(rolled, near);
  emit_entry_tests(code_, stretch.on_entry, rolled);
  code_.align(16);
  code_.L(repeat);
  code_.sub(r14, length);
  code_.jl(give_up({}), near);
  emit_stretch(code_, stretch, [&](size_t at, std::vector<Move> moves) -> const Xbyak::Label& {
    return at == 0 ? give_up(std::move(moves))
                   : exit_at(turns[at].pc, length - at, std::move(moves));
  });
  emit_compare_gap(code_, loop, last_turns);
  code_.ja(repeat, near);
  code_.L(last_turns);
  emit_branch(code_, block.last(), rolled);
  code_.jmp(edge(block.last().next()), near);
  code_.L(rolled);
}

Stretch ProgramEmitter::plan_first(std::span<const Located> instructions,
                                   Repetition repetition) const {
  Stretch stretch = plan_stretch(instructions, repetition, elf_);
  facts_.drop_tests(block_, stretch);
  return stretch;
}

void ProgramEmitter::emit_in_block(const Stretch& stretch) {
  const std::span rest = std::span(graph_.blocks()[block_].instructions).subspan(instruction_);
  emit_stretch(code_, stretch, [&](size_t at, std::vector<Move> moves) -> const Xbyak::Label& {
    return exit_at(rest[at].pc, rest.size() - at, std::move(moves));
  });
}

void ProgramEmitter::emit_instruction(const Located& instruction) {
  if (instruction.opcode == isa::Opcode::ecall) return emit_ecall(instruction);
  if (instruction.is_interpreted()) return code_.jmp(bailout(), near);
  switch (instruction.info().kind) {
    case isa::Kind::branch:
      return emit_conditional(instruction);
    case isa::Kind::jump:
      return emit_jump(instruction);
    case isa::Kind::indirect_jump:
      return emit_indirect_jump(instruction);
    case isa::Kind::fence:
      if (isa::fence_publishes(instruction.imm))
        code_.mov(Assembler::field(offsetof(Hart, stores.count)), 0);
      if (!isa::fence_is_full(instruction.imm)) return;  // x86 keeps every other order anyway.
      code_.lock();
      return code_.or_(dword[rsp - 8], 0);
    default:
      emit_lone_access(code_, instruction, bailout());
  }
}

void ProgramEmitter::emit_ecall(const Located& ecall) {
  switch_to_region(0);
  code_.mov(rax, ecall.pc);
  code_.call(serve_);
  code_.jz(leave_, near);
  emit_goto(ecall.next());
}

void ProgramEmitter::emit_conditional(const Located& branch) {
  emit_branch(code_, branch, graph_.find(*branch.target()) ? edge(*branch.target()) : bailout());
  emit_goto(branch.next());
}

void ProgramEmitter::emit_jump(const Located& jump) {
  const std::optional<size_t> target = graph_.find(*jump.target());
  if (!target) return code_.jmp(bailout(), near);
  if (!jump.is_call()) {
    if (jump.rd != isa::zero) code_.move(code_.guest(jump.rd), jump.next());
    return emit_goto(*jump.target());
  }
  switch_to_region(0);
  const Xbyak::Label& callee = way_to(*target);
  emit_call(jump, [&] { code_.call(callee); });
}

void ProgramEmitter::emit_indirect_jump(const Located& jump) {
  switch_to_region(0);
  if (jump.is_return()) {
    Xbyak::Label unpredicted;
    code_.cmp(code_.to_reg(code_.guest(isa::ra), rax), qword[rsp + 8]);
    code_.jne(unpredicted);
    code_.ret(8);
    code_.L(unpredicted);
  }
  code_.test(r14, r14);
  code_.js(bailout(), near);
  code_.mov(rcx, jump.imm - isa::link_address);
  emit_update(code_, Operator::add, rcx, code_.guest(jump.rs1));
  code_.shr(rcx, 1);
  code_.cmp(rcx, entries_.size());
  code_.jae(bailout(), near);
  code_.mov(rax, reinterpret_cast<u64>(entries_.data()));
  code_.mov(rcx, qword[rax + rcx * 8]);
  code_.test(rcx, rcx);
  code_.jz(bailout(), near);
  if (jump.is_call()) return emit_call(jump, [&] { code_.call(rcx); });
  if (jump.rd != isa::zero) code_.move(code_.guest(jump.rd), jump.next());
  code_.jmp(rcx);
}

void ProgramEmitter::emit_call(const Located& call, const std::function<void()>& emit_host_call) {
  code_.cmp(rsp, Assembler::field(offsetof(Hart, frame.host_stack_limit)));
  code_.jb(bailout(), near);
  code_.mov(rax, call.next());
  code_.move(code_.guest(isa::ra), Place::in(rax));
  code_.push(rax);
  emit_host_call();
  emit_goto(call.next());
}

void ProgramEmitter::emit_goto(u64 pc) {
  const size_t next = block_ + 1;
  if (next == graph_.blocks().size() || graph_.blocks()[next].start() != pc)
    return code_.jmp(edge(pc), near);
  emit_crossing(block_, next);
}

const Xbyak::Label& ProgramEmitter::edge(u64 pc) {
  const std::optional<size_t> target = graph_.find(pc);
  if (!target) return exit_at(pc, 0);
  return *target == block_ && !needs_crossing(block_, block_) ? *repeat_ : way_to(*target);
}

void ProgramEmitter::emit_crossing(std::optional<size_t> from, size_t block) {
  const Tests tests = facts_.tests_between(from, block);
  if (!tests.empty()) emit_entry_tests(code_, tests, exit_at(graph_.blocks()[block].start(), 0));
  code_.exchange_to(maps_[graph_.blocks()[block].region]);
}

bool ProgramEmitter::needs_crossing(std::optional<size_t> from, size_t block) const {
  return maps_[graph_.blocks()[block].region] != code_.map() ||
         !facts_.tests_between(from, block).empty();
}

const Xbyak::Label& ProgramEmitter::way_to(size_t block) {
  if (!needs_crossing(block_, block)) return block_labels_[block];
  return out_of_line([this, from = block_, block] {
    emit_crossing(from, block);
    code_.jmp(block_labels_[block], near);
  });
}

const Xbyak::Label& ProgramEmitter::exit_at(u64 pc, size_t unexecuted, std::vector<Move> moves) {
  return out_of_line([this, pc, unexecuted, moves = std::move(moves)] {
    emit_moves(code_, moves);
    code_.add(r14, unexecuted);
    code_.mov(rax, pc);
    code_.jmp(region_exits_[region_], near);
  });
}

const Xbyak::Label& ProgramEmitter::bailout() {
  const std::vector<Located>& instructions = graph_.blocks()[block_].instructions;
  if (bailout_ == nullptr)
    bailout_ = &exit_at(instructions[instruction_].pc, instructions.size() - instruction_);
  return *bailout_;
}

const Xbyak::Label& ProgramEmitter::out_of_line(std::function<void()> emit) {
  return deferred_.emplace_back(Deferred{{}, region_, std::move(emit)}).label;
}

void ProgramEmitter::enter_region(size_t region) {
  region_ = region;
  code_.use(maps_[region]);
}

void ProgramEmitter::switch_to_region(size_t region) {
  code_.exchange_to(maps_[region]);
  enter_region(region);
}

}  // namespace softdpa::engine::x86
