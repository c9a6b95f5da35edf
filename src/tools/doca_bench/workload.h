// One measurement: what the options ask for, at one point of their sweeps.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::doca_bench {

enum class Step { dma, send, write, read };
inline constexpr std::array<std::string_view, 4> step_names{"doca_dma", "doca_rdma::send",
                                                            "doca_rdma::write", "doca_rdma::read"};

enum class Mode { throughput, bulk_latency, precision_latency };
inline constexpr std::array<std::string_view, 3> mode_names{"throughput", "bulk-latency",
                                                            "precision-latency"};

struct Workload {
  std::string device = "mlx5_0";
  std::vector<Step> steps;
  Mode mode = Mode::throughput;
  bool remote_input = false;   ///< The first step reads the companion's memory.
  bool remote_output = false;  ///< The last step ends there.

  std::vector<u32> cores;  ///< Empty leaves the threads to the kernel.
  u64 core_count = 1;
  u64 threads_per_core = 1;

  std::shared_ptr<const std::string> file;  ///< The jobs' data. Without it they have random bytes.
  u64 job_size = 4096;
  u64 output_size = 0;  ///< Of each output buffer; 0 means the job's.
  u64 job_count = 128;
  u64 task_pool_size = 1024;
  u64 send_queue_size = 4096;
  u64 receive_queue_size = 1024;
  u64 mtu = 4096;

  u64 warm_up_jobs = 128;
  u64 job_limit = 0;  ///< Of each thread. These three are 0 where there is no limit.
  u64 byte_limit = 0;
  double seconds = 0;

  u64 bucket_start_ns = 25'000;
  u64 bucket_width_ns = 1000;

  bool has(Step step) const { return std::ranges::count(steps, step) != 0; }
  bool uses_rdma() const { return has(Step::send) || has(Step::write) || has(Step::read); }
  bool needs_companion() const { return remote_input || remote_output; }
  u64 threads() const { return core_count * threads_per_core; }
  u64 buffer_size() const { return std::max(job_size, output_size); }
  /// A thread has buffers for this many jobs, and uses them in turn.
  u64 slots() const {
    return std::min({job_count, task_pool_size, uses_rdma() ? send_queue_size : job_count});
  }
};

/// A number of the workload that has an option, and that --sweep can vary.
struct Property {
  std::string_view name;
  u64 Workload::* field;
  u64 least;
  u64 most;
  std::string_view help;
};

inline constexpr std::array<Property, 8> properties{{
    {"core-count", &Workload::core_count, 1, 1024, "Cores to run on"},
    {"threads-per-core", &Workload::threads_per_core, 1, 64, "Threads on each of them"},
    {"uniform-job-size", &Workload::job_size, 1, GiB, "Bytes in a job"},
    {"data-provider-job-count", &Workload::job_count, 1, 65536, "Jobs that a thread has data for"},
    {"task-pool-size", &Workload::task_pool_size, 1, 65536, "Most jobs of a thread in flight"},
    {"send-queue-size", &Workload::send_queue_size, 1, 4096, "The same, for RDMA"},
    {"receive-queue-size", &Workload::receive_queue_size, 1, 16384,
     "Receives that the companion keeps posted for a thread"},
    {"mtu-size", &Workload::mtu, 256, 4096, "Bytes in an RDMA packet, a power of two"},
}};

/// From 'doca_dma,doca_rdma::send'. Also says which ends of the pipeline are remote.
void set_steps(Workload& workload, std::string_view list);
std::string steps_as_text(const Workload& workload);

/// `text` is a size from `least` to `most`. `what` is for the message.
u64 parse_number(std::string_view what, std::string_view text, u64 least, u64 most);

/// Each of `workloads` at each value of a sweep such as 'core-count,1,4,*2'.
std::vector<Workload> swept(const std::vector<Workload>& workloads, std::string_view sweep);

/// Fails if it cannot run on this machine.
void validate(const Workload& workload);

}  // namespace softdpa::doca_bench
