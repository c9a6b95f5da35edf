// A linked device executable. docs/dpacc.md describes its layout.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::isa {

/// Where device programs are linked: no host heap lies here, so a host pointer stands out.
inline constexpr u64 link_address = u64{1} << 40;
/// A program, with its zeroed data, ends within this many bytes of link_address.
inline constexpr u64 max_program_bytes = GiB;
/// The stack that a card gives each thread.
inline constexpr u64 stack_bytes = 8184;

struct AddressRange {
  u64 address = 0;
  u64 size = 0;

  u64 end() const { return address + size; }
  bool contains(u64 other) const { return other - address < size; }
};

struct Segment : AddressRange {
  std::string_view bytes;  ///< Its first bytes. The rest, up to `size`, are zero.
  bool writable = false;
  bool executable = false;
};

enum class SymbolKind { function, object, other };

struct Symbol : AddressRange {
  std::string_view name;
  SymbolKind kind = SymbolKind::other;
  bool global = false;
  bool entry_mark = false;  ///< Protected visibility, which is how annotations mark a function.
};

/// A stub, `ecall; ret`, that stands for the host service of that name.
struct Import {
  u64 address = 0;  ///< Of the ecall, which is the stub's first instruction.
  std::string_view name;
};

/// Immutable, so safe from any thread. Every view that it hands out lives as long as it does.
class DeviceElf : Pinned {
 public:
  /// Fails with invalid_value unless `bytes` is a sound RV64 executable laid out as ours are.
  explicit DeviceElf(std::string bytes);

  std::string_view bytes() const { return bytes_; }

  /// Ascending, disjoint, and within max_program_bytes of link_address.
  std::span<const Segment> segments() const { return segments_; }
  /// The sections that hold instructions, ascending, each within an executable segment's bytes.
  std::span<const AddressRange> code() const { return code_; }
  /// Named symbols within the segments, by ascending address.
  std::span<const Symbol> symbols() const { return symbols_; }
  /// Each lies within code().
  std::span<const Import> imports() const { return imports_; }

  /// Prefers a global symbol. Null if there is none of that name.
  const Symbol* find_symbol(std::string_view name) const;
  /// The function or object that covers `address`, or null.
  const Symbol* symbol_at(u64 address) const;
  /// The stored bytes from `address` to the end of its segment; empty if there are none.
  std::string_view bytes_at(u64 address) const;

 private:
  std::string bytes_;
  std::vector<Segment> segments_;
  std::vector<AddressRange> code_;
  std::vector<Symbol> symbols_;
  std::vector<Import> imports_;
};

}  // namespace softdpa::isa
