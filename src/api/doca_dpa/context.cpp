#include <doca_dpa.h>

#include "doca/dpa/context.h"
#include "doca/output.h"
#include "runtime/card.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"
#include "runtime/environment.h"

using namespace softdpa;

namespace {

const dpa::Machine& machine_of(const doca_dpa* context) {
  return live(context).core()->machine;
}

void give_text(std::string_view text, char* buffer, uint32_t* length) {
  doca::copy_text(text, buffer, required(length));
  *length = text.size();
}

}  // namespace

doca_error_t doca_dpa_cap_is_supported(const doca_devinfo* devinfo) {
  // NVIDIA's samples ask this of the subfunction that they extend a context to.
  return guarded([&] { live(devinfo).card().require_dpa(); });
}

doca_error_t doca_dpa_cap_get_max_kernel_time_alive_supported(const doca_devinfo* devinfo,
                                                              uint64_t* max_kernel_time_alive) {
  return guarded([&] {
    live(devinfo).card().require_dpa();
    required(max_kernel_time_alive) = runtime::environment().settings.watchdog;
  });
}

doca_error_t doca_dpa_create(doca_dev* dev, doca_dpa** dpa) {
  return guarded([&] {
    auto& created = required(dpa);
    created = new doca::Dpa(runtime::dpa_machine(), live(dev));
  });
}

doca_error_t doca_dpa_set_app(doca_dpa* dpa, doca_dpa_app* app) {
  return guarded([&] { live(dpa).configure().app = softdpa::dpa::App(app); });
}

doca_error_t doca_dpa_get_app(doca_dpa* dpa, doca_dpa_app** app) {
  return guarded([&] {
    const auto& set = live(dpa).core()->app;
    required(app) =
        set ? reinterpret_cast<doca_dpa_app*>(const_cast<softdpa_app*>(set->descriptor()))
            : nullptr;
  });
}

doca_error_t doca_dpa_app_get_name(doca_dpa_app* app, char* app_name, uint32_t* app_name_len) {
  return guarded(
      [&] { give_text(softdpa::dpa::App(app).image().app_name, app_name, app_name_len); });
}

doca_error_t doca_dpa_start(doca_dpa* dpa) {
  return guarded([&] { live(dpa).start(runtime::home()); });
}

doca_error_t doca_dpa_stop(doca_dpa* dpa) {
  return guarded([&] { live(dpa).stop(); });
}

doca_error_t doca_dpa_destroy(doca_dpa* dpa) {
  return guarded([&] { live(dpa).destroy(); });
}

doca_error_t doca_dpa_device_extend(doca_dpa* dpa, doca_dev* other_dev, doca_dpa** extended_dpa) {
  return guarded([&] {
    auto& created = required(extended_dpa);
    created = new doca::Dpa(live(dpa), live(other_dev));
  });
}

doca_error_t doca_dpa_get_dpa_handle(doca_dpa* dpa, doca_dpa_dev_t* handle) {
  return guarded([&] { required(handle) = live(dpa).device_handle(); });
}

doca_error_t doca_dpa_peek_at_last_error(const doca_dpa* dpa) {
  return guarded([&] { return live(dpa).has_crashed() ? Status::bad_state : Status::ok; });
}

doca_error_t doca_dpa_get_max_threads_per_kernel(const doca_dpa* dpa, unsigned int* value) {
  return guarded([&] { required(value) = machine_of(dpa).environment.settings.kernel_threads; });
}

doca_error_t doca_dpa_get_kernel_max_run_time(const doca_dpa* dpa, unsigned long long* value) {
  return guarded([&] { required(value) = machine_of(dpa).environment.settings.watchdog; });
}

doca_error_t doca_dpa_get_core_num(doca_dpa* dpa, unsigned int* num_cores) {
  return guarded([&] {
    live(dpa);
    required(num_cores) = card::ExecutionUnits::cores;
  });
}

doca_error_t doca_dpa_get_num_eus_per_core(doca_dpa* dpa, unsigned int* eus_per_core) {
  return guarded([&] {
    live(dpa);
    required(eus_per_core) = card::ExecutionUnits::per_core;
  });
}

doca_error_t doca_dpa_get_total_num_eus_available(doca_dpa* dpa, unsigned int* total_num_eus) {
  return guarded([&] { required(total_num_eus) = live(dpa).available_eus(runtime::home()); });
}

doca_error_t doca_dpa_set_log_level(doca_dpa* dpa, doca_dpa_dev_log_level_t log_level) {
  return guarded([&] { live(dpa).set_log_level(log_level); });
}

doca_error_t doca_dpa_get_log_level(doca_dpa* dpa, doca_dpa_dev_log_level_t* log_level) {
  return guarded([&] {
    required(log_level) = static_cast<doca_dpa_dev_log_level_t>(live(dpa).core()->output.log_level);
  });
}

doca_error_t doca_dpa_log_file_set_path(doca_dpa* dpa, const char* file_path) {
  return guarded([&] {
    auto& output = live(dpa).configure().output;
    output.log = softdpa::dpa::Stream(&required(file_path));
  });
}

doca_error_t doca_dpa_log_file_get_path(doca_dpa* dpa, char* file_path, uint32_t* file_path_len) {
  return guarded([&] { give_text(live(dpa).core()->output.log.path(), file_path, file_path_len); });
}

doca_error_t doca_dpa_trace_file_set_path(doca_dpa* dpa, const char* file_path) {
  return guarded([&] {
    auto& output = live(dpa).configure().output;
    output.trace = softdpa::dpa::Stream(&required(file_path));
  });
}

doca_error_t doca_dpa_trace_file_get_path(doca_dpa* dpa, char* file_path, uint32_t* file_path_len) {
  return guarded(
      [&] { give_text(live(dpa).core()->output.trace.path(), file_path, file_path_len); });
}
