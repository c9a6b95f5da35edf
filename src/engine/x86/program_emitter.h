#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "engine/counted_loop.h"
#include "engine/pointer_facts.h"
#include "engine/x86/moves.h"

namespace softdpa::engine::x86 {

/// Runs translated code from `entry` until it returns the thread.
using Trampoline = void (*)(Hart* hart, const u8* entry);
/// Called with the hart exact, at an ecall. True to go on after it, false to return the thread.
using EcallHandler = bool (*)(Hart* hart) noexcept;

/// Emits a program's control flow: its blocks, the edges between them, and the ways in and out.
class ProgramEmitter {
 public:
  /// `entries` has a slot for each of the code's. emit() fills in those where a block starts, and
  /// the emitted code looks up indirect jumps there.
  ProgramEmitter(Assembler& code, const isa::DeviceElf& elf, const FlowGraph& graph,
                 std::span<const u8*> entries, EcallHandler on_ecall);

  Trampoline emit();

 private:
  void emit_trampoline();
  void emit_unwinding();
  void emit_service_call();
  void emit_block(size_t index);
  /// Runs the current block for as long as several turns are sure to come. It leaves the rest, and
  /// any doubt, to the code that follows it.
  void emit_unrolled(const CountedLoop& loop);
  /// For the first stretch of the current block.
  Stretch plan_first(std::span<const Located> instructions, Repetition repetition) const;
  /// Emits a stretch of the current block, from the current instruction.
  void emit_in_block(const Stretch& stretch);
  void emit_instruction(const Located& instruction);
  void emit_ecall(const Located& ecall);
  void emit_conditional(const Located& branch);
  void emit_jump(const Located& jump);
  void emit_indirect_jump(const Located& jump);
  void emit_call(const Located& call, const std::function<void()>& emit_host_call);

  /// Emits a jump to guest address `pc`, or nothing if that is where the code goes on anyway.
  void emit_goto(u64 pc);
  /// A label that leads to guest address `pc` from the current region.
  const Xbyak::Label& edge(u64 pc);
  /// Emits what a block needs that the end of `from` does not give it: tests, and its map.
  void emit_crossing(std::optional<size_t> from, size_t block);
  bool needs_crossing(std::optional<size_t> from, size_t block) const;
  /// A label that leads to a block from the end of the current one.
  const Xbyak::Label& way_to(size_t block);
  /// A label that returns the thread at `pc`, giving back `unexecuted` instructions of its budget.
  const Xbyak::Label& exit_at(u64 pc, size_t unexecuted, std::vector<Move> moves = {});
  /// A label that returns the thread at the current instruction.
  const Xbyak::Label& bailout();
  /// A label for code that `emit` will write after all the blocks, under the current region's map.
  const Xbyak::Label& out_of_line(std::function<void()> emit);
  void enter_region(size_t region);
  void switch_to_region(size_t region);

  struct Deferred {
    Xbyak::Label label;
    size_t region;
    std::function<void()> emit;
  };

  Assembler& code_;
  const isa::DeviceElf& elf_;
  const FlowGraph& graph_;
  const std::span<const u8*> entries_;
  const EcallHandler on_ecall_;
  const std::vector<RegisterMap> maps_;
  const PointerFacts facts_;
  std::vector<Xbyak::Label> block_labels_;
  std::vector<Xbyak::Label> region_exits_;
  std::deque<Deferred> deferred_;
  std::deque<Xbyak::Label> labels_;  ///< Those that deferred code jumps to.
  Xbyak::Label serve_;
  Xbyak::Label leave_;

  // Where the emitter stands.
  size_t region_ = 0;
  size_t block_ = 0;
  size_t instruction_ = 0;
  const Xbyak::Label* repeat_ = nullptr;  ///< The current block, after its tests on entry.
  const Xbyak::Label* bailout_ = nullptr;
};

}  // namespace softdpa::engine::x86
