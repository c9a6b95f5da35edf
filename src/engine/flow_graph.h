// The program as basic blocks, and its loops. Nothing here has to be complete: a thread that
// reaches an address where no block starts is interpreted until it reaches one where a block does.
#pragma once

#include <optional>
#include <vector>

#include "engine/code.h"

namespace softdpa::engine {

struct Located : isa::Instruction {
  u64 pc = 0;
  bool is_logged = false;  ///< As Code::is_logged.

  u64 next() const { return pc + length; }
  /// Of a branch or a direct jump.
  std::optional<u64> target() const;
  bool is_call() const;
  bool is_return() const;
  /// Translated code leaves these to the interpreter.
  bool is_interpreted() const;
  bool ends_block() const;
};

struct Block {
  std::vector<Located> instructions;
  /// Every cycle in the program passes through an indirect jump or a block with this set.
  bool entered_backwards = false;
  int loop_depth = 0;
  /// Blocks share a region if they lie in one nest of loops that calls nothing. All others are in
  /// region 0. Each region has its own choice of which registers to keep in the host's.
  size_t region = 0;

  u64 start() const { return instructions.front().pc; }
  const Located& last() const { return instructions.back(); }
  bool loops_to_itself() const { return last().target() == start() && !last().is_call(); }
};

class FlowGraph {
 public:
  FlowGraph(const isa::DeviceElf& elf, const Code& code);

  /// In the order of their addresses.
  const std::vector<Block>& blocks() const { return blocks_; }
  size_t regions() const { return regions_; }
  /// The index of the block that starts at `pc`.
  std::optional<size_t> find(u64 pc) const;

 private:
  void find_loops(const isa::DeviceElf& elf);

  std::vector<Block> blocks_;
  size_t regions_ = 1;
};

}  // namespace softdpa::engine
