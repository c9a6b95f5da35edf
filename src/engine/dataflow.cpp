#include "engine/dataflow.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "isa/operators.h"

namespace softdpa::engine {
namespace {

constexpr u64 unknown = ~u64{0};
constexpr u64 max_word = 0xffffffff;
constexpr u64 max_positive_word = 0x7fffffff;
/// Offsets go into displacements, beside the distance to the shadow.
constexpr i64 max_offset = MiB;

bool is_bitwise(Operator op) {
  return op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor;
}

u64 ones_up_to(u64 most) {
  return most == 0 ? 0 : unknown >> std::countl_zero(most);
}

}  // namespace

std::optional<i32> Node::immediate() const {
  if (action != Action::constant || !is_word) return std::nullopt;
  return static_cast<i32>(number);
}

Dataflow::Dataflow() {
  nodes_.reserve(2 * isa::register_count);
  nodes_.push_back({.action = Action::constant, .is_word = true, .most = 0});
  nodes_.resize(isa::register_count);
}

Value Dataflow::append(const Node& node) {
  nodes_.push_back(node);
  return size() - 1;
}

Value Dataflow::constant(u64 number) {
  if (number == 0) return 0;
  return append({.action = Action::constant,
                 .is_word = std::in_range<i32>(static_cast<i64>(number)),
                 .number = number,
                 .most = number});
}

Value Dataflow::load(const Address& address, u8 size, bool is_signed) {
  return append({.action = Action::load,
                 .address = address,
                 .size = size,
                 .is_signed = is_signed,
                 .is_word = size < 4 || (size == 4 && is_signed),
                 .follows_load = true,
                 .most = is_signed ? unknown : unknown >> (64 - 8 * size)});
}

Value Dataflow::host_pointer(Value guest_pointer) {
  const auto known = std::ranges::find_if(nodes_, [&](const Node& node) {
    return node.action == Action::host_pointer && node.left == guest_pointer;
  });
  if (known != nodes_.end()) return known - nodes_.begin();
  return append({.action = Action::host_pointer, .left = guest_pointer});
}

Value Dataflow::result(const isa::Instruction& instruction, Value a, Value b) {
  if (is_constant(a) && is_constant(b))
    return constant(instruction.info().result(nodes_[a].number, nodes_[b].number));
  for (const Step& step : formula_of(instruction.opcode))
    a = apply(step, a, step.takes_b ? b : constant(step.constant));
  return a;
}

Sum Dataflow::split(Value value, u8 bits) const {
  if (bits == 32 && nodes_[value].is_extension()) value = nodes_[value].left;
  const Node& node = nodes_[value];
  if (!node.is(Operator::add) || node.scale != 1 || node.bits < bits || node.is_opaque)
    return {value};
  const std::optional<i32> offset = nodes_[node.right].immediate();
  if (!offset || std::abs(i64{*offset}) > max_offset) return {value};
  return {node.left, *offset};
}

Value Dataflow::plus(Value value, i64 addend, u8 bits) {
  if (addend == 0) return value;
  if (is_constant(value)) return constant(nodes_[value].number + addend);
  const Sum sum = split(value, bits);
  u64 total = static_cast<u64>(addend) + sum.offset;
  if (bits == 32) total = isa::operators::sext(total);
  return total == 0 ? sum.root : compute({Operator::add, bits}, sum.root, constant(total));
}

Value Dataflow::apply(const Step& step, Value left, Value right) {
  using enum Operator;
  if (is_commutative(step) && is_constant(left)) std::swap(left, right);
  switch (step.op) {
    case add:
      return addition(step, left, right);
    case subtract:
      if (is_constant(right)) return plus(left, -nodes_[right].number, step.bits);
      break;
    case bit_and:
    case bit_or:
    case bit_xor:
      return bitwise(step, left, right);
    case shl:
    case shr:
    case sar:
    case rotl:
    case rotr:
      if (is_constant(right)) return constant_shift(step, left, nodes_[right].number % step.bits);
      break;
    case sext:
    case zext:
      return extension(step.op, left);
    default:
      break;
  }
  return compute(step, left, right);
}

Value Dataflow::addition(const Step& step, Value left, Value right) {
  if (is_constant(left)) return plus(right, nodes_[left].number * step.scale, step.bits);
  if (step.scale == 1 && is_constant(right)) return plus(left, nodes_[right].number, step.bits);
  if (step.bits == 32) return compute(step, left, right);

  // An array's next element is at an offset from one that is already known.
  const Sum index = split(left), base = split(right);
  for (Value known = size() - 1; known >= isa::register_count; --known) {
    const Node& node = nodes_[known];
    if (!node.is(Operator::add) || node.bits != 64 || node.scale != step.scale) continue;
    const Sum known_index = split(node.left), known_base = split(node.right);
    if (known_index.root == index.root && known_base.root == base.root) {
      return plus(known, (index.offset - known_index.offset) * step.scale + base.offset -
                             known_base.offset);
    }
  }
  if (step.scale == 1) {
    for (const auto& [shifted, other] : {std::pair(left, right), std::pair(right, left)}) {
      const Node& shift = nodes_[shifted];
      if (shift.is(Operator::shl) && shift.bits == 64 && is_constant(shift.right) &&
          nodes_[shift.right].number <= 3) {
        const auto scale = static_cast<u8>(1 << nodes_[shift.right].number);
        return compute({.scale = scale}, shift.left, other);
      }
    }
  }
  return compute(step, left, right);
}

Value Dataflow::bitwise(const Step& step, Value left, Value right) {
  if (is_constant(right)) {
    const u64 mask = nodes_[right].number;
    if (step.op == Operator::bit_and ? (ones_up_to(nodes_[left].most) & ~mask) == 0 : mask == 0)
      return left;
  }
  if (nodes_[left].is(Operator::sext) && nodes_[right].is(Operator::sext))
    return extension(Operator::sext, compute(step, nodes_[left].left, nodes_[right].left));
  return compute(step, left, right);
}

Value Dataflow::constant_shift(const Step& step, Value left, int count) {
  if (count == 0) return left;
  const Node inner = nodes_[left];
  if (step.op == Operator::shr && step.bits == 64 && inner.bits == 64) {
    if (inner.is(Operator::swap_bytes) && count == 32)
      return compute({Operator::swap_bytes, 32}, inner.left, 0);
    // A field is cut out by shifting it up and down again.
    const u64 up = nodes_[inner.right].number;
    if (inner.is(Operator::shl) && is_constant(inner.right) && up >= 32 &&
        std::cmp_greater_equal(up, count)) {
      const Value field = up == 32
                              ? extension(Operator::zext, inner.left)
                              : bitwise({Operator::bit_and}, inner.left, constant(unknown >> up));
      return constant_shift({Operator::shl}, field, up - count);
    }
  }
  return compute(step, left, constant(count));
}

Value Dataflow::extension(Operator op, Value left) {
  const Node& node = nodes_[left];
  if (op == Operator::sext ? node.is_word : node.most <= max_word) return left;
  if (node.action == Action::constant) {
    const u32 word = node.number;
    return constant(op == Operator::sext ? isa::operators::sext(word) : word);
  }
  return compute({op, 32}, left, 0);
}

Value Dataflow::compute(const Step& step, Value left, Value right) {
  Node node{Action::compute, step.op, step.bits, step.scale, left, right};
  const Node &a = nodes_[left], &b = nodes_[right];
  node.most = most_of(node);
  node.follows_load = a.follows_load || b.follows_load;
  node.is_word = node.most <= max_positive_word || step.op == Operator::sext ||
                 step.op == Operator::sext_byte || step.op == Operator::sext_half ||
                 (is_bitwise(step.op) && a.is_word && b.is_word);
  return append(node);
}

u64 Dataflow::most_of(const Node& node) const {
  using enum Operator;
  const u64 a = nodes_[node.left].most, b = nodes_[node.right].most;
  const bool by_constant = is_constant(node.right);
  if (node.bits == 32) {
    if (node.op == zext || node.op == swap_bytes) return max_word;
    return node.op == shr && by_constant ? std::min(a, max_word) >> b : unknown;
  }
  switch (node.op) {
    case add:
      return std::max(a, b) <= max_word ? a * node.scale + b : unknown;
    case multiply:
      return std::max(a, b) <= max_word ? a * b : unknown;
    case bit_and:
    case umin:
      return std::min(a, b);
    case bit_or:
    case bit_xor:
      return ones_up_to(a | b);
    case shl:
      return by_constant && a <= unknown >> b ? a << b : unknown;
    case shr:
      return by_constant ? a >> b : a;
    case less:
    case below:
      return 1;
    default:
      return unknown;
  }
}

}  // namespace softdpa::engine
