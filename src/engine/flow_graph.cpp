#include "engine/flow_graph.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace softdpa::engine {
namespace {

/// Bounds what is interpreted after a failed check, and how far a thread overruns its budget.
constexpr size_t max_block_length = 128;

/// One flag for each slot of the code.
class Marks {
 public:
  explicit Marks(const Code& code) : code_(code), marks_(code.slots()) {}

  void add(u64 pc) {
    if (code_.contains(pc) && pc % 2 == 0) marks_[Code::slot_of(pc)] = true;
  }
  bool has(u64 pc) const { return code_.contains(pc) && marks_[Code::slot_of(pc)]; }

 private:
  const Code& code_;
  std::vector<bool> marks_;
};

/// Decodes from start to end. A function's symbol brings us back in step after data among the code.
std::vector<Located> sweep(const Code& code, const Marks& functions) {
  std::vector<Located> instructions;
  for (u64 pc = isa::link_address; pc < code.end();) {
    const Located instruction{code.at(pc), pc, code.is_logged(pc)};
    if (instruction.length == 4 && functions.has(pc + 2)) {
      pc += 2;
    } else {
      instructions.push_back(instruction);
      pc = instruction.next();
    }
  }
  return instructions;
}

/// Jump tables hold the addresses of their cases.
void mark_stored_addresses(const isa::DeviceElf& elf, Marks& leaders) {
  for (const isa::Segment& segment : elf.segments()) {
    for (size_t offset = 0; offset + sizeof(u64) <= segment.bytes.size(); offset += sizeof(u64)) {
      u64 word = 0;
      std::memcpy(&word, &segment.bytes[offset], sizeof word);
      leaders.add(word);
    }
  }
}

}  // namespace

std::optional<u64> Located::target() const {
  if (info().kind != isa::Kind::branch && info().kind != isa::Kind::jump) return std::nullopt;
  return pc + imm;
}

bool Located::is_call() const {
  return (opcode == isa::Opcode::jal || opcode == isa::Opcode::jalr) && rd == isa::ra;
}

bool Located::is_return() const {
  return opcode == isa::Opcode::jalr && rd == isa::zero && rs1 == isa::ra && imm == 0;
}

bool Located::is_interpreted() const {
  const isa::Kind kind = info().kind;
  return kind == isa::Kind::trap || kind == isa::Kind::counter ||
         (kind == isa::Kind::fence && isa::fence_is_outer(imm)) ||
         (rd == isa::sp && kind != isa::Kind::compute);
}

bool Located::ends_block() const {
  return target() || opcode == isa::Opcode::jalr || is_interpreted();
}

FlowGraph::FlowGraph(const isa::DeviceElf& elf, const Code& code) {
  Marks leaders(code);
  for (const isa::Symbol& symbol : elf.symbols()) {
    if (symbol.kind == isa::SymbolKind::function) leaders.add(symbol.address);
  }
  const std::vector<Located> instructions = sweep(code, leaders);
  mark_stored_addresses(elf, leaders);
  Marks backward_targets(code);
  for (const Located& instruction : instructions) {
    if (const std::optional<u64> target = instruction.target()) {
      leaders.add(*target);
      if (*target <= instruction.pc) backward_targets.add(*target);
    }
  }

  for (const Located& instruction : instructions) {
    if (blocks_.empty() || leaders.has(instruction.pc) || blocks_.back().last().ends_block() ||
        blocks_.back().instructions.size() == max_block_length) {
      blocks_.push_back({.entered_backwards = backward_targets.has(instruction.pc)});
    }
    blocks_.back().instructions.push_back(instruction);
  }
  find_loops(elf);
}

std::optional<size_t> FlowGraph::find(u64 pc) const {
  const auto block = std::ranges::lower_bound(blocks_, pc, {}, &Block::start);
  if (block == blocks_.end() || block->start() != pc) return std::nullopt;
  return block - blocks_.begin();
}

// Compilers keep a loop's blocks together, so we take it to be all that lies between a backward
// jump and its target. A wrong guess costs only speed.
void FlowGraph::find_loops(const isa::DeviceElf& elf) {
  std::map<size_t, size_t> last_block_by_head;
  std::vector<size_t> exits_before{0};  // How many calls and indirect jumps precede each block.
  for (size_t index = 0; index < blocks_.size(); ++index) {
    const Located& last = blocks_[index].last();
    const bool leaves = last.is_call() || (last.opcode == isa::Opcode::jalr && !last.is_return());
    exits_before.push_back(exits_before.back() + (leaves ? 1 : 0));
    const std::optional<u64> target = last.target();
    if (!target || *target > last.pc || last.is_call() ||
        elf.symbol_at(*target) != elf.symbol_at(last.pc))
      continue;
    if (const std::optional<size_t> head = find(*target)) last_block_by_head[*head] = index;
  }

  std::vector<int> depth_change(blocks_.size() + 1);
  size_t region_end = 0;
  for (const auto& [head, last] : last_block_by_head) {
    ++depth_change[head];
    --depth_change[last + 1];
    if (exits_before[last + 1] != exits_before[head]) continue;
    if (head >= region_end) ++regions_;
    for (region_end = std::max(region_end, head); region_end <= last; ++region_end) {
      blocks_[region_end].region = regions_ - 1;
    }
  }
  int depth = 0;
  for (size_t index = 0; index < blocks_.size(); ++index)
    blocks_[index].loop_depth = depth += depth_change[index];
}

}  // namespace softdpa::engine
