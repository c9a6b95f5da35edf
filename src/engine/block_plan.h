// What a block's instructions need besides their own work: which results are constants, and the
// fewest tests that prove all its memory accesses to be allowed.
//
// A failed test only hands the thread to the interpreter, which checks each access by itself. So
// one test may speak for later accesses too, and reports stay exact. The savings:
//
// - An access through sp needs no test, since sp is tested when it changes.
// - Nor does one to static data at a known address.
// - Accesses at nearby offsets from one value share a test of the first and last bytes of their
//   span. No forbidden run is short enough to hide between those (Memory::min_redzone).
// - A block that loops to itself, and steps a pointer a little each time, tests its bounds once on
//   entry. The pointer cannot leave them without failing a shadow test in a guard.
#pragma once

#include <optional>
#include <vector>

#include "engine/flow_graph.h"
#include "engine/memory.h"

namespace softdpa::engine {

/// A test of the bytes from `low` to `high` past the base register of an access.
struct AccessTest {
  Access access;
  i32 low;
  i32 high;
  bool test_bounds = true;
};

struct InstructionPlan {
  std::optional<u64> constant;  ///< Its result, if that is known.
  bool overwritten = false;     ///< The next instruction replaces its result with a constant.
  std::optional<AccessTest> test;
};

struct BoundsTest {
  u8 base;
  Access access;
};

struct BlockPlan {
  std::vector<BoundsTest> on_entry;
  std::vector<InstructionPlan> instructions;
};

BlockPlan plan_block(const Block& block, const isa::DeviceElf& elf);

}  // namespace softdpa::engine
