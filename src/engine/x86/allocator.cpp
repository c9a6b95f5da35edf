#include "engine/x86/allocator.h"

#include <algorithm>
#include <bit>

namespace softdpa::engine::x86 {

Allocator::Allocator(Assembler& code, const Stretch& stretch)
    : code_(code), stretch_(stretch), flow_(stretch.flow), lives_(flow_.size()) {
  holders_.fill(nobody);
  for (u8 guest = 1; guest < isa::register_count; ++guest) {
    const Place place = code.guest(guest);
    guest_cells_[guest] = place.is_reg() ? place.reg().getIdx() : first_home + guest;
    if (place.is_reg()) usable_ |= 1U << guest_cells_[guest];
    put(guest, guest_cells_[guest]);
  }
  find_lifetimes();
  find_hints();
}

void Allocator::find_lifetimes() {
  for (Value value = isa::register_count; value < flow_.size(); ++value) {
    const Node& node = flow_[value];
    stretch_.for_operands(node, [&](Value operand) {
      lives_[operand].last_read = lives_[operand].last_need = value;
    });
    if (node.action != Action::check) continue;
    for (const Source& source : stretch_.checks[node.number].registers)
      lives_[source.value].last_need = value;
  }
  for (u8 guest = 1; guest < isa::register_count; ++guest) {
    Life& life = lives_[stretch_.at_end[guest].value];
    life.last_need = flow_.size();
    life.destination = std::min(life.destination, guest_cells_[guest]);
    if (life.destination < first_home) life.hint = life.destination;
  }
}

// A computation works in the register of an operand, so that had best be the right one already.
void Allocator::find_hints() {
  for (Value value = flow_.size() - 1; value >= isa::register_count; --value) {
    const Node& node = flow_[value];
    if (node.action != Action::compute) continue;
    for (const Value operand : {node.left, is_commutative({node.op}) ? node.right : node.left}) {
      if (lives_[operand].last_need == value) lives_[operand].hint = lives_[value].hint;
    }
  }
}

bool Allocator::has_room() const {
  constexpr int room = cell_count - first_home - 1;  // x0 must stay zero.
  std::vector<int> deaths(flow_.size() + 1);
  int live = 0;
  for (Value value = 1; value < flow_.size(); ++value) {
    if (flow_[value].action != Action::constant && lives_[value].last_need > value) {
      ++live;
      ++deaths[lives_[value].last_need];
    }
    if (live > room) return false;
    live -= deaths[value];
  }
  return true;
}

void Allocator::begin(Value node) {
  now_ = node;
  locked_ = 0;
}

Place Allocator::place_of(Cell cell) {
  if (cell < first_home) return Place::in(Xbyak::Reg64(cell));
  return Place::in_frame(cell < first_spill
                             ? offsetof(Hart, x) + sizeof(u64) * (cell - first_home)
                             : offsetof(Hart, frame.spills) + sizeof(u64) * (cell - first_spill));
}

Place Allocator::place(Value value) {
  if (const std::optional<i32> immediate = flow_[value].immediate())
    return Place::constant(*immediate);
  if (holds(lives_[value].reg, value) || flow_[value].action == Action::constant)
    return Place::in(reg(value));
  return place_of(lives_[value].memory);
}

Xbyak::Reg64 Allocator::reg(Value value) {
  const Life& life = lives_[value];
  if (!holds(life.reg, value)) {
    put(value, choose(value, free_registers()));
    if (flow_[value].action == Action::constant) {
      code_.move(place_of(life.reg), flow_[value].number);
    } else {
      code_.move(place_of(life.reg), place_of(life.memory));
    }
  }
  locked_ |= 1U << life.reg;
  return Xbyak::Reg64(life.reg);
}

bool Allocator::frees_register(Value value) const {
  return lives_[value].last_need == now_ && holds(lives_[value].reg, value);
}

bool Allocator::frees_best_register(Value value) const {
  return frees_register(value) && lives_[value].reg == lives_[now_].hint;
}

Xbyak::Reg64 Allocator::define(std::initializer_list<Value> reusable, bool in_place) {
  Mask candidates = free_registers();
  for (const Value operand : reusable) {
    if (frees_register(operand)) candidates |= 1U << lives_[operand].reg;
  }
  const Cell hint = lives_[now_].hint;
  if (hint != nowhere && ((candidates | locked_) >> hint & 1) == 0) {
    // A value that only waits to be stored can go now.
    const Life& holder = lives_[holders_[hint]];
    if (holder.last_read < now_ && holder.destination >= first_home &&
        holder.destination != nowhere) {
      evict(hint);
      candidates |= 1U << hint;
    }
  }
  const bool gets_hint = hint != nowhere && (candidates >> hint & 1) != 0;
  const Value first = *reusable.begin();
  const Cell cell = !gets_hint && in_place && frees_register(first) ? lives_[first].reg
                                                                    : choose(now_, candidates);
  put(now_, cell);
  return Xbyak::Reg64(cell);
}

void Allocator::reserve_rax() {
  if (!is_free(0) && lives_[holders_[0]].last_need > now_) evict(0);
  locked_ |= 1;
}

void Allocator::define_in_rax() {
  put(now_, 0);
}

bool Allocator::define_in_frame(Value operand) {
  const Life &old = lives_[operand], &result = lives_[now_];
  if (old.last_need != now_ || holds(old.reg, operand) || !holds(result.destination, operand) ||
      result.last_read > now_)
    return false;
  put(now_, result.destination);
  return true;
}

std::vector<Move> Allocator::moves_to(const Registers& registers) const {
  std::vector<Move> moves;
  for (u8 guest = 1; guest < isa::register_count; ++guest) {
    const Source& source = registers[guest];
    const Life& life = lives_[source.value];
    const Cell to = guest_cells_[guest];
    if (flow_[source.value].action == Action::constant) {
      moves.push_back(
          {.to = place_of(to), .from = Place::constant(0), .constant = flow_[source.value].number});
    } else if (!holds(to, source.value) || source != Source{source.value}) {
      const Cell from = holds(to, source.value)         ? to
                        : holds(life.reg, source.value) ? life.reg
                                                        : life.memory;
      moves.push_back({place_of(to), place_of(from), source.extension, source.addend, {}});
    }
  }
  return moves;
}

bool Allocator::is_free(Cell cell) const {
  return holders_[cell] == nobody || lives_[holders_[cell]].last_need < now_;
}

Allocator::Mask Allocator::free_registers() const {
  Mask free = 0;
  for (Cell cell = 0; cell < first_home; ++cell) free |= is_free(cell) ? 1U << cell : 0;
  return free & usable_ & ~locked_;
}

void Allocator::put(Value value, Cell cell) {
  holders_[cell] = value;
  (cell < first_home ? lives_[value].reg : lives_[value].memory) = cell;
}

Allocator::Cell Allocator::choose(Value value, Mask candidates) {
  if (candidates == 0) {
    const Cell victim = choose_victim();
    evict(victim);
    return victim;
  }
  const Life& life = lives_[value];
  if (life.hint != nowhere && (candidates >> life.hint & 1) != 0) return life.hint;
  Mask unwanted = candidates;
  for (Value later = now_ + 1; later < life.last_need; ++later) {
    if (lives_[later].hint != nowhere) unwanted &= ~(1U << lives_[later].hint);
  }
  return std::countr_zero(unwanted != 0 ? unwanted : candidates);
}

// The value that is read last. Of those that only exits need, one that is bound for memory.
Allocator::Cell Allocator::choose_victim() const {
  Mask left = usable_ & ~locked_;
  for (Value later = now_; later < flow_.size() && !std::has_single_bit(left); ++later) {
    stretch_.for_operands(flow_[later], [&](Value operand) {
      const Cell cell = lives_[operand].reg;
      if (holds(cell, operand) && left != 1U << cell) left &= ~(1U << cell);
    });
  }
  const auto cost = [&](Cell cell) {
    const Life& life = lives_[holders_[cell]];
    if (life.destination < first_home) return 2;
    return life.destination == nowhere && !holds(life.memory, holders_[cell]) ? 1 : 0;
  };
  Cell victim = std::countr_zero(left);
  for (Cell cell = victim + 1; cell < first_home; ++cell) {
    if ((left >> cell & 1) != 0 && cost(cell) < cost(victim)) victim = cell;
  }
  return victim;
}

// Its own place if it has one, and only as a last resort that of another.
Allocator::Cell Allocator::choose_memory(Value value) const {
  const Cell own = lives_[value].destination;
  if (own >= first_home && own != nowhere && is_free(own)) return own;
  for (u8 guest = 1; guest < isa::register_count; ++guest) {
    if (guest_cells_[guest] < first_home && is_free(first_home + guest)) return first_home + guest;
  }
  Cell cell = cell_count - 1;
  while (!is_free(cell)) --cell;
  return cell;
}

void Allocator::evict(Cell reg) {
  const Value value = holders_[reg];
  const Life& life = lives_[value];
  if (flow_[value].action != Action::constant && !holds(life.memory, value)) {
    const Cell cell = choose_memory(value);
    code_.move(place_of(cell), place_of(reg));
    put(value, cell);
  }
  holders_[reg] = nobody;
}

}  // namespace softdpa::engine::x86
