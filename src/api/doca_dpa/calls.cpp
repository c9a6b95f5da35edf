#include <doca_dpa.h>

#include "doca/sync_event.h"
#include "runtime/doca_guard.h"

#undef doca_dpa_rpc
#undef doca_dpa_kernel_launch_update_set
#undef doca_dpa_kernel_launch_update_add

using namespace softdpa;

namespace {

std::shared_ptr<dpa::Counter> counter_of(const doca_sync_event* event) {
  return event == nullptr ? nullptr : live(event).counter();
}

doca_error_t call_rpc(doca_dpa* context, doca_dpa_func_t* rpc, u64* result,
                      dpa::Arguments arguments, const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        u64& value = required(result);
        value = live(context).call(rpc, arguments);
      },
      call);
}

doca_error_t launch_kernel(doca_dpa* context, const doca_sync_event* wait, u64 threshold,
                           const doca_sync_event* completion, u64 count, bool adds, u32 ranks,
                           doca_dpa_func_t* kernel, dpa::Arguments arguments,
                           const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        live(context).launch({{}, counter_of(wait), threshold, counter_of(completion), count, adds},
                             ranks, kernel, arguments);
      },
      call);
}

}  // namespace

doca_error_t doca_dpa_rpc(doca_dpa* dpa, doca_dpa_func_t* func, uint64_t* retval, ...) {
  va_list arguments;
  va_start(arguments, retval);
  const doca_error_t result = call_rpc(dpa, func, retval, {&arguments});
  va_end(arguments);
  return result;
}

doca_error_t doca_dpa_kernel_launch_update_set(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t result = launch_kernel(dpa, wait_event, wait_threshold, comp_event, comp_count,
                                            false, num_threads, func, {&arguments});
  va_end(arguments);
  return result;
}

doca_error_t doca_dpa_kernel_launch_update_add(doca_dpa* dpa, doca_sync_event* wait_event,
                                               uint64_t wait_threshold, doca_sync_event* comp_event,
                                               uint64_t comp_count, unsigned int num_threads,
                                               doca_dpa_func_t* func, ...) {
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t result = launch_kernel(dpa, wait_event, wait_threshold, comp_event, comp_count,
                                            true, num_threads, func, {&arguments});
  va_end(arguments);
  return result;
}

// Reports name the macro that the program wrote.

doca_error_t softdpa_dpa_rpc(doca_dpa* dpa, doca_dpa_func_t* func, uint64_t* retval, ...) {
  va_list arguments;
  va_start(arguments, retval);
  const doca_error_t result =
      call_rpc(dpa, func, retval, {&arguments, true}, runtime::calling_entry_point("doca_dpa_rpc"));
  va_end(arguments);
  return result;
}

doca_error_t softdpa_dpa_kernel_launch(int adds, doca_dpa* dpa, doca_sync_event* wait_event,
                                       uint64_t wait_threshold, doca_sync_event* comp_event,
                                       uint64_t comp_count, unsigned int num_threads,
                                       doca_dpa_func_t* func, ...) {
  const HostCall call = runtime::calling_entry_point(
      adds != 0 ? "doca_dpa_kernel_launch_update_add" : "doca_dpa_kernel_launch_update_set");
  va_list arguments;
  va_start(arguments, func);
  const doca_error_t result = launch_kernel(dpa, wait_event, wait_threshold, comp_event, comp_count,
                                            adds != 0, num_threads, func, {&arguments, true}, call);
  va_end(arguments);
  return result;
}
