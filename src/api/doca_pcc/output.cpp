#include <doca_pcc.h>

#include "doca/pcc.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_pcc_set_print_buffer_size(doca_pcc* pcc, size_t buffer_size) {
  return guarded([&] {
    live(pcc).configure();
    if (buffer_size == 0) fail(Status::invalid_value, "the print buffer cannot be empty");
  });
}

doca_error_t doca_pcc_set_dev_coredump_file(doca_pcc* pcc, const char* file_name) {
  return guarded(
      [&] { live(pcc).configure().core_file = std::filesystem::absolute(&required(file_name)); });
}

doca_error_t doca_pcc_set_trace_message(doca_pcc* pcc, char** trace_message) {
  return guarded([&] {
    std::vector<std::string> formats;
    for (char** format = &required(trace_message); *format != nullptr; ++format)
      formats.emplace_back(*format);
    live(pcc).configure();
    live(pcc).tracer().set_formats(std::move(formats));
  });
}

doca_error_t doca_pcc_trace_file_set(doca_pcc* pcc, const char* file_name) {
  return guarded([&] { live(pcc).tracer().write_to(dpa::Stream(&required(file_name))); });
}

doca_error_t doca_pcc_trace_buf_set(doca_pcc* pcc, void* buffer, uint32_t buffer_size) {
  return guarded([&] {
    if (buffer_size == 0) fail(Status::invalid_value, "the trace buffer cannot be empty");
    live(pcc).tracer().write_to({&required(static_cast<char*>(buffer)), buffer_size});
  });
}

doca_error_t doca_pcc_register_trace_handler(doca_pcc* pcc, doca_pcc_trace_callback_t trace_handler,
                                             void* ctx) {
  return guarded([&] {
    required(trace_handler);
    live(pcc).tracer().hand_to([=](std::span<pcc::TraceRecord> records) {
      trace_handler(ctx, reinterpret_cast<doca_pcc_bin_report*>(records.data()),
                    static_cast<int>(records.size()));
    });
  });
}

doca_error_t doca_pcc_activate_tracer(doca_pcc* pcc) {
  return guarded([&] { live(pcc).set_tracing(true); });
}

doca_error_t doca_pcc_deactivate_tracer(doca_pcc* pcc) {
  return guarded([&] { live(pcc).set_tracing(false); });
}

doca_error_t doca_pcc_enable_debug(doca_pcc* pcc, bool enable) {
  return guarded([&] { live(pcc).set_debugging(enable); });
}

doca_error_t doca_pcc_dump_debug(doca_pcc* pcc) {
  return guarded([&] { live(pcc).dump_debug(); });
}
