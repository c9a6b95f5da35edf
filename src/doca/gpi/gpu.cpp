#include "doca/gpi/gpu.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace softdpa::doca {
namespace {

constexpr u64 least_gpu_alignment = 256;  ///< As cudaMalloc gives.
/// Beyond any machine, and far from overflowing.
constexpr u64 most_gpu_bytes = u64{1} << 39;

}  // namespace

Gpu::Gpu(const Environment& environment, const std::string& bus_id) {
  if (bus_id != "cpu" && environment.settings.gpu != "cpu") cuda_.emplace(bus_id);
}

std::shared_ptr<void> Gpu::make_shared_memory(u64 size, u64 alignment) {
  if (size == 0 || std::popcount(alignment) > 1) {
    fail(Status::invalid_value,
         "a size is above 0, and an alignment 0 or a power of two; not {} and {}", size, alignment);
  }
  if (size > most_gpu_bytes || alignment > most_gpu_bytes)
    fail(Status::no_memory, "there is no room for {} bytes that are aligned to {}", size,
         alignment);
  alignment = std::max(alignment, least_gpu_alignment);
  const u64 padded = size + alignment - 1;
  std::shared_ptr<void> block;
  if (cuda_) {
    block.reset(cuda_->allocate_mapped(padded), [this](void* start) { cuda_->free_mapped(start); });
    std::memset(block.get(), 0, padded);
  } else {
    block.reset(std::calloc(padded, 1), std::free);
    if (block == nullptr) throw std::bad_alloc();
  }
  return {block, reinterpret_cast<void*>(align_up(reinterpret_cast<u64>(block.get()), alignment))};
}

std::shared_ptr<void> Gpu::make_private_memory(std::span<const u8> bytes) {
  if (cuda_) return {cuda_->upload(bytes), [this](void* start) { cuda_->free_uploaded(start); }};
  std::shared_ptr<void> copy = make_shared_memory(bytes.size(), 0);
  std::memcpy(copy.get(), bytes.data(), bytes.size());
  return copy;
}

void* Gpu::allocate(u64 size, u64 alignment) {
  const std::shared_ptr<void> memory = make_shared_memory(size, alignment);
  const std::lock_guard lock(mutex_);
  allocations_[memory.get()] = memory;
  return memory.get();
}

void Gpu::free(void* start) {
  const std::lock_guard lock(mutex_);
  if (allocations_.erase(start) == 0)
    fail(Status::invalid_value, "{} is not from doca_gpu_mem_alloc on this GPU, or was freed",
         start);
}

void Gpu::destroy() {
  users_.require_none("the GPU");
  delete this;
}

}  // namespace softdpa::doca
