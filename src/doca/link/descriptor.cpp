#include "doca/link/descriptor.h"

#include <algorithm>

#include "base/endian.h"
#include "base/hash.h"
#include "base/status.h"

namespace softdpa::doca {
namespace {

constexpr std::array<u8, 4> descriptor_magic = {'S', 'D', 'P', 'X'};
constexpr u8 descriptor_version = 1;

struct StoredDescriptor {
  std::array<u8, 4> magic;
  u8 version;
  Descriptor::Kind kind;
  be16 permissions;
  be64 address;
  be64 size;
  be32 key;
  card::Ipv4 host;
  be32 service;
  be16 port;
  be16 reserved;
  be64 checksum;

  u64 expected_checksum() const {
    return fnv1a({reinterpret_cast<const char*>(this), sizeof *this - sizeof checksum});
  }
};

}  // namespace

SealedDescriptor seal(const Descriptor& descriptor) {
  StoredDescriptor stored{.magic = descriptor_magic,
                          .version = descriptor_version,
                          .kind = descriptor.kind,
                          .permissions = descriptor.permissions,
                          .address = descriptor.range.address,
                          .size = descriptor.range.size,
                          .key = descriptor.key,
                          .host = descriptor.contact.address,
                          .service = descriptor.contact.service,
                          .port = descriptor.contact.port,
                          .reserved = 0,
                          .checksum = 0};
  stored.checksum = stored.expected_checksum();
  return std::bit_cast<SealedDescriptor>(stored);
}

Descriptor unseal(std::span<const u8> bytes, std::initializer_list<Descriptor::Kind> kinds) {
  SealedDescriptor sealed;
  if (bytes.size() < sealed.size()) {
    fail(Status::invalid_value, "a descriptor has {} bytes, not {}", sealed.size(), bytes.size());
  }
  std::ranges::copy(bytes.first(sealed.size()), sealed.begin());
  const auto stored = std::bit_cast<StoredDescriptor>(sealed);
  if (stored.magic != descriptor_magic)
    fail(Status::invalid_value, "this is no descriptor of softdpa's");
  if (stored.checksum != stored.expected_checksum())
    fail(Status::invalid_value, "the descriptor is damaged");
  if (stored.version != descriptor_version) {
    fail(Status::unsupported_version, "the descriptor has version {}, and this release reads {}",
         stored.version, descriptor_version);
  }
  if (std::ranges::find(kinds, stored.kind) == kinds.end()) {
    fail(Status::invalid_value, "the descriptor comes from another kind of export");
  }
  const Range range{stored.address, stored.size};
  if (range.wraps()) fail(Status::invalid_value, "the descriptor's range is impossible");
  return {stored.kind,
          stored.key,
          range,
          stored.permissions,
          {stored.host, stored.port, stored.service}};
}

}  // namespace softdpa::doca
