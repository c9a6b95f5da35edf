#pragma once

#include <optional>
#include <random>
#include <span>
#include <vector>

#include "base/host_call.h"
#include "nic/entries.h"
#include "nic/memory.h"

namespace softdpa::nic {

/// Bits of what a key or a queue pair allows, with libibverbs' values. Local reads always are.
namespace access {
inline constexpr u32 local_write = 1;
inline constexpr u32 remote_write = 2;
inline constexpr u32 remote_read = 4;
inline constexpr u32 remote_atomic = 8;
inline constexpr u32 all = 15;
}  // namespace access

/// A range of memory to register.
struct Region {
  Place start;
  u64 length = 0;
  u32 access = 0;
  /// The address by which requests name its first byte, if that is not `start`'s.
  std::optional<u64> address;
};

/// Why an access was refused, in words for the user. Null means that it was not.
using Refusal = const char*;

/// The system's randomness, or a repeatable stand-in for a seeded run.
class Randomness {
 public:
  explicit Randomness(std::optional<u64> seed);
  u32 next();

 private:
  std::optional<std::mt19937> seeded_;
};

/// All 32 bits of a key are random. Its low bits are its slot, and a key is drawn again until that
/// slot is free, so a look-up is one comparison.
class KeyTable {
 public:
  /// Of a key that is good in every protection domain.
  static constexpr u32 any_domain = 0;
  /// A domain's number ends in its function's vHCA ID.
  static constexpr u32 domain_on(u16 function, u32 serial) {
    return (serial << function_bits | function) & ~several_domains;
  }
  /// Of a key that is good in every domain of some functions, given as a bit for each vHCA ID.
  static constexpr u32 domains_on(u16 functions) { return several_domains | functions; }

  explicit KeyTable(Randomness& randomness) : randomness_(randomness), slots_(16) {}

  u32 add(u32 domain, const Region& region);
  void change(u32 key, u32 domain, const Region& region);
  void remove(u32 key);

  /// Checks that `needed`, one access bit or none, is allowed on all of `piece`, and finds it.
  Refusal reach(u32 domain, const Sge& piece, u32 needed, u8*& bytes) const;

  /// Copy from or to `offset` in a scatter list that is long enough.
  Refusal gather(u32 domain, std::span<const Sge> list, u32 offset, std::span<u8> to,
                 u32 needed = 0) const;
  Refusal scatter(u32 domain, std::span<const Sge> list, u32 offset, std::span<const u8> from,
                  u32 needed = access::local_write) const;

  std::optional<Region> find(u32 key) const;

  /// Calls `visit` with each region, and the host call that registered it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      if (const std::optional<Region> region = find(slot.key)) visit(*region, slot.made);
    }
  }

  /// Remembers a memory, if it is one, until announce_writes() calls its written().
  void note_write(Memory* memory) const {
    if (memory != nullptr && (written_.empty() || written_.back() != memory))
      written_.push_back(memory);
  }
  void announce_writes() {
    for (Memory* const memory : written_) memory->written();
    written_.clear();
  }

  static constexpr Refusal unmapped = "the memory was unmapped or protected while registered";

 private:
  static constexpr u32 function_bits = 4;
  static constexpr u32 several_domains = 1U << 31;

  struct Slot {
    u32 key = 0;  ///< Never issued, so it marks a free slot.
    u32 domain = 0;
    u32 access = 0;
    u64 address = 0;
    u64 length = 0;
    Place start;
    HostCall made = current_host_call();  ///< Of whoever fills the slot.
  };

  static Refusal check_sharing(u32 keys_domain, u32 domain);
  template <class Copy>
  Refusal walk(u32 domain, std::span<const Sge> list, u32 offset, u32 length, u32 needed,
               const Copy& copy) const;
  Slot& slot_of(u32 key) { return slots_[key & (slots_.size() - 1)]; }

  Randomness& randomness_;
  std::vector<Slot> slots_;
  size_t used_ = 0;
  mutable std::vector<Memory*> written_;
};

}  // namespace softdpa::nic
