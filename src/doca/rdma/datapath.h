// What an RDMA context's connections need from whoever posts to them: tasks on the host, or
// kernels.
#pragma once

#include <doca_rdma.h>

#include <chrono>

#include "nic/queue_pair.h"

namespace softdpa::doca {

/// Programs post as soon as their own end is connected, and count on the card's retries to cover
/// the peer's delay. On a loaded machine that delay is far longer.
inline constexpr std::chrono::seconds patience_with_peer{5};

struct RdmaProperties {
  u32 send_queue_size = 128;     ///< Requests on each connection: a power of two.
  u32 receive_queue_size = 128;  ///< For all connections together: a power of two.
  u32 send_list_length = 1;
  u32 receive_list_length = 1;
  u32 permissions = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE;
  u32 gid_index = 0;
  u32 service_level = 0;
  doca_mtu_size mtu = DOCA_MTU_SIZE_4K_BYTES;
  doca_rdma_transport_type transport = DOCA_RDMA_TRANSPORT_TYPE_RC;
  u16 max_connections = 1;
  u16 request_timeout_ms = 5000;
  u8 not_ready_retries = 7;
  u8 has_grh = 1;
};

/// Owns the queues of a running context: one receive queue, and a queue pair for each connection.
class RdmaDatapath : Pinned {
 public:
  virtual ~RdmaDatapath() = default;

  /// From doca_ctx_start, which fails if this does.
  virtual void start(const nic::ProtectionDomain& domain, const RdmaProperties& properties) = 0;
  /// Every connection has been closed. It may be started again.
  virtual void stop() = 0;

  /// A queue pair in the reset state, whose user index is `id`. The context connects it.
  virtual nic::QueuePair& open(u32 id) = 0;
  /// Its queue pair is in the error state, so that its requests have been flushed.
  virtual void close(u32 id) = 0;
};

}  // namespace softdpa::doca
