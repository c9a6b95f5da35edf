#include <doca_log.h>

#include "runtime/doca_guard.h"
#include "runtime/logging.h"

using namespace softdpa;
using doca::LevelRange;
using doca::log_level_of;
using doca::LogKind;
using runtime::logging;

namespace {

void add_log_backend(LogKind kind, doca::LogSink sink, doca_log_backend** backend) {
  doca_log_backend*& result = required(backend);
  result = &logging().add_backend(kind, std::move(sink));
}

/// Unlike other calls it is not traced, which would double the log.
doca_error_t write_log(uint32_t level, const doca::LogSite& site, std::optional<int> bucket,
                       const char* format, va_list arguments,
                       const HostCall& call = SOFTDPA_CALLER) {
  return doca::code_of(runtime::guard(
      [&] { logging().write(log_level_of(level), site, bucket, format, arguments); }, call));
}

}  // namespace

doca_error_t doca_log(uint32_t level, int source, const char* fname, int line, const char* func,
                      const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const doca_error_t result = write_log(level, {source, fname, line, func}, {}, format, arguments);
  va_end(arguments);
  return result;
}

doca_error_t doca_log_rate_limit(uint32_t level, int source, const char* fname, int line,
                                 const char* func, int bucket, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const doca_error_t result =
      write_log(level, {source, fname, line, func}, bucket, format, arguments);
  va_end(arguments);
  return result;
}

doca_error_t doca_log_register_source(const char* source_name, int* source) {
  return guarded([&] {
    required(source_name);
    required(source) = logging().add_source();
  });
}

doca_error_t doca_log_unregister_source(int source) {
  return guarded([&] { logging().remove_source(source); });
}

doca_error_t doca_log_rate_bucket_register(int source, int* bucket) {
  return guarded([&] { required(bucket) = logging().add_bucket(source); });
}

void doca_log_set_bucket_time(uint16_t bucket_time) {
  logging().bucket_seconds = bucket_time;
}

void doca_log_set_quantity(uint16_t quantity) {
  logging().bucket_quantity = quantity;
}

uint16_t doca_log_get_bucket_time() {
  return logging().bucket_seconds;
}

uint16_t doca_log_get_quantity() {
  return logging().bucket_quantity;
}

doca_error_t doca_log_backend_create_standard() {
  return guarded([] { logging().add_standard_backends(); });
}

doca_error_t doca_log_backend_create_with_file(FILE* fptr, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::program, doca::file_sink(fptr), backend); });
}

doca_error_t doca_log_backend_create_with_fd(int fd, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::program, doca::descriptor_sink(fd), backend); });
}

doca_error_t doca_log_backend_create_with_buf(char* buf, size_t capacity,
                                              log_flush_callback handler,
                                              doca_log_backend** backend) {
  return guarded([&] {
    add_log_backend(LogKind::program, doca::buffer_sink(buf, capacity, handler), backend);
  });
}

doca_error_t doca_log_backend_create_with_syslog(const char* name, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::program, doca::syslog_sink(name), backend); });
}

doca_error_t doca_log_backend_create_with_file_sdk(FILE* fptr, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::sdk, doca::file_sink(fptr), backend); });
}

doca_error_t doca_log_backend_create_with_fd_sdk(int fd, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::sdk, doca::descriptor_sink(fd), backend); });
}

doca_error_t doca_log_backend_create_with_buf_sdk(char* buf, size_t capacity,
                                                  log_flush_callback handler,
                                                  doca_log_backend** backend) {
  return guarded(
      [&] { add_log_backend(LogKind::sdk, doca::buffer_sink(buf, capacity, handler), backend); });
}

doca_error_t doca_log_backend_create_with_syslog_sdk(const char* name, doca_log_backend** backend) {
  return guarded([&] { add_log_backend(LogKind::sdk, doca::syslog_sink(name), backend); });
}

doca_error_t doca_log_backend_set_level_lower_limit(doca_log_backend* backend, uint32_t level) {
  return guarded(
      [&] { logging().set_limit(live(backend), &LevelRange::lower, log_level_of(level)); });
}

doca_error_t doca_log_backend_set_level_lower_limit_strict(doca_log_backend* backend) {
  return guarded([&] { logging().make_strict(live(backend), &LevelRange::lower); });
}

doca_error_t doca_log_backend_set_level_upper_limit(doca_log_backend* backend,
                                                    uint32_t upper_limit) {
  return guarded(
      [&] { logging().set_limit(live(backend), &LevelRange::upper, log_level_of(upper_limit)); });
}

doca_error_t doca_log_backend_set_level_upper_limit_strict(doca_log_backend* backend) {
  return guarded([&] { logging().make_strict(live(backend), &LevelRange::upper); });
}

doca_error_t doca_log_backend_set_sdk_level(doca_log_backend* backend, uint32_t level) {
  return guarded([&] { logging().set_sdk_level(live(backend), log_level_of(level)); });
}

doca_error_t doca_log_level_set_global_lower_limit(uint32_t level) {
  return guarded([&] {
    logging().set_global_limit(LogKind::program, &LevelRange::lower, log_level_of(level));
  });
}

uint32_t doca_log_level_get_global_lower_limit() {
  return static_cast<uint32_t>(logging().global_range(LogKind::program).lower);
}

doca_error_t doca_log_level_set_global_upper_limit(uint32_t level) {
  return guarded([&] {
    logging().set_global_limit(LogKind::program, &LevelRange::upper, log_level_of(level));
  });
}

uint32_t doca_log_level_get_global_upper_limit() {
  return static_cast<uint32_t>(logging().global_range(LogKind::program).upper);
}

doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level) {
  return guarded(
      [&] { logging().set_global_limit(LogKind::sdk, &LevelRange::lower, log_level_of(level)); });
}

uint32_t doca_log_level_get_global_sdk_limit() {
  return static_cast<uint32_t>(logging().global_range(LogKind::sdk).lower);
}
