// The other end of RDMA and of DMA across the bus: a child that goes through the same workloads.
//
// For each that needs it, the two processes exchange these messages:
//
//   to the companion     back
//   "begin"
//                        for each thread, its remote regions and its end of the connection
//                        "ready"
//   for each thread, how many jobs it ran
//                        for each thread, the digests of its remote regions
//   "end"
#pragma once

#include <sys/types.h>

#include <vector>

#include "channel.h"
#include "workload.h"

namespace softdpa::doca_bench {

class Companion : Pinned {
 public:
  /// Forks, so it comes before any DOCA call and any thread. The child ends with this object, or
  /// with this process.
  explicit Companion(const std::vector<Workload>& workloads);
  ~Companion();

  const Channel& channel() const { return ends_.first; }

 private:
  std::pair<Channel, Channel> ends_ = Channel::make_pair();
  pid_t pid_ = 0;
};

}  // namespace softdpa::doca_bench
