#include "doca/gpi/channel_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace softdpa::doca {
namespace {

constexpr u64 gpi_line = 64;
static_assert(sizeof(softdpa_gpi_progress) == gpi_line && sizeof(GpiDescriptor) == gpi_line &&
              sizeof(doca_gpu_gpi_counter) == gpi_line && sizeof(doca_gpu_gpi_signal) == gpi_line);
static_assert(sizeof(doca_gpu_gpi_channel) == 56 &&
              offsetof(doca_gpu_dev_gpi_channel, progress) == 32);

void show_kernels(u64& word, u64 value) {
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
}

}  // namespace

GpiChannelMemory::GpiChannelMemory(Gpu& gpu, const GpiChannelAttributes& attributes, u32 endpoints)
    : depth_(std::bit_ceil<u32>(attributes.ring_slots)),
      user_counters_(attributes.counters),
      signal_count_(attributes.signals),
      publish_mask_((u64{1} << attributes.publish_shift) - 1),
      counts_(user_counters_ + endpoints),
      shared_(gpu.make_shared_memory((1 + depth_ + counts_.size() + signal_count_) * gpi_line, 0)) {
  std::fill_n(ring_, size_t{depth_} * DOCA_GPUNETIO_GPI_WQE_SEG_MAX, 1);  // The first lap's is 0.
  const doca_gpu_dev_gpi_channel block{.counters = counters_,
                                       .signals = signals_,
                                       .ring = ring_,
                                       .progress = progress_,
                                       .log_depth = static_cast<u32>(std::countr_zero(depth_)),
                                       .num_ep = static_cast<u16>(endpoints),
                                       .num_signals = attributes.signals};
  std::vector<u8> with_tickets(sizeof block + endpoints * sizeof(u64));
  std::memcpy(with_tickets.data(), &block, sizeof block);
  control_ = gpu.make_private_memory(with_tickets);
}

bool GpiChannelMemory::peek(GpiDescriptor& descriptor) const {
  const u64* word = ring_ + (consumed_ & (depth_ - 1)) * descriptor.words.size();
  const u64 owner = (consumed_ & depth_) != 0;
  for (u64& copy : descriptor.words) {
    copy = __atomic_load_n(word++, __ATOMIC_ACQUIRE);
    if ((copy & 1) != owner) return false;
  }
  return true;
}

void GpiChannelMemory::pop() {
  if ((++consumed_ & publish_mask_) == 0) publish_consumed();
}

void GpiChannelMemory::publish_consumed() {
  show_kernels(progress_->consumed, consumed_);
}

void GpiChannelMemory::count_success(GpiReport report) {
  if ((report.flags & SOFTDPA_GPI_FLAG_COUNT) != 0) {
    u64& count = counts_[report.counter];
    count = (count & SOFTDPA_GPI_COUNTER_FAILED) | ((count + 1) & SOFTDPA_GPI_COUNTER_MASK);
  }
  if ((report.flags & SOFTDPA_GPI_FLAG_WRITE_BACK) != 0) publish_counter(report.counter);
}

void GpiChannelMemory::mark_failure(u32 counter) {
  counts_[counter] |= SOFTDPA_GPI_COUNTER_FAILED;
  publish_counter(counter);
}

void GpiChannelMemory::publish_counter(u32 counter) {
  show_kernels(counters_[counter].value, counts_[counter]);
}

void GpiChannelMemory::count_signal(u32 signal) {
  show_kernels(signals_[signal].flags, SOFTDPA_GPI_SIGNAL_COUNTED);
  __atomic_fetch_add(&signals_[signal].value, 1, __ATOMIC_RELEASE);
}

void GpiChannelMemory::reset_signal(u32 signal) {
  show_kernels(signals_[signal].value, 0);
}

void GpiChannelMemory::set_signals_ended(bool ended) {
  show_kernels(progress_->signals_ended, ended ? 1 : 0);
}

}  // namespace softdpa::doca
