// What the benchmarks of the DPA share.
#pragma once

#include <doca_dpa.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <source_location>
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

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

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

  doca_dev* device = nullptr;
  doca_dpa* dpa = nullptr;
};

}  // namespace softdpa::bench
