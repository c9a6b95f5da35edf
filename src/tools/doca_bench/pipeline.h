#pragma once

#include <vector>

#include "base/clock.h"
#include "latencies.h"
#include "objects.h"

namespace softdpa::doca_bench {

struct Figures {
  u64 jobs = 0;
  Nanoseconds duration{};
  Latencies latencies;
};

/// Fails if the device cannot take the workload's jobs.
void check_job_size(const Device& device, const Workload& workload);

/// One thread's jobs. Step i copies from region i to region i + 1. Every step keeps the order of
/// its jobs, so job n can have slot n modulo their number in each region.
class Pipeline : Pinned {
 public:
  Pipeline(const Device& device, const Workload& workload, u64 thread, const Channel& companion);

  void warm_up();
  Figures measure();
  /// Whether the last job of each slot arrived as it left.
  bool is_intact(const Channel& companion) const;

 private:
  /// One step of one slot.
  struct Stage {
    doca_task* task = nullptr;
    doca_buf* output = nullptr;  ///< A send has none.
    bool is_last = false;
  };

  void add_regions(const Device& device, u64 thread, const Channel& companion);
  void start_contexts(const Channel& companion);
  void add_stage(u64 slot, size_t step);

  /// Until `jobs` more have ended, or the deadline has passed and those in flight have.
  void run(u64 jobs, Nanoseconds deadline);
  void start_job();
  void submit(const Stage& stage);
  void advance(const Stage& stage);

  template <class Task>
  static void succeeded(Task* task, doca_data stage, doca_data owner);
  template <class Task>
  static void failed(Task* task, doca_data stage, doca_data owner);

  const Workload& workload_;
  const u64 slots_;
  const HostClock clock_{};
  std::vector<Region> regions_;
  std::vector<Stage> stages_;
  std::vector<Nanoseconds> start_times_;
  Latencies* latencies_ = nullptr;  ///< Only while they are wanted.
  u64 started_ = 0;
  u64 ended_ = 0;
  doca_error_t failure_ = DOCA_SUCCESS;
  doca_dma* dma_ = nullptr;
  doca_rdma* rdma_ = nullptr;
  doca_rdma_connection* connection_ = nullptr;
  Station station_;
};

}  // namespace softdpa::doca_bench
