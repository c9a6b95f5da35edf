#include <doca_dpa.h>

#include "doca/sync_event.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

namespace {

std::shared_ptr<dpa::Counter> counter_of(const doca_sync_event* event) {
  return event == nullptr ? nullptr : live(event).counter();
}

}  // namespace

doca_error_t doca_dpa_rpc(doca_dpa* dpa, doca_dpa_func_t* func, uint64_t* retval, ...) {
  va_list arguments;
  va_start(arguments, retval);
  const doca_error_t result = guarded([&] {
    u64& value = required(retval);
    value = live(dpa).call(func, &arguments);
  });
  va_end(arguments);
  return result;
}

doca_error_t doca_dpa_kernel_launch_update_set(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t result = guarded([&] {
    live(dpa).launch({.wait = counter_of(wait_event),
                      .threshold = wait_threshold,
                      .completion = counter_of(comp_event),
                      .count = comp_count,
                      .adds = false},
                     num_threads, func, &arguments);
  });
  va_end(arguments);
  return result;
}

doca_error_t doca_dpa_kernel_launch_update_add(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t result = guarded([&] {
    live(dpa).launch({.wait = counter_of(wait_event),
                      .threshold = wait_threshold,
                      .completion = counter_of(comp_event),
                      .count = comp_count,
                      .adds = true},
                     num_threads, func, &arguments);
  });
  va_end(arguments);
  return result;
}
