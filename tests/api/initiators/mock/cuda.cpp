// Stands in for CUDA's driver, with one GPU. An address in that GPU's memory has a high bit set, so
// that the host crashes if it follows one. It says nothing about what a real GPU does.
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace {

constexpr uint64_t on_gpu = uint64_t{1} << 62;
constexpr int invalid_value = 1;
constexpr int invalid_context = 201;

int held = 0;
thread_local int current = 0;

void* host_view(uint64_t address) {
  return reinterpret_cast<void*>(address & ~on_gpu);
}

int allocate(void** start, size_t size) {
  if (current == 0) return invalid_context;
  *start = std::memset(std::malloc(size), 0xaa, size);
  ++held;
  return 0;
}

int release(void* start) {
  if (current == 0) return invalid_context;
  std::free(start);
  --held;
  return 0;
}

}  // namespace

extern "C" {

/// Allocations, references to the context, and pushes of it.
int mock_cuda_held() {
  return held + current;
}

int cuInit(unsigned flags) {
  return flags == 0 ? 0 : invalid_value;
}

int cuDeviceGetByPCIBusId(int* device, const char* bus_id) {
  *device = 7;
  return std::strcmp(bus_id, "0000:17:00.0") == 0 ? 0 : invalid_value;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  *context = &held;
  held += device == 7;
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  --held;
  return 0;
}

int cuCtxPushCurrent_v2(void* context) {
  current += context == &held;
  return 0;
}

int cuCtxPopCurrent_v2(void** /*context*/) {
  --current;
  return 0;
}

int cuMemHostAlloc(void** start, size_t size, unsigned flags) {
  return flags == 3 ? allocate(start, size) : invalid_value;
}

int cuMemFreeHost(void* start) {
  return release(start);
}

int cuMemAlloc_v2(uint64_t* address, size_t size) {
  void* start = nullptr;
  const int code = allocate(&start, size);
  *address = reinterpret_cast<uint64_t>(start) | on_gpu;
  return code;
}

int cuMemFree_v2(uint64_t address) {
  return release(host_view(address));
}

int cuMemcpyHtoD_v2(uint64_t to, const void* from, size_t size) {
  std::memcpy(host_view(to), from, size);
  return 0;
}

int cuStreamSynchronize(void* /*stream*/) {
  return 0;
}
}
