#pragma once

#include <vector>

#include "engine/exposed_stores.h"
#include "isa/elf.h"
#include "isa/instruction.h"

namespace softdpa::engine {

/// What a program can execute, from isa::link_address on, decoded. An instruction can start at
/// every other byte, so tables over the code have a slot for each of those.
class Code : Pinned {
 public:
  explicit Code(const isa::DeviceElf& elf, const Publishers& publishers = {});

  size_t slots() const { return instructions_.size() - 1; }
  static size_t slot_of(u64 pc) { return (pc - isa::link_address) / 2; }
  static u64 pc_of(size_t slot) { return isa::link_address + 2 * slot; }

  u64 end() const { return pc_of(slots()); }
  bool contains(u64 pc) const { return slot_of(pc) < slots(); }

  /// Outside the code there are only illegal instructions.
  const isa::Instruction& at(u64 pc) const {
    return contains(pc) ? instructions_[slot_of(pc)] : instructions_.back();
  }

  /// Whether the instruction is a store that goes into the thread's StoreLog.
  bool is_logged(u64 pc) const { return slot_of(pc) < logged_.size() && logged_[slot_of(pc)]; }

 private:
  std::vector<isa::Instruction> instructions_;
  std::vector<bool> logged_;
};

}  // namespace softdpa::engine
