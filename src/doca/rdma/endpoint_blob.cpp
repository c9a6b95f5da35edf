#include "doca/rdma/endpoint_blob.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/endian.h"
#include "base/status.h"
#include "doca/rdma/datapath.h"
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

struct StoredExtension {
  be16 type;
  be16 length;
};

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

softdpa_conn_info describe_endpoint(const nic::QueuePair& qp, const roce::Gid& gid, u32 mtu_bytes) {
  const u32 psn = std::chrono::steady_clock::now().time_since_epoch().count() & roce::psn_mask;
  softdpa_conn_info self{{}, qp.number(), psn, mtu_bytes, 0};
  std::ranges::copy(gid, self.gid);
  return self;
}

nic::QpAttributes attributes_between(const softdpa_conn_info& self, const softdpa_conn_info& peer) {
  return {.route = {std::to_array(self.gid), std::to_array(peer.gid)},
          .peer_qp = peer.qpn,
          .receive_psn = peer.psn,
          .log_mtu = static_cast<u8>(std::countr_zero(std::min(self.mtu_bytes, peer.mtu_bytes))),
          .send_psn = self.psn,
          .patience = patience_with_peer};
}

std::vector<u8> pack_endpoint(const softdpa_conn_info& endpoint,
                              std::initializer_list<EndpointExtension> extensions) {
  if (!is_in_range(endpoint)) {
    fail(Status::invalid_value,
         "a QP number and a PSN have 24 bits, and an MTU is a power of two from 256 to 4096");
  }
  std::vector<u8> blob(sizeof(StoredEndpoint));
  for (const EndpointExtension& extension : extensions) {
    const auto header = std::bit_cast<std::array<u8, sizeof(StoredExtension)>>(StoredExtension{
        static_cast<u16>(extension.type), static_cast<u16>(extension.bytes.size())});
    blob.insert(blob.end(), header.begin(), header.end());
    blob.insert(blob.end(), extension.bytes.begin(), extension.bytes.end());
  }
  const size_t covered = blob.size();
  blob.resize(covered + sizeof(be32));
  const StoredEndpoint stored{endpoint_magic,
                              endpoint_version,
                              static_cast<u16>(blob.size()),
                              std::to_array(endpoint.gid),
                              endpoint.qpn,
                              endpoint.psn,
                              static_cast<u16>(endpoint.mtu_bytes),
                              endpoint.lid};
  std::memcpy(blob.data(), &stored, sizeof stored);
  store_big_endian<u32>(&blob[covered], crc32_gzip_refl(0, blob.data(), covered));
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

std::span<const u8> find_extension(std::span<const u8> blob, EndpointExtension::Type type) {
  const u16 length = load_big_endian<u16>(&blob[offsetof(StoredEndpoint, length)]);
  std::span rest = blob.subspan(sizeof(StoredEndpoint), length - shortest_blob);
  for (StoredExtension header; rest.size() >= sizeof header; rest = rest.subspan(header.length)) {
    std::memcpy(&header, rest.data(), sizeof header);
    rest = rest.subspan(sizeof header);
    if (header.length > rest.size()) refuse_blob("have an extension that is cut short");
    if (header.type == static_cast<u16>(type)) return rest.first(header.length);
  }
  return {};
}

}  // namespace softdpa::doca
