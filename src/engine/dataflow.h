// Straight code as a graph of values, each computed once. Building it simplifies it: copies vanish,
// constants fold, steps of a pointer add up, and idioms of two instructions become one operator.
#pragma once

#include <optional>
#include <vector>

#include "engine/formula.h"

namespace softdpa::engine {

/// The index of a node. Value n below 32 is what xn held on entry, so value 0 is the constant zero.
using Value = u16;

constexpr bool is_input(Value value) {
  return value != 0 && value < isa::register_count;
}

/// With an index, the base is a host pointer. Without one it is the guest's.
struct Address {
  Value base = 0;
  Value index = 0;
  u8 scale = 1;
  i32 offset = 0;

  bool operator==(const Address&) const = default;
};

enum class Action : u8 {
  none,          ///< An input, or a node that nothing needs.
  constant,      ///< `number`
  compute,       ///< `left op right`, as a Step. One of 32 bits may leave anything above them.
  host_pointer,  ///< `left` plus Memory::bias().
  load,
  store,   ///< Of `right`.
  update,  ///< `memory op= right`
  check,   ///< Stretch::checks[number]
};

struct Node {
  Action action = Action::none;
  Operator op = Operator::add;
  u8 bits = 64;
  u8 scale = 1;
  Value left = 0;
  Value right = 0;
  Address address{};
  u8 size = 0;
  bool is_signed = false;
  bool is_opaque = false;  ///< Later nodes start from it, and not from what it was computed from.
  bool is_word = false;    ///< It is the sign extension of its low half.
  bool follows_load = false;
  u64 number = 0;
  u64 most = ~u64{0};  ///< It is no greater, as an unsigned number.

  bool is(Operator other) const { return action == Action::compute && op == other; }
  bool is_extension() const { return is(Operator::sext) || is(Operator::zext); }
  /// The value of a constant that an instruction of the host can hold.
  std::optional<i32> immediate() const;
};

/// A value and a small constant.
struct Sum {
  Value root = 0;
  i32 offset = 0;
};

class Dataflow {
 public:
  Dataflow();

  const Node& operator[](Value value) const { return nodes_[value]; }
  Node& operator[](Value value) { return nodes_[value]; }
  Value size() const { return static_cast<Value>(nodes_.size()); }

  /// Appends a node as it is.
  Value append(const Node& node);
  Value constant(u64 number);
  Value load(const Address& address, u8 size, bool is_signed);
  Value host_pointer(Value guest_pointer);
  /// The result of an instruction of Kind::compute.
  Value result(const isa::Instruction& instruction, Value a, Value b);
  Value plus(Value value, i64 addend, u8 bits = 64);

  /// With `bits` 32, the sum is right only in its low half.
  Sum split(Value value, u8 bits = 64) const;

 private:
  Value apply(const Step& step, Value left, Value right);
  /// Appends a computation, with what is known of its result.
  Value compute(const Step& step, Value left, Value right);
  Value addition(const Step& step, Value left, Value right);
  Value bitwise(const Step& step, Value left, Value right);
  Value constant_shift(const Step& step, Value left, int count);
  Value extension(Operator op, Value left);
  u64 most_of(const Node& node) const;
  bool is_constant(Value value) const { return nodes_[value].action == Action::constant; }

  std::vector<Node> nodes_;
};

}  // namespace softdpa::engine
