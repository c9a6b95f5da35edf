#include "engine/exposed_stores.h"

#include <algorithm>
#include <utility>

#include "engine/flow_graph.h"

namespace softdpa::engine {
namespace {

/// What a thread can come to from some instruction, with no writeback on the way. Keeping the two
/// apart is what stops one exposed call of memcpy from exposing all its other callers.
enum : u8 { reaches_doorbell = 1, reaches_return = 2 };

struct FunctionFlow {
  std::vector<Located> instructions;
  u8 anywhere = 0;               ///< What any of them reaches, for its jump tables.
  bool returns_exposed = false;  ///< Some caller goes on to a doorbell.
};

class ExposureSearch {
 public:
  ExposureSearch(const isa::DeviceElf& elf, const Code& code, const Publishers& publishers)
      : code_(code), publishers_(publishers), reach_(code.slots()), owner_(code.slots()) {
    std::vector<bool> starts(code.slots());
    for (const isa::Symbol& symbol : elf.symbols()) {
      if (symbol.kind == isa::SymbolKind::function && code.contains(symbol.address))
        starts[Code::slot_of(symbol.address)] = true;
    }
    for (size_t slot = 0; slot < code.slots();) {
      if (functions_.empty() || starts[slot]) functions_.emplace_back();
      const Located instruction{code.at(Code::pc_of(slot)), Code::pc_of(slot)};
      functions_.back().instructions.push_back(instruction);
      owner_[slot++] = functions_.size() - 1;
      if (instruction.length == 4 && slot < code.slots() && !starts[slot]) ++slot;
    }
  }

  std::vector<bool> run() {
    while (std::exchange(changed_, false)) {
      for (FunctionFlow& function : functions_) sweep_backwards(function);
    }
    std::vector<bool> exposed(code_.slots());
    for (const FunctionFlow& function : functions_) {
      for (const Located& each : function.instructions) {
        exposed[Code::slot_of(each.pc)] = each.info().kind == isa::Kind::store &&
                                          each.rs1 != isa::sp && is_exposed(function, each.pc);
      }
    }
    return exposed;
  }

 private:
  u8 reach_at(u64 pc) const { return code_.contains(pc) ? reach_[Code::slot_of(pc)] : 0; }

  bool is_exposed(const FunctionFlow& function, u64 pc) const {
    return (reach_at(pc) & (reaches_doorbell | (function.returns_exposed ? reaches_return : 0))) !=
           0;
  }

  void expose_return(FunctionFlow& function) {
    changed_ |= !std::exchange(function.returns_exposed, true);
  }

  void expose_return(u64 pc) {
    if (code_.contains(pc)) expose_return(functions_[owner_[Code::slot_of(pc)]]);
  }

  void sweep_backwards(FunctionFlow& function) {
    for (size_t index = function.instructions.size(); index-- > 0;) {
      const u8 found = reach_of(function, function.instructions[index]);
      u8& known = reach_[Code::slot_of(function.instructions[index].pc)];
      changed_ |= (found & ~known) != 0;
      function.anywhere |= known |= found;
    }
  }

  /// A far call or jump is an auipc and a jalr.
  std::optional<u64> target_of(const Located& jump) const {
    const isa::Instruction& before = code_.at(jump.pc - 4);
    if (jump.opcode == isa::Opcode::jalr && before.opcode == isa::Opcode::auipc &&
        before.rd == jump.rs1)
      return jump.pc - 4 + before.imm + jump.imm;
    return jump.target();
  }

  u8 reach_of(const FunctionFlow& function, const Located& instruction) {
    const u8 next = reach_at(instruction.next());
    switch (instruction.info().kind) {
      case isa::Kind::fence:
        return isa::fence_publishes(instruction.imm) ? 0 : next;
      case isa::Kind::trap:
        if (std::ranges::count(publishers_.doorbells, instruction.pc) != 0) return reaches_doorbell;
        return std::ranges::count(publishers_.writebacks, instruction.pc) != 0 ? 0 : next;
      case isa::Kind::branch:
        return next | reach_at(instruction.pc + instruction.imm);
      case isa::Kind::jump:
      case isa::Kind::indirect_jump:
        return instruction.rd == isa::zero ? reach_of_jump(function, instruction)
                                           : reach_of_call(function, instruction);
      default:
        return next;
    }
  }

  u8 reach_of_jump(const FunctionFlow& function, const Located& jump) {
    if (jump.is_return()) return reaches_return;
    const std::optional<u64> target = target_of(jump);
    if (!target) return function.anywhere | reaches_return;
    if (function.returns_exposed) expose_return(*target);
    return reach_at(*target);
  }

  u8 reach_of_call(const FunctionFlow& function, const Located& call) {
    const std::optional<u64> target = target_of(call);
    if (is_exposed(function, call.next())) {
      if (target) {
        expose_return(*target);
      } else if (!std::exchange(all_return_exposed_, true)) {
        for (FunctionFlow& any : functions_) expose_return(any);
      }
    }
    const u8 inside = target ? reach_at(*target) : reaches_doorbell | reaches_return;
    return (inside & reaches_doorbell) |
           ((inside & reaches_return) != 0 ? reach_at(call.next()) : 0);
  }

  const Code& code_;
  const Publishers& publishers_;
  std::vector<FunctionFlow> functions_;
  std::vector<u8> reach_;  ///< These two are by slot.
  std::vector<u32> owner_;
  bool all_return_exposed_ = false;
  bool changed_ = true;
};

}  // namespace

std::vector<bool> find_exposed_stores(const isa::DeviceElf& elf, const Code& code,
                                      const Publishers& publishers) {
  if (publishers.doorbells.empty()) return {};
  return ExposureSearch(elf, code, publishers).run();
}

}  // namespace softdpa::engine
