// The processes that Open MPI's mpirun started. Its library is loaded only then, so softdpa neither
// builds against it nor needs it.
#pragma once

#include <string>
#include <vector>

#include "base/types.h"

namespace softdpa::pcc_tool {

class Cluster {
 public:
  /// Without mpirun, a cluster of this one process.
  Cluster();

  u32 rank() const { return rank_; }
  u32 size() const { return size_; }
  /// This process's share of its machine's CPUs.
  u32 cpus() const;

  /// Gives rank 0 every rank's text, and the others nothing. All must call it, once. Nothing may
  /// fork afterwards.
  std::vector<std::string> gather(const std::string& text) const;

 private:
  u32 rank_;
  u32 size_;
  void* library_ = nullptr;
};

}  // namespace softdpa::pcc_tool
