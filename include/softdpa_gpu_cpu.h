/* Lets one kernel source build with nvcc for a GPU, and as plain C++ for CPU threads. This is
 * softdpa's own.
 *
 *   __global__ void kernel(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
 *   softdpa_gpu_launch(2, 32, kernel, out);
 *
 * On the CPU each CUDA thread is a thread of the system, and all run at once, so they may wait for
 * each other. There is no shared memory, and there are no warps. */
#ifndef SOFTDPA_GPU_CPU_H_
#define SOFTDPA_GPU_CPU_H_

#include <doca_error.h>

#if defined(__CUDACC__)

/* Returns when the kernel has ended. */
template <class Kernel, class... Args>
doca_error_t softdpa_gpu_launch(dim3 grid, dim3 block, Kernel kernel, Args... args) {
  kernel<<<grid, block>>>(args...);
  const cudaError_t launched = cudaGetLastError();
  if (launched == cudaErrorInvalidConfiguration) return DOCA_ERROR_INVALID_VALUE;
  return launched == cudaSuccess && cudaStreamSynchronize(0) == cudaSuccess ? DOCA_SUCCESS
                                                                            : DOCA_ERROR_DRIVER;
}

#elif defined(__cplusplus)

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <type_traits>
#include <vector>

#define __global__
#define __device__
#define __host__

struct dim3 {
  dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
  unsigned x, y, z;
};

namespace softdpa_gpu_detail {

/* As on a GPU, a thread that has returned is no longer waited for. */
class Barrier {
 public:
  void join() {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++members_;
  }
  void leave() {
    const std::lock_guard<std::mutex> lock(mutex_);
    --members_;
    release_if_full();
  }
  void wait() {
    std::unique_lock<std::mutex> lock(mutex_);
    const unsigned round = round_;
    ++waiting_;
    release_if_full();
    released_.wait(lock, [&] { return round_ != round; });
  }

 private:
  void release_if_full() {
    if (waiting_ != members_) return;
    waiting_ = 0;
    ++round_;
    released_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable released_;
  unsigned members_ = 0;
  unsigned waiting_ = 0;
  unsigned round_ = 0;
};

struct Thread {
  dim3 index, block_index, block, grid;
  Barrier* barrier = nullptr;
};

inline Thread& self() {
  static thread_local Thread thread;
  return thread;
}

const unsigned max_threads = 1024;

/* Beyond the limit, it is only sure to be too much. */
inline unsigned long long volume(dim3 shape) {
  const unsigned long long area = 1ULL * shape.x * shape.y;
  return (area > max_threads ? max_threads + 1 : area) * shape.z;
}

inline dim3 place_in(dim3 shape, unsigned number) {
  return dim3(number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y);
}

}  // namespace softdpa_gpu_detail

#define threadIdx (softdpa_gpu_detail::self().index)
#define blockIdx (softdpa_gpu_detail::self().block_index)
#define blockDim (softdpa_gpu_detail::self().block)
#define gridDim (softdpa_gpu_detail::self().grid)

inline void __syncthreads() {
  softdpa_gpu_detail::self().barrier->wait();
}

inline void __threadfence_system() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

template <class T>
T atomicAdd(T* address, typename std::common_type<T>::type value) {
  T old, sum;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    sum = old + value;
  } while (
      !__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

/* Returns when the kernel has ended. DOCA_ERROR_INVALID_VALUE: there are no threads, or more than
 * 1024. DOCA_ERROR_OPERATING_SYSTEM: not all could be made, and so none has run. */
template <class Kernel, class... Args>
doca_error_t softdpa_gpu_launch(dim3 grid, dim3 block, Kernel kernel, Args... args) {
  using namespace softdpa_gpu_detail;
  const unsigned long long blocks = volume(grid), each = volume(block);
  if (blocks == 0 || each == 0 || blocks > max_threads / each) return DOCA_ERROR_INVALID_VALUE;

  std::vector<Barrier> barriers(blocks);
  std::vector<std::thread> threads;
  threads.reserve(blocks * each);
  std::mutex gate; /* Nobody starts before all exist. */
  bool complete = true;
  const auto run = [&](unsigned number) {
    Thread& thread = self();
    thread.index = place_in(block, static_cast<unsigned>(number % each));
    thread.block_index = place_in(grid, static_cast<unsigned>(number / each));
    thread.block = block;
    thread.grid = grid;
    thread.barrier = &barriers[number / each];
    gate.lock();
    gate.unlock();
    if (complete) kernel(args...);
    thread.barrier->leave();
  };
  try {
    const std::lock_guard<std::mutex> closed(gate);
    complete = false;
    for (unsigned number = 0; number < blocks * each; ++number) {
      barriers[number / each].join();
      threads.emplace_back(run, number);
    }
    complete = true;
  } catch (const std::system_error&) { /* NOLINT(bugprone-empty-catch): `complete` tells of it */
  }
  for (std::thread& thread : threads) thread.join();
  return complete ? DOCA_SUCCESS : DOCA_ERROR_OPERATING_SYSTEM;
}

#endif

#endif /* SOFTDPA_GPU_CPU_H_ */
