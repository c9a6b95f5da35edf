#pragma once

#include <doca_rdma.h>

#include <string>

#include "base/handle.h"
#include "nic/connection.h"

namespace softdpa::doca {
class RdmaAddress;
}

struct doca_rdma_addr : softdpa::Handle<softdpa::doca::RdmaAddress> {};

namespace softdpa::doca {

/// Where a peer of the connection manager is.
class RdmaAddress : public doca_rdma_addr {
 public:
  /// The program's own. Fails with invalid_value unless `text` is an address of that type.
  RdmaAddress(doca_rdma_addr_type type, std::string text, u16 port);
  /// A connection's.
  explicit RdmaAddress(const nic::Endpoint& peer);
  RdmaAddress(const RdmaAddress& other);

  doca_rdma_addr_type type() const { return type_; }
  const std::string& text() const { return text_; }
  const nic::Endpoint& endpoint() const { return endpoint_; }

  /// Deletes it. Fails with bad_state if it is a connection's.
  void destroy();

 private:
  doca_rdma_addr_type type_;
  std::string text_;
  nic::Endpoint endpoint_;
  bool of_connection_ = true;
};

}  // namespace softdpa::doca
