// A sheet is a file that a profiled process keeps mapped and counts in, so that nothing is lost
// however the process ends. `softdpa profile` adds up the sheets of a run.
//
//   Header | app name | ELF | records ...
//
// Records name each other by their offsets in the file, with 0 for none. Each list goes from the
// newest record to the oldest, and a record is complete before it is linked.
#pragma once

#include "profile/costs.h"

namespace softdpa::profile::sheet {

using Offset = u32;

inline constexpr std::string_view spool_kind = "profile";
inline constexpr u64 magic = 0x31'46'4f'52'50'41'50'44;  // "DPAPROF1", where 1 is the version

struct Header {
  u64 magic;
  u32 name_bytes;
  u32 elf_bytes;
  Offset entries;
  Offset used;
};

/// Where threads start: a function, and how many ranks run it together.
struct Entry {
  Offset next;
  Offset calls;
  u64 function;
  u64 ranks;
  u64 activations;
  u64 longest;                ///< The ticks of one activation.
  u64 waiting;                ///< Instructions of slices that only spun.
  Each<Unit, double> queued;  ///< Ticks.
};

/// From one place to one function.
struct Call {
  Offset next;
  Offset callee;
  u64 count;
  u64 is_recursive;  ///< The callee was under way already, and its context belongs to that call.
};

/// A function, as one chain of calls reaches it. A Cell follows for every other byte of it, and
/// two more.
struct Context {
  u64 address;
  u32 slots;
  u32 deepest;  ///< Bytes of stack in use.
};

struct Cell {
  /// How many more times this was executed than the instruction that runs into it.
  i64 change;
  Offset events;
  Offset calls;  ///< Of the call whose last two bytes these are.
};

using Events = Each<Event, u64>;

}  // namespace softdpa::profile::sheet
