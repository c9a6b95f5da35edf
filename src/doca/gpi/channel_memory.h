// The engine's end of what a channel shares with kernels: the ring, the counters and the signals.
//
// Producers store each word of a slot with release, and peek() loads each with acquire, so a
// descriptor comes after its payload. Every store here releases: that of `consumed` the slots that
// were read, and that of a counter or a signal the data that it announces.
#pragma once

#include <vector>

#include "doca/gpi/attributes.h"
#include "doca/gpi/descriptor.h"
#include "doca/gpi/gpu.h"
#include "doca/memory/range.h"

namespace softdpa::doca {

class GpiChannelMemory : Pinned {
 public:
  GpiChannelMemory(Gpu& gpu, const GpiChannelAttributes& attributes, u32 endpoints);

  /// What kernels are given. On a GPU the host cannot follow it.
  doca_gpu_gpi_channel* control_block() const {
    return static_cast<doca_gpu_gpi_channel*>(control_.get());
  }

  /// False until all of the next descriptor's words have landed.
  bool peek(GpiDescriptor& descriptor) const;
  void pop();
  void publish_consumed();
  u64 consumed() const { return consumed_; }

  u32 user_counters() const { return user_counters_; }
  /// With one for each endpoint's flushes.
  u32 all_counters() const { return counts_.size(); }
  void count_success(GpiReport report);
  void mark_failure(u32 counter);
  void reset_counter(u32 counter) { counts_[counter] = 0; }
  void publish_counter(u32 counter);

  u32 signal_count() const { return signal_count_; }
  Range signals() const { return Range::at(signals_, signal_count_ * sizeof *signals_); }
  void count_signal(u32 signal);
  void reset_signal(u32 signal);
  /// While this is so, every wait on a signal ends.
  void set_signals_ended(bool ended);

 private:
  const u32 depth_;
  const u32 user_counters_;
  const u32 signal_count_;
  const u64 publish_mask_;
  std::vector<u64> counts_;  ///< With the bit of a failure. Kernels see only what is published.
  u64 consumed_ = 0;

  const std::shared_ptr<void> shared_;
  softdpa_gpi_progress* const progress_ = static_cast<softdpa_gpi_progress*>(shared_.get());
  u64* const ring_ = reinterpret_cast<u64*>(progress_ + 1);
  doca_gpu_gpi_counter* const counters_ = reinterpret_cast<doca_gpu_gpi_counter*>(
      ring_ + size_t{depth_} * DOCA_GPUNETIO_GPI_WQE_SEG_MAX);
  doca_gpu_gpi_signal* const signals_ =
      reinterpret_cast<doca_gpu_gpi_signal*>(counters_ + counts_.size());
  std::shared_ptr<void> control_;
};

}  // namespace softdpa::doca
