#include "doca/rdma/endpoint_blob.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/endian.h"
#include "base/status.h"
#include "roce/packet.h"

namespace softdpa::doca {
namespace {

constexpr std::array<char, 8> endpoint_magic = {'s', 'd', 'p', 'a', 'c', 'o', 'n', 'n'};
constexpr u16 endpoint_version = 1;

struct StoredEndpoint {
  std::array<char, 8> magic;
  be16 version;
  be16 length;  ///< Of the whole blob.
  std::array<u8, 16> gid;
  be32 qp;
  be32 psn;
  be16 mtu_bytes;
  be16 lid;
};
static_assert(sizeof(StoredEndpoint) == 40);

constexpr u16 shortest_blob = sizeof(StoredEndpoint) + sizeof(be32);

bool is_in_range(const softdpa_conn_info& endpoint) {
  return endpoint.qpn <= roce::qpn_mask && endpoint.psn <= roce::psn_mask &&
         std::has_single_bit(endpoint.mtu_bytes) && endpoint.mtu_bytes >= 256 &&
         endpoint.mtu_bytes <= 4096;
}

[[noreturn]] void refuse_blob(std::string_view why) {
  fail(Status::connection_aborted, "the connection details {}", why);
}

}  // namespace

std::vector<u8> pack_endpoint(const softdpa_conn_info& endpoint) {
  if (!is_in_range(endpoint)) {
    fail(Status::invalid_value,
         "a QP number and a PSN have 24 bits, and an MTU is a power of two from 256 to 4096");
  }
  const StoredEndpoint stored{endpoint_magic,
                              endpoint_version,
                              shortest_blob,
                              std::to_array(endpoint.gid),
                              endpoint.qpn,
                              endpoint.psn,
                              static_cast<u16>(endpoint.mtu_bytes),
                              endpoint.lid};
  std::vector<u8> blob(shortest_blob);
  std::memcpy(blob.data(), &stored, sizeof stored);
  store_big_endian<u32>(&blob[sizeof stored], crc32_gzip_refl(0, blob.data(), sizeof stored));
  return blob;
}

softdpa_conn_info unpack_endpoint(std::span<const u8> blob) {
  if (blob.size() < shortest_blob) refuse_blob("are cut short");
  StoredEndpoint stored;
  std::memcpy(&stored, blob.data(), sizeof stored);
  if (stored.magic != endpoint_magic)
    refuse_blob("were not made by softdpa, or describe something else");
  if (stored.length < shortest_blob || stored.length > blob.size()) refuse_blob("are cut short");
  const size_t covered = stored.length - sizeof(be32);
  if (load_big_endian<u32>(&blob[covered]) != crc32_gzip_refl(0, blob.data(), covered)) {
    refuse_blob("are damaged; copy them as binary data");
  }
  if (stored.version != endpoint_version) refuse_blob("are from another version of softdpa");

  softdpa_conn_info endpoint{{}, stored.qp, stored.psn, stored.mtu_bytes, stored.lid};
  std::ranges::copy(stored.gid, endpoint.gid);
  if (!is_in_range(endpoint)) refuse_blob("hold a value that is out of range");
  return endpoint;
}

}  // namespace softdpa::doca
