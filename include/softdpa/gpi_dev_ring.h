/* The ring protocol under softdpa_gpi_dev.h, for a GPU and for CPU threads. Include that, not this.
 *
 * The GPU and the CPU never modify the same word atomically, since across PCIe that is not atomic.
 * Only producers add to the control block, and each other word has one writer at a time. */
#ifndef SOFTDPA_GPI_DEV_RING_H_
#define SOFTDPA_GPI_DEV_RING_H_

#include <doca_gpunetio_gpi_def.h>

#ifdef __CUDACC__
#define SOFTDPA_GPI_DEV __device__ inline
#else
#include <sched.h>
#include <softdpa_gpi.h>
#include <unistd.h>
#define SOFTDPA_GPI_DEV inline
/* Defined as 0, it leaves all work to the NIC's thread, as a GPU must. */
#ifndef SOFTDPA_GPI_WAITS_RUN_NIC
#define SOFTDPA_GPI_WAITS_RUN_NIC 1
#endif
#endif

namespace softdpa_gpi_detail {

#ifdef __CUDACC__

SOFTDPA_GPI_DEV uint64_t load(const uint64_t* word) {
  return *static_cast<const volatile uint64_t*>(word);
}
SOFTDPA_GPI_DEV void store(uint64_t* word, uint64_t value) {
  *static_cast<volatile uint64_t*>(word) = value;
}
SOFTDPA_GPI_DEV uint64_t take_next(uint64_t* word) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), 1ULL);
}
/* Makes the loads before it acquire, and the stores after it release, for the whole system. */
SOFTDPA_GPI_DEV void fence() {
  __threadfence_system();
}
SOFTDPA_GPI_DEV bool run_nic() {
  return false;
}
SOFTDPA_GPI_DEV void relax(uint32_t& /*idle*/) {
#if __CUDA_ARCH__ >= 700
  __nanosleep(200);
#endif
}

#else

inline uint64_t load(const uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}
inline void store(uint64_t* word, uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}
inline uint64_t take_next(uint64_t* word) {
  return __atomic_fetch_add(word, 1, __ATOMIC_ACQ_REL);
}
/* Here the loads and stores do it themselves. */
inline void fence() {}
inline bool run_nic() {
  return SOFTDPA_GPI_WAITS_RUN_NIC && softdpa_gpi_run_nic() != 0;
}
/* What is waited for may need this very core. */
inline void relax(uint32_t& idle) {
  if (run_nic()) {
    idle = 0;
  } else if (idle > 2048) {
    usleep(50);
  } else if (++idle > 64) {
    sched_yield();
  }
}

#endif

template <class Done>
SOFTDPA_GPI_DEV void wait_until(Done done) {
  for (uint32_t idle = 0; !done();) relax(idle);
  fence();
}

/* A value that does not fit its field becomes one that the engine refuses. */
SOFTDPA_GPI_DEV uint64_t field(uint64_t value, int first, int bits) {
  const uint64_t most = (UINT64_C(1) << bits) - 1;
  return (value < most ? value : most) << first;
}

struct Descriptor {
  uint32_t op = 0;
  uint32_t flags = 0;
  uint32_t counter = 0;
  uint32_t signal = 0;
  uint32_t ep = 0;
  uint32_t size = 0;
  uint16_t remote_bind = 0;
  uint16_t local_bind = 0;
  uint64_t remote_offset = 0;
  uint64_t local_offset = 0;
  uint64_t addend = 0;
  uint64_t data = 0;
};

SOFTDPA_GPI_DEV void post(doca_gpu_dev_gpi_channel* channel, const uint64_t* words) {
  const uint64_t depth = UINT64_C(1) << channel->log_depth;
  const uint64_t place = take_next(&channel->reserved_slots);
  if (place - load(&channel->seen_consumed) >= depth) {
    uint64_t consumed = 0;
    wait_until([&] { return place - (consumed = load(&channel->progress->consumed)) < depth; });
    store(&channel->seen_consumed, consumed);
  }
  fence(); /* The payload, and the engine's last reading of the slot, come before the words. */
  uint64_t* const slot = channel->ring + (place & (depth - 1)) * DOCA_GPUNETIO_GPI_WQE_SEG_MAX;
  const uint64_t owner = place >> channel->log_depth & 1;
  for (int i = 0; i < DOCA_GPUNETIO_GPI_WQE_SEG_MAX; ++i)
    store(slot + i, (words[i] & ~UINT64_C(1)) | owner);
}

SOFTDPA_GPI_DEV void post(doca_gpu_dev_gpi_channel* channel, const Descriptor& d) {
  const uint64_t high = ~UINT64_C(0) << 32;
  const uint64_t words[] = {field(d.op, 16, 8) | field(d.flags, 24, 8) | field(d.counter, 32, 16) |
                                field(d.signal, 48, 16),
                            field(d.ep, 1, 31) | field(d.size, 32, 32),
                            field(d.remote_bind, 16, 16) | d.addend << 32,
                            field(d.local_bind, 16, 16) | (d.addend & high),
                            field(d.remote_offset, 1, 63),
                            field(d.local_offset, 1, 63),
                            d.data << 32,
                            d.data & high};
  post(channel, words);
}

/* Which is also the index of the first flush counter. */
SOFTDPA_GPI_DEV uint32_t user_counters(const doca_gpu_dev_gpi_channel* channel) {
  const auto* const end = reinterpret_cast<const doca_gpu_gpi_counter*>(channel->signals);
  return static_cast<uint32_t>(end - channel->counters) - channel->num_ep;
}

}  // namespace softdpa_gpi_detail

#endif /* SOFTDPA_GPI_DEV_RING_H_ */
