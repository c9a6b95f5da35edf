// What an export hands to another process. It holds keys, so no message ever quotes any of it.
//
// The stored form is 48 bytes, big-endian: "SDPX", the version, the kind, the fields below, and a
// checksum of all that.
#pragma once

#include <initializer_list>
#include <span>

#include "card/address.h"
#include "doca/memory/range.h"

namespace softdpa::doca {

/// Where a Service (hub.h) can be reached.
struct Contact {
  card::Ipv4 address{};
  u16 port = 0;
  u32 service = 0;

  bool operator==(const Contact&) const = default;
};

struct Descriptor {
  enum class Kind : u8 {
    pci_mmap = 1,
    rdma_mmap,
    pci_event,
    net_event,
    comch_server,
    comch_consumer
  };

  Kind kind;
  u32 key = 0;
  Range range;
  u16 permissions = 0;  ///< Bits of doca_access_flag.
  Contact contact;      ///< Unless the program makes the connection itself.
};

using SealedDescriptor = std::array<u8, 48>;

SealedDescriptor seal(const Descriptor& descriptor);

/// Fails with invalid_value unless the bytes start with a whole descriptor of one of these kinds,
/// and with unsupported_version if that is a later release's.
Descriptor unseal(std::span<const u8> bytes, std::initializer_list<Descriptor::Kind> kinds);

}  // namespace softdpa::doca
