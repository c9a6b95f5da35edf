#pragma once

#include <array>

#include "base/types.h"
#include "engine/memory.h"
#include "isa/instruction.h"

namespace softdpa::engine {

class Observer;

/// Where a thread's outermost function returns to. It lies in the guard before the code.
inline constexpr u64 exit_address = isa::link_address - 4;

enum class FaultKind : u8 {
  access,
  misaligned_atomic,
  jump,
  illegal_instruction,
  breakpoint,
  stack_overflow
};

/// Why the instruction at the pc could not be executed. It has had no effect.
struct Fault {
  FaultKind kind = FaultKind::access;
  Access access = Access::read;
  u64 address = 0;  ///< Accessed or jumped to; for a stack overflow, what sp would have become.
  u64 size = 0;
};

class Execution;

/// What an engine keeps beside the registers, so that one host register reaches all. It means
/// nothing between runs.
struct Frame {
  /// Fills in the first four.
  void describe(const Memory& memory) {
    const Bounds readable = memory.bounds(Access::read);
    readable_low = readable.low;
    writable_low = memory.bounds(Access::write).low;
    bounds_end = readable.low + readable.span;
    bias = memory.bias();
  }

  u64 readable_low;  ///< These three are the Bounds, whose ends are the same.
  u64 writable_low;
  u64 bounds_end;
  u64 bias;
  Execution* execution;  ///< The interpreter's. The rest is for translated code.
  u64 stack_high;
  i64 budget;
  void* run;  ///< The translation's own record of this run.
  u64 host_stack;
  u64 host_stack_limit;
  u64 saved;
  u64 operand;
  std::array<u64, 12> spills;
};

/// A thread's last stores outside its stack since it last wrote back, as far as they are exposed
/// (exposed_stores.h).
struct StoreLog {
  /// Both count from isa::link_address.
  struct Entry {
    u32 address;
    u32 pc;
  };
  static constexpr u64 size = 256;

  Entry* entries = nullptr;  ///< Its owner's. Without them nothing is logged.
  u64 count = 0;             ///< It goes on past `size`, while the oldest are overwritten.

  void add(u64 address, u64 pc) {
    entries[count++ % size] = {static_cast<u32>(address), static_cast<u32>(pc)};
  }
};

/// All the state of a hardware thread. Either engine can take it up at any instruction.
struct Hart {
  std::array<u64, isa::register_count> x{};
  u64 discarded = 0;  ///< Takes the interpreter's writes to x0, as if it were x32.
  u64 pc = 0;
  u64 retired = 0;
  u64 stack_low = 0;  ///< sp may be anywhere from here to isa::stack_bytes above.
  u64 reserved_address = 0;
  u64 reserved_value = 0;              ///< A store-conditional succeeds if memory still holds this.
  bool stops_at_outer_fences = false;  ///< Its owner caches memory that is outside the arena.
  Fault fault;
  StoreLog stores;
  Observer* observer = nullptr;  ///< Only on an engine that was made to be observed.
  Frame frame{};

  bool on_own_stack() const { return x[isa::sp] - stack_low <= isa::stack_bytes; }
};

/// Why an engine gave the thread back.
enum class Stop : u8 {
  budget,
  service,      ///< The pc is at an ecall.
  outer_fence,  ///< The pc is at a fence for which isa::fence_is_outer holds.
  returned,
  fault,
};

/// Lets a thread's owner serve an ecall without the thread leaving translated code, which would
/// cost several times as much as most services do.
class Services {
 public:
  /// Does what the owner would do on Stop::service. False gives the thread back, with Stop::budget.
  virtual bool serve() = 0;

 protected:
  ~Services() = default;
};

}  // namespace softdpa::engine
