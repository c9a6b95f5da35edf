// What the benchmarks of the DPA share.
#pragma once

#include <doca_dpa.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <source_location>
#include <thread>
#include <vector>

namespace softdpa::bench {

inline void must(doca_error_t result,
                 const std::source_location& place = std::source_location::current()) {
  if (result == DOCA_SUCCESS) return;
  fmt::print(stderr, "{}:{}: {}\n", place.file_name(), place.line(), doca_error_get_name(result));
  std::exit(1);
}

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of all the threads of the process.
template <class Work>
double cpu_seconds_of(Work&& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// The share of a core that the process uses while this thread sleeps.
inline double load_while_asleep(std::chrono::milliseconds time) {
  return cpu_seconds_of([&] { std::this_thread::sleep_for(time); }) /
         std::chrono::duration<double>(time).count();
}

/// A DPA thread that runs whenever its handle is notified.
struct Sleeper {
  doca_dpa_thread* thread = nullptr;
  doca_dpa_notification_completion* completion = nullptr;
  doca_dpa_dev_notification_completion_t handle = 0;
};

/// A started DPA context on the first device.
struct Context {
  explicit Context(doca_dpa_app* app) {
    doca_devinfo** list = nullptr;
    uint32_t count = 0;
    must(doca_devinfo_create_list(&list, &count));
    must(doca_dev_open(list[0], &device));
    must(doca_devinfo_destroy_list(list));
    must(doca_dpa_create(device, &dpa));
    must(doca_dpa_set_app(dpa, app));
    must(doca_dpa_start(dpa));
  }

  doca_dpa_dev_uintptr_t allocate(size_t size) const {
    doca_dpa_dev_uintptr_t address = 0;
    must(doca_dpa_mem_alloc(dpa, size, &address));
    return address;
  }

  template <class... Args>
  uint64_t call(doca_dpa_func_t* rpc, Args... arguments) const {
    uint64_t result = 0;
    must(doca_dpa_rpc(dpa, rpc, &result, arguments...));
    return result;
  }

  /// One that kernels publish to, and that the host waits on.
  doca_sync_event* start_event() const {
    doca_sync_event* event = nullptr;
    must(doca_sync_event_create(&event));
    must(doca_sync_event_add_publisher_location_dpa(event, dpa));
    must(doca_sync_event_add_subscriber_location_cpu(event, device));
    must(doca_sync_event_start(event));
    return event;
  }

  Sleeper start_sleeper(doca_dpa_func_t* function, uint64_t argument) const {
    Sleeper made;
    must(doca_dpa_thread_create(dpa, &made.thread));
    must(doca_dpa_thread_set_func_arg(made.thread, function, argument));
    must(doca_dpa_thread_start(made.thread));
    must(doca_dpa_notification_completion_create(dpa, made.thread, &made.completion));
    must(doca_dpa_notification_completion_start(made.completion));
    must(doca_dpa_notification_completion_get_dpa_handle(made.completion, &made.handle));
    must(doca_dpa_thread_run(made.thread));
    return made;
  }

  doca_dev* device = nullptr;
  doca_dpa* dpa = nullptr;
};

}  // namespace softdpa::bench
