// The description of one end of a connection that programs carry to their peers: the same for every
// library. It lets its holder send to the queue pair, so no message ever shows its contents.
//
//   magic "sdpaconn" | version | length | fields | extensions, which a reader skips | CRC-32
//
// Numbers are big-endian. The version changes only if older readers would misread the fields.
#pragma once

#include <softdpa_conn_info.h>

#include <span>
#include <vector>

#include "base/types.h"

namespace softdpa::doca {

/// Fails with invalid_value if a field is out of range.
std::vector<u8> pack_endpoint(const softdpa_conn_info& endpoint);
/// Fails with connection_aborted.
softdpa_conn_info unpack_endpoint(std::span<const u8> blob);

}  // namespace softdpa::doca
