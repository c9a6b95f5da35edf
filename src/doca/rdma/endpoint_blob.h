// The description of one end of a connection that programs carry to their peers: the same for every
// library. It lets its holder send to the queue pair, so no message ever shows its contents.
//
//   magic "sdpaconn" | version | length | fields | extensions, which a reader skips | CRC-32
//
// An extension is a type, a length and that many bytes. Numbers are big-endian. The version changes
// only if older readers would misread the fields.
#pragma once

#include <softdpa_conn_info.h>

#include <span>
#include <vector>

#include "nic/queue_pair.h"

namespace softdpa::doca {

struct EndpointExtension {
  enum class Type : u16 { gpi_signals = 1 };

  Type type;
  std::span<const u8> bytes;
};

/// With a new PSN: QP numbers are used again, and a packet of an earlier connection should not fit.
softdpa_conn_info describe_endpoint(const nic::QueuePair& qp, const roce::Gid& gid, u32 mtu_bytes);
/// All that the two descriptions settle, with patience for a peer that connects later.
nic::QpAttributes attributes_between(const softdpa_conn_info& self, const softdpa_conn_info& peer);

/// Fails with invalid_value if a field is out of range.
std::vector<u8> pack_endpoint(const softdpa_conn_info& endpoint,
                              std::initializer_list<EndpointExtension> extensions = {});
/// Fails with connection_aborted.
softdpa_conn_info unpack_endpoint(std::span<const u8> blob);
/// In a blob that unpack_endpoint() has accepted. Empty if it has none of that type.
std::span<const u8> find_extension(std::span<const u8> blob, EndpointExtension::Type type);

}  // namespace softdpa::doca
