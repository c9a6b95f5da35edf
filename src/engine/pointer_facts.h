// Which guest registers are known to point near the bounds when a block starts, so that it need not
// test them. Bounds only ever widen, so unlike a shadow test such a fact cannot go stale.
//
// A fact comes from a test or from an access that succeeded, and survives copies and one small
// step. A block assumes it only if the register is soon to be used as an address. Whoever comes to
// the block without a fact tests it on the way: the entry to a loop, or a thread from the
// interpreter.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/stretch.h"

namespace softdpa::engine {

class PointerFacts {
 public:
  /// For each guest register, a set of the flags in the source file.
  using Facts = std::array<u8, isa::register_count>;

  PointerFacts(const FlowGraph& graph, const isa::DeviceElf& elf);

  /// Takes from the first stretch of a block the tests that the block can do without.
  void drop_tests(size_t block, Stretch& stretch) const;
  /// What must be tested on the way to a block from the end of another, or from anywhere.
  Tests tests_between(std::optional<size_t> from, size_t to) const;

 private:
  struct BlockFacts {
    std::vector<size_t> successors;
    bool has_predecessor = false;
    bool is_open = false;  ///< A call or a return leads here.
    Facts tested{};        ///< At its start, unless it assumes them.
    Facts awaited{};       ///< It or all of its successors in its loop would test them.
    Facts assumed{};
    Facts at_end{};
  };

  void link(size_t index);
  bool update_awaited(size_t index);
  bool pass_on(size_t index);

  const FlowGraph& graph_;
  std::vector<BlockFacts> blocks_;
};

}  // namespace softdpa::engine
