// What device code's RDMI handles name. The objects are the host's, and may stop at any moment, so
// a handle only points to one, under a lock that all RDMI objects of a verbs context share.
#pragma once

#include <softdpa/rdmi_info.h>

#include "base/status.h"
#include "dpa/process.h"
#include "dpa/sole_user.h"

namespace softdpa::dpa {

class RdmiConnectionCalls {
 public:
  static constexpr const char* kind = "RDMI connection";

  virtual softdpa_rdmi_info info() const = 0;
  /// The address of the next receive's slot, or 0.
  virtual u64 claim_receive() = 0;

 protected:
  ~RdmiConnectionCalls() = default;
};

class RdmiPosterCalls {
 public:
  static constexpr const char* kind = "RDMI poster";

  /// A Verbs handle for a connection of the same verbs context. Fails as the host's call does.
  virtual u64 device_qp(RdmiConnectionCalls& connection) = 0;
  /// Returns ok or full, or fails with invalid_value.
  virtual Status post_entries(u64 address, u32 count, u32 key) = 0;
  virtual u64 produced() const = 0;

 protected:
  ~RdmiPosterCalls() = default;
};

struct RdmiHandleState : Pinned {
  Extension extension() const { return owner; }

  Extension owner = nullptr;
  std::shared_ptr<std::mutex> mutex;  ///< For all below, and for every call.
  bool stopped = false;
  bool used = false;
  SoleUser user;
};

template <class Calls>
struct RdmiHandle : RdmiHandleState {
  static constexpr const char* kind = Calls::kind;

  explicit RdmiHandle(Calls& object) : calls(object) {}

  Calls& calls;  ///< Until it has stopped.
};

}  // namespace softdpa::dpa
