#pragma once

#include <map>
#include <string>

#include "isa/elf.h"

namespace softdpa::isa {

/// The stack that functions need for their deepest chain of direct calls. It counts nothing for
/// recursion, alloca and calls through pointers, so each figure is a lower bound.
class StackDepths {
 public:
  struct Depth {
    u64 bytes = 0;
    std::string chain;  ///< The frames of the deepest path: "f 16 + g 4096".
  };

  explicit StackDepths(const DeviceElf& elf) : elf_(elf) {}

  /// For the function that starts at `address`.
  const Depth& from(u64 address);

 private:
  Depth measure(const Symbol& function);

  const DeviceElf& elf_;
  std::map<u64, Depth> depths_;
};

}  // namespace softdpa::isa
