// The plan for a stretch of computations, loads and stores: its dataflow, and the fewest tests that
// prove all its memory accesses to be allowed.
//
// A failed test only hands the thread to the interpreter, which checks each access by itself. So
// one test may speak for later accesses too, and reports stay exact. The savings:
//
// - An access through sp needs no test, since sp is tested when it changes.
// - Nor does one to static data at a known address, with or without a small index.
// - Accesses at nearby offsets from one value share a test of the first and last bytes of their
//   span. No forbidden run is short enough to hide between those (Memory::min_redzone).
// - The bounds of a pointer stand for those of all that lies a small offset or index from it.
// - A loop that steps a pointer a little each time tests its bounds once on entry. The pointer
//   cannot leave them without failing a shadow test in a guard.
// - An unrolled loop tests all of a small table on entry. After that one byte shows whether the
//   table has been freed.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/dataflow.h"
#include "engine/flow_graph.h"
#include "engine/memory.h"

namespace softdpa::engine {

/// How to get a guest register: add to a value, and then extend the sum's low half. Most of this
/// work is overtaken by later instructions, so it is left to the exits.
struct Source {
  enum class Extension : u8 { none, sign, zero };

  Value value = 0;
  Extension extension = Extension::none;
  i32 addend = 0;

  bool operator==(const Source&) const = default;
};

using Registers = std::array<Source, isa::register_count>;

/// A test that `value + offset` lies within limits that the Frame holds.
struct LimitTest {
  enum class Limits : u8 { readable, writable, stack_low, stack_high };

  Limits limits;
  Value value;
  i32 offset = 0;
};

/// A test that the shadow of 1, 2, 4 or 8 bytes is zero.
struct Probe {
  Address address;
  u8 size = 1;
};

/// The limits come first: they make it safe to read the shadow.
struct Tests {
  std::vector<LimitTest> limits;
  std::vector<Probe> probes;  ///< By ascending size.

  bool empty() const { return limits.empty() && probes.empty(); }
};

/// If one of its tests fails, the thread is left before `instruction`, with `registers`.
struct Check {
  size_t instruction;
  Registers registers;
  Tests tests;
};

struct Stretch {
  Dataflow flow;
  std::vector<Check> checks;  ///< The first is before all else.
  Registers at_end;
  Tests on_entry;  ///< Of inputs, before the first turn of a loop.

  /// Calls `use` with each value that a node reads, but for the registers of a check.
  template <class Use>
  void for_operands(const Node& node, Use use) const {
    for (const Value value : {node.left, node.right, node.address.base, node.address.index})
      use(value);
    if (node.action != Action::check) return;
    const Tests& tests = checks[node.number].tests;
    for (const LimitTest& test : tests.limits) use(test.value);
    for (const Probe& probe : tests.probes) {
      use(probe.address.base);
      use(probe.address.index);
    }
  }
};

enum class Repetition : u8 {
  once,
  loop,      ///< The stretch is all of a loop.
  unrolled,  ///< And if a test fails on entry, another version of the loop takes over.
};

/// As many of the first instructions as fit a stretch.
std::span<const Located> leading_stretch(std::span<const Located> instructions);

/// The instructions fit a stretch, or are branches that are known to be taken.
Stretch plan_stretch(std::span<const Located> instructions, Repetition repetition,
                     const isa::DeviceElf& elf);

}  // namespace softdpa::engine
