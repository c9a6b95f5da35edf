// Keeps track of where a stretch's values are. They start where the register map has the guest's
// registers, move freely among those host registers, rax and the hart, and are put back at each
// exit.
#pragma once

#include <initializer_list>
#include <vector>

#include "engine/x86/moves.h"

namespace softdpa::engine::x86 {

/// The moves that it emits leave the flags and rcx alone.
class Allocator {
 public:
  Allocator(Assembler& code, const Stretch& stretch);

  /// Whether the hart could hold all the values that are live at once. If not, nothing else here
  /// may be called.
  bool has_room() const;

  /// Says which node is being emitted. The places given out before may be reused from here on.
  void begin(Value node);

  /// Where an operand is. A constant that is no immediate gets a register.
  Place place(Value value);
  Xbyak::Reg64 reg(Value value);
  /// Whether the current node is the last to need the value, and could take over its register.
  bool frees_register(Value value) const;
  /// Whether the current node would best do so.
  bool frees_best_register(Value value) const;

  /// A register for the result of the current node. It may be that of an operand that is
  /// `reusable`; with `in_place`, that of the first saves a move.
  Xbyak::Reg64 define(std::initializer_list<Value> reusable, bool in_place);
  /// The result will be in rax. Call this before asking for operands.
  void reserve_rax();
  void define_in_rax();
  /// True if the result can replace `operand` in the hart, where it is to stay. It then does.
  bool define_in_frame(Value operand);

  /// What would bring the guest's registers to their places from here.
  std::vector<Move> moves_to(const Registers& registers) const;

 private:
  /// A host register by its number, then the guest's registers in the hart, then Frame::spills.
  using Cell = u8;
  using Mask = u32;  ///< Of host registers.
  static constexpr Cell first_home = 16, first_spill = first_home + isa::register_count;
  static constexpr Cell cell_count = first_spill + sizeof(Frame::spills) / sizeof(u64),
                        nowhere = 0xff;
  static constexpr Value nobody = 0xffff;

  struct Life {
    Value last_read = 0;  ///< By a node.
    Value last_need = 0;  ///< By a node or an exit.
    Cell reg = nowhere;   ///< These two hold only while the cell's holder agrees.
    Cell memory = nowhere;
    Cell destination = nowhere;  ///< Of a guest register that comes from it at the end.
    Cell hint = nowhere;         ///< The register in which it will save a move.
  };

  void find_lifetimes();
  void find_hints();
  static Place place_of(Cell cell);
  bool holds(Cell cell, Value value) const { return cell != nowhere && holders_[cell] == value; }
  bool is_free(Cell cell) const;
  Mask free_registers() const;
  void put(Value value, Cell cell);
  Cell choose(Value value, Mask candidates);
  Cell choose_victim() const;
  Cell choose_memory(Value value) const;
  void evict(Cell reg);

  Assembler& code_;
  const Stretch& stretch_;
  const Dataflow& flow_;
  std::array<Cell, isa::register_count> guest_cells_{};
  std::array<Value, cell_count> holders_{};
  std::vector<Life> lives_;
  Mask usable_ = 1;  ///< rax, and those of the map.
  Mask locked_ = 0;
  Value now_ = 0;
};

}  // namespace softdpa::engine::x86
