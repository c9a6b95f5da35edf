#pragma once

#include <map>
#include <memory>
#include <optional>

#include "base/environment.h"
#include "base/handle.h"
#include "doca/gpi/cuda.h"
#include "doca/users.h"

namespace softdpa::doca {
class Gpu;
}

struct doca_gpu : softdpa::Handle<softdpa::doca::Gpu> {};

namespace softdpa::doca {

/// A real GPU, or the host's CPUs in its place. Safe from any thread.
class Gpu final : public doca_gpu {
 public:
  /// Fails as CudaDevice does.
  Gpu(const Environment& environment, const std::string& bus_id);

  // The results must go before this does.

  /// Zeros that kernels and the NIC both reach. `alignment` is 0 or a power of two.
  std::shared_ptr<void> make_shared_memory(u64 size, u64 alignment);
  /// A copy that only kernels may touch, and on which their atomics work.
  std::shared_ptr<void> make_private_memory(std::span<const u8> bytes);

  /// Shared memory of the program's.
  void* allocate(u64 size, u64 alignment);
  void free(void* start);

  Users& users() { return users_; }
  void destroy();

 private:
  std::optional<CudaDevice> cuda_;
  Users users_;
  std::mutex mutex_;
  std::map<void*, std::shared_ptr<void>> allocations_;
};

}  // namespace softdpa::doca
