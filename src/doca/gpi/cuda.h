// The few calls of CUDA's driver that GPI needs. The driver is loaded at run time, so softdpa
// neither links to it nor needs its headers.
#pragma once

#include <span>
#include <string>

#include "base/types.h"

namespace softdpa::doca {

/// One GPU, through its primary context, which is the one that CUDA's runtime uses too.
class CudaDevice : Pinned {
 public:
  /// Fails with not_found if there is no driver, or no such GPU.
  explicit CudaDevice(const std::string& bus_id);
  ~CudaDevice();

  /// Host memory that the GPU reaches at the same address. These two fail with no_memory or driver.
  void* allocate_mapped(size_t size);
  /// The GPU's own memory, with a copy of `bytes`.
  void* upload(std::span<const u8> bytes);
  void free_mapped(void* start);
  void free_uploaded(void* start);

 private:
  class Current;

  /// Returns the driver's code.
  template <class... Args>
  int call(const char* function, Args... arguments) const;

  void* driver_;  ///< Never closed: CUDA does not survive that.
  int device_ = 0;
  void* context_ = nullptr;
};

}  // namespace softdpa::doca
