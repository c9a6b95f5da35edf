// A block charges all its instructions to the budget on entry, and each early exit gives back those
// that did not run, so counts are exact and equal to the interpreter's.
//
// A guest call pushes its return address and makes a host call. A guest return that finds its
// target on top of the host stack is a host return; any other is an indirect jump. Leaving
// translated code drops that stack, so it is only a cache, and threads stay plain data.
#include "engine/x86/program_emitter.h"

#include "engine/x86/accesses.h"
#include "engine/x86/arithmetic.h"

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
    if (maps_[block.region] == maps_[0]) continue;
    entry = code_.getCurr();
    code_.exchange_to(maps_[block.region]);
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
  code_.mov(rsp, Assembler::field(offsetof(Hart, frame.host_stack)));
  for (size_t index = preserved.size(); index-- > 0;) code_.pop(preserved[index]);
  code_.ret();
}

// A subroutine, called under region 0's map with the ecall's pc in rax. Its return address is what
// aligns the host's stack.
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
  code_.jz(leave_, near);
  code_.load_guest_registers();
  code_.ret();
}

void ProgramEmitter::emit_block(size_t index) {
  const Block& block = graph_.blocks()[index];
  const BlockPlan plan = plan_block(block, elf_);
  const size_t length = block.instructions.size();
  block_ = index;
  enter_region(block.region);

  const bool is_loop_head = block.entered_backwards && block.loop_depth > 0;
  if (is_loop_head && plan.on_entry.empty()) code_.align(16);
  code_.L(block_labels_[index]);
  for (const BoundsTest& test : plan.on_entry) {
    emit_bounds_test(code_, code_.to_reg(code_.guest(test.base), rcx), test.access,
                     exit_at(block.start(), 0));
  }
  if (is_loop_head) code_.align(16);
  Xbyak::Label repeat;
  code_.L(repeat);
  repeat_ = &repeat;
  code_.sub(r14, length);
  if (block.entered_backwards) code_.jl(exit_at(block.start(), length), near);

  for (instruction_ = 0; instruction_ < length; ++instruction_) {
    bailout_ = nullptr;
    emit_instruction(block.instructions[instruction_], plan.instructions[instruction_]);
  }
  if (!block.last().ends_block()) emit_goto(block.last().next());
}

void ProgramEmitter::emit_instruction(const Located& instruction, const InstructionPlan& plan) {
  if (instruction.opcode == isa::Opcode::ecall) return emit_ecall(instruction);
  if (instruction.is_interpreted()) return code_.jmp(bailout(), near);
  switch (instruction.info().kind) {
    case isa::Kind::compute:
      if (instruction.rd == isa::zero || plan.overwritten) return;
      if (instruction.rd == isa::sp) return emit_stack_change(instruction, plan);
      if (plan.constant) return code_.move(code_.guest(instruction.rd), *plan.constant);
      return emit_compute(code_, instruction);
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
      emit_access(code_, instruction, plan.test,
                  [this]() -> const Xbyak::Label& { return bailout(); });
      if (instruction.is_logged) emit_store_log(code_, instruction);
  }
}

// sp never leaves the thread's stack in translated code.
void ProgramEmitter::emit_stack_change(const Located& instruction, const InstructionPlan& plan) {
  if (plan.constant) {
    code_.mov(rax, *plan.constant);
  } else {
    code_.move(Place::in(rax),
               emit_formula(code_, formula_of(instruction.opcode), rax,
                            code_.guest(instruction.rs1), second_operand(code_, instruction)));
  }
  const bool is_step = instruction.opcode == isa::Opcode::addi && instruction.rs1 == isa::sp;
  if (!is_step || instruction.imm < 0) {
    code_.cmp(rax, Assembler::field(offsetof(Hart, stack_low)));
    code_.jb(bailout(), near);
  }
  if (!is_step || instruction.imm > 0) {
    code_.cmp(rax, Assembler::field(offsetof(Hart, frame.stack_high)));
    code_.ja(bailout(), near);
  }
  code_.move(code_.guest(isa::sp), Place::in(rax));
}

void ProgramEmitter::emit_ecall(const Located& ecall) {
  switch_to_region(0);
  code_.mov(rax, ecall.pc);
  code_.call(serve_);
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
  const bool same_map = maps_[graph_.blocks()[*target].region] == maps_[0];
  const Xbyak::Label& callee = same_map ? block_labels_[*target] : crossing_to(*target);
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
  code_.add(rcx, code_.to_reg(code_.guest(jump.rs1), rax));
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
  code_.exchange_to(maps_[graph_.blocks()[next].region]);
}

const Xbyak::Label& ProgramEmitter::edge(u64 pc) {
  const std::optional<size_t> target = graph_.find(pc);
  if (!target) return exit_at(pc, 0);
  if (maps_[graph_.blocks()[*target].region] != code_.map()) return crossing_to(*target);
  return *target == block_ ? *repeat_ : block_labels_[*target];
}

const Xbyak::Label& ProgramEmitter::crossing_to(size_t block) {
  return out_of_line([this, block] {
    code_.exchange_to(maps_[graph_.blocks()[block].region]);
    code_.jmp(block_labels_[block], near);
  });
}

const Xbyak::Label& ProgramEmitter::exit_at(u64 pc, size_t unexecuted) {
  return out_of_line([this, pc, unexecuted] {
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
