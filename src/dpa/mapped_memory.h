#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "isa/elf.h"
#include "nic/key_table.h"

namespace softdpa::nic {
class Nic;
}

namespace softdpa::dpa {

struct Machine;

/// An address in an mmap, whose device handle is `key`.
struct MappedAddress {
  u32 key = 0;
  u64 address = 0;
  u32 domain = nic::KeyTable::any_domain;  ///< A Flex IO window has one.
};

struct Copy {
  MappedAddress to;
  MappedAddress from;
  u64 length = 0;
};

struct Mapping : isa::AddressRange {
  bool writable = false;

  bool covers(u64 start, u64 length) const {
    return start >= address && start <= end() && length <= end() - start;
  }
};

/// Memory of another process, across PCI. An access may block.
class FarMemory {
 public:
  virtual ~FarMemory() = default;
  virtual Mapping mapping() const = 0;
  /// The range is within the mapping.
  virtual bool read(u64 address, std::span<u8> to) = 0;
  virtual bool write(u64 address, std::span<const u8> from) = 0;
};

/// What mmap handles name, as windows and copies reach it. Safe from any thread, but not under the
/// NIC's lock.
class MappedMemory : Pinned {
 public:
  explicit MappedMemory(Machine& machine) : machine_(machine) {}

  /// Until `memory` is destroyed, the key names it and not the NIC's region.
  void add(u32 key, const std::shared_ptr<FarMemory>& memory);

  std::optional<Mapping> find(u32 key);
  nic::Refusal read(MappedAddress from, std::span<u8> to);
  nic::Refusal write(MappedAddress to, std::span<const u8> from);
  /// One that is out of range changes nothing.
  nic::Refusal copy(const Copy& copy);

 private:
  std::shared_ptr<FarMemory> far(u32 key);

  Machine& machine_;
  std::mutex mutex_;
  std::unordered_map<u32, std::weak_ptr<FarMemory>> far_;
};

}  // namespace softdpa::dpa
