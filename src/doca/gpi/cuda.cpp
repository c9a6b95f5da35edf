#include "doca/gpi/cuda.h"

#include <dlfcn.h>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::doca {
namespace {

constexpr int cuda_out_of_memory = 2;
constexpr int cuda_no_such_symbol = 500;
constexpr unsigned portable_and_mapped = 1 | 2;

void require_cuda(int code, std::string_view what) {
  if (code == 0) return;
  fail(code == cuda_out_of_memory ? Status::no_memory : Status::driver, "CUDA cannot {}: error {}",
       what, code);
}

[[noreturn]] void refuse_gpu(const std::string& bus_id, std::string_view why) {
  fail(Status::not_found,
       "there is no GPU {}: {}; the ID \"cpu\", or SOFTDPA_GPU=cpu, is for kernels that were built "
       "as CPU threads",
       printable(bus_id), why);
}

}  // namespace

template <class... Args>
int CudaDevice::call(const char* function, Args... arguments) const {
  const auto entry = reinterpret_cast<int (*)(Args...)>(dlsym(driver_, function));
  return entry != nullptr ? entry(arguments...) : cuda_no_such_symbol;
}

/// The calling thread keeps whatever context it had.
class CudaDevice::Current : Pinned {
 public:
  explicit Current(const CudaDevice& device)
      : device_(device), pushed_(device.call("cuCtxPushCurrent_v2", device.context_) == 0) {}
  ~Current() {
    void* ours = nullptr;
    if (pushed_) device_.call("cuCtxPopCurrent_v2", &ours);
  }

 private:
  const CudaDevice& device_;
  const bool pushed_;
};

CudaDevice::CudaDevice(const std::string& bus_id) : driver_(dlopen("libcuda.so.1", RTLD_NOW)) {
  if (driver_ == nullptr) refuse_gpu(bus_id, "CUDA's driver, libcuda.so.1, cannot be loaded");
  int code = call("cuInit", 0U);
  if (code == 0) code = call("cuDeviceGetByPCIBusId", &device_, bus_id.c_str());
  if (code != 0) refuse_gpu(bus_id, fmt::format("CUDA gives error {}", code));
  require_cuda(call("cuDevicePrimaryCtxRetain", &context_, device_), "open the GPU");
}

CudaDevice::~CudaDevice() {
  call("cuDevicePrimaryCtxRelease_v2", device_);
}

void* CudaDevice::allocate_mapped(size_t size) {
  const Current current(*this);
  void* start = nullptr;
  require_cuda(call("cuMemHostAlloc", &start, size, portable_and_mapped), "map host memory");
  return start;
}

void* CudaDevice::upload(std::span<const u8> bytes) {
  const Current current(*this);
  unsigned long long start = 0;
  require_cuda(call("cuMemAlloc_v2", &start, bytes.size()), "allocate GPU memory");
  int code = call("cuMemcpyHtoD_v2", start, static_cast<const void*>(bytes.data()), bytes.size());
  // A copy from pageable memory may return early, and the kernel may be on any stream.
  if (code == 0) code = call("cuStreamSynchronize", static_cast<void*>(nullptr));
  if (code != 0) call("cuMemFree_v2", start);
  require_cuda(code, "copy to the GPU");
  return reinterpret_cast<void*>(start);
}

void CudaDevice::free_mapped(void* start) {
  const Current current(*this);
  call("cuMemFreeHost", start);
}

void CudaDevice::free_uploaded(void* start) {
  const Current current(*this);
  call("cuMemFree_v2", reinterpret_cast<unsigned long long>(start));
}

}  // namespace softdpa::doca
