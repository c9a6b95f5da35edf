#include "measurement.h"

#include <sched.h>

#include <deque>
#include <future>

#include "base/status.h"

namespace softdpa::doca_bench {
namespace {

void pin_to(u32 core) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(core, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) fail_errno("pinning a thread");
}

/// Gives each pipeline a thread, and returns when all have ended.
template <class Result>
std::vector<std::future<Result>> on_threads(const Workload& workload,
                                            std::deque<Pipeline>& pipelines,
                                            Result (Pipeline::*work)()) {
  std::vector<std::future<Result>> results;
  results.reserve(pipelines.size());
  std::promise<void> gate;  // If a thread cannot be made, the others find it broken.
  const std::shared_future<void> opened = gate.get_future();
  for (size_t thread = 0; thread < pipelines.size(); ++thread) {
    results.push_back(std::async(std::launch::async, [&workload, &pipelines, work, opened, thread] {
      if (!workload.cores.empty()) pin_to(workload.cores[thread / workload.threads_per_core]);
      opened.get();
      return (pipelines[thread].*work)();
    }));
  }
  gate.set_value();
  for (const std::future<Result>& result : results) result.wait();
  return results;
}

}  // namespace

Measurement measure(const Workload& workload, const Channel& companion) {
  const Device device = open_device(workload.device);
  if (workload.needs_companion()) companion.send("begin");
  std::deque<Pipeline> pipelines;
  for (u64 thread = 0; thread < workload.threads(); ++thread)
    pipelines.emplace_back(device, workload, thread, companion);
  if (workload.needs_companion()) companion.receive();

  Measurement result{.device = name_of(device), .total = {.latencies = Latencies(workload)}};
  for (std::future<void>& warm : on_threads(workload, pipelines, &Pipeline::warm_up)) warm.get();
  for (std::future<Figures>& future : on_threads(workload, pipelines, &Pipeline::measure)) {
    const Figures& figures = result.threads.emplace_back(future.get());
    result.total.jobs += figures.jobs;
    result.total.duration = std::max(result.total.duration, figures.duration);
    result.total.latencies.merge(figures.latencies);
  }
  for (size_t thread = 0; thread < pipelines.size(); ++thread) {
    if (!pipelines[thread].is_intact(companion))
      fail(Status::io_failed, "the output of thread {} differs from its input", thread);
  }
  pipelines.clear();
  if (workload.needs_companion()) companion.send("end");
  return result;
}

}  // namespace softdpa::doca_bench
