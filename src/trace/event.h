// One thing that happened in a process. `softdpa run --trace` and doca_dpa_hl_tracer show the same
// events. The tracer stores them as they are, so the layout and the numbers are a stored format.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/types.h"

namespace softdpa::trace {

/// Counts a process's events from 1. 0 is none.
using EventId = u64;
/// A text in a Ring. 0 is the empty one.
using NameId = u32;

/// event.cpp says what the subject and the values of each are.
enum class Kind : u8 {
  process,  ///< A DPA process starts or ends.
  thread,
  finding,
  host_call,
  device_call,
  repeats,  ///< Calls that did nothing, from places that had just made such calls.
  activation,
  ending,
  wait,
  wake,
  function,
  post,
  departure,  ///< A post has been given its sequence numbers.
  arrival,
  completion,
  read,  ///< A completion has been taken from its queue.
};
inline constexpr size_t kind_count = static_cast<size_t>(Kind::read) + 1;

/// The name of the last event of Kind::process that a DPA process has.
inline constexpr std::string_view process_ends = "process ends";

/// On one track, each end closes the latest begin.
enum class Phase : u8 { mark, begin, end };

struct Event {
  u64 time = 0;       ///< In nanoseconds of the HostClock, which all processes share.
  EventId cause = 0;  ///< What in the same process set it going.
  std::array<u64, 3> values{};
  NameId name = 0;
  NameId track = 0;  ///< A host thread, a DPA thread or a queue pair.
  u32 subject = 0;   ///< The number of a queue pair, or the ID of a DPA process.
  Kind kind = Kind::process;
  Phase phase = Phase::mark;
  u16 unused = 0;

  bool is_sound() const { return static_cast<size_t>(kind) < kind_count && phase <= Phase::end; }
  /// Whether the tracer's mode CRIT has it.
  bool is_critical() const { return kind <= Kind::finding; }
};
static_assert(sizeof(Event) == 56);

std::string_view name_of(Kind kind);
std::string_view name_of(Phase phase);

/// One of an event's numbers.
struct Field {
  std::string_view name;
  u64 value;
  bool is_hex;

  std::string text() const;
};
std::vector<Field> fields_of(const Event& event);

/// Tells one ELF file from another.
inline u64 fingerprint(std::string_view bytes) {
  return fnv1a(bytes);
}

}  // namespace softdpa::trace
