// What things cost on a BlueField-3, in the model. docs/profiler.md gives the published figure that
// each number was fitted to. Those marked as assumed have none.
#pragma once

#include <array>

#include "isa/instruction.h"

namespace softdpa::profile {

/// Time is counted in tenths of a cycle.
inline constexpr u64 ticks_per_cycle = 10;
inline constexpr u64 cycles_per_microsecond = 1800;

inline constexpr u32 eus_per_core = 16;
inline constexpr u64 line_bytes = 64;
inline constexpr u32 l1_lines = KiB / line_bytes;
inline constexpr u32 l2_lines = 1536 * KiB / line_bytes;
inline constexpr u32 l3_lines = 3 * MiB / line_bytes;
inline constexpr u32 arm_cache_lines = 16 * MiB / line_bytes;   // Assumed.
inline constexpr u32 host_cache_lines = 32 * MiB / line_bytes;  // Assumed.

/// An array with an element for each value of an enumeration that ends in `count`.
template <class Key, class T>
struct Each : std::array<T, static_cast<size_t>(Key::count)> {
  using std::array<T, static_cast<size_t>(Key::count)>::operator[];
  constexpr T& operator[](Key key) { return (*this)[static_cast<size_t>(key)]; }
  constexpr const T& operator[](Key key) const { return (*this)[static_cast<size_t>(key)]; }
};

/// What threads queue for.
enum class Unit : u8 { core, l2, l3, dpa_reads, dpa_writes, window_reads, window_writes, count };

/// Where cycles go. The last four are what other threads add.
enum class Cause : u8 {
  computing,
  l1,
  l2,
  l3,
  dpa_memory,
  arm_memory,
  host_memory,
  shared_core,
  shared_caches,
  shared_dpa_memory,
  shared_windows,
  count
};

inline constexpr Each<Unit, Cause> cause_of_queueing{
    {{Cause::shared_core, Cause::shared_caches, Cause::shared_caches, Cause::shared_dpa_memory,
      Cause::shared_dpa_memory, Cause::shared_windows, Cause::shared_windows}}};

struct Cost {
  u32 alone;  ///< The ticks that it takes a thread which has the DPA to itself.
  u32 busy;   ///< For how many it keeps other threads from the unit.
  Unit unit;
  Cause cause;
};

/// If L1 serves it.
constexpr Cost cost_of(isa::Opcode opcode, isa::Kind kind) {
  using enum isa::Opcode;
  if (kind == isa::Kind::load) return {240, 52, Unit::core, Cause::l1};
  if (kind == isa::Kind::store) return {240, 40, Unit::core, Cause::l1};
  if (kind == isa::Kind::atomic || kind == isa::Kind::reserve || kind == isa::Kind::conditional)
    return {680, 52, Unit::core, Cause::l2};  // Assumed: it is done in L2.
  for (const isa::Opcode each : {mul, mulh, mulhsu, mulhu, mulw}) {
    if (opcode == each) return {78, 10, Unit::core, Cause::computing};
  }
  for (const isa::Opcode each : {div, divu, rem, remu, divw, divuw, remw, remuw}) {
    if (opcode == each) return {400, 40, Unit::core, Cause::computing};  // Assumed.
  }
  return {57, 10, Unit::core, Cause::computing};
}

/// What an access can need besides. All but the first two move a line.
enum class Event : u8 {
  window_load,
  window_store,
  l2_hit,
  l3_hit,
  dpa_read,
  dpa_write,
  arm_cache_hit,
  arm_read,
  arm_write,
  host_cache_hit,
  host_read,
  host_write,
  count
};

/// On top of the instruction's own.
inline constexpr Each<Event, Cost> event_costs{{{
    {0, 0, Unit::core, Cause::l1},
    {0, 0, Unit::core, Cause::l1},
    {440, 5, Unit::l2, Cause::l2},
    {980, 48, Unit::l3, Cause::l3},
    {8160, 129, Unit::dpa_reads, Cause::dpa_memory},
    {700, 45, Unit::dpa_writes, Cause::dpa_memory},
    {3810, 55, Unit::window_reads, Cause::arm_memory},
    {5510, 55, Unit::window_reads, Cause::arm_memory},
    {650, 82, Unit::window_writes, Cause::arm_memory},
    {12360, 155, Unit::window_reads, Cause::host_memory},
    {16160, 155, Unit::window_reads, Cause::host_memory},
    {650, 82, Unit::window_writes, Cause::host_memory},
}}};

}  // namespace softdpa::profile
