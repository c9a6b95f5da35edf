// DOCA's two logs: the program's, and the libraries', which base/log.h feeds. The rules are in
// doca_log.h.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "doca/log/backend.h"

namespace softdpa::doca {

/// Where in the program a message comes from.
struct LogSite {
  int source;
  const char* file;
  int line;
  const char* function;
};

/// Safe from any thread. A backend may itself log.
class Logging : Pinned {
 public:
  using Limit = LogLevel LevelRange::*;

  /// Takes over `sdk_log`. `variable` is the value of DOCA_LOG_LEVEL, or null.
  Logging(Log& sdk_log, const Clock& clock, const char* variable);

  LogBackend& add_backend(LogKind kind, LogSink sink, LevelRange strict = {});
  void add_standard_backends();

  /// These three fail with invalid_value for a backend of the other log.
  void set_limit(LogBackend& backend, Limit limit, LogLevel level);
  void make_strict(LogBackend& backend, Limit limit);
  void set_sdk_level(LogBackend& backend, LogLevel level);

  void set_global_limit(LogKind kind, Limit limit, LogLevel level);
  LevelRange global_range(LogKind kind) const;

  /// Sources and buckets are numbered from 1.
  int add_source();
  void remove_source(int source);
  int add_bucket(int source);

  /// A message of the program's. With a bucket, it is dropped if that has had its share.
  void write(LogLevel level, const LogSite& site, std::optional<int> bucket, const char* format,
             va_list arguments);

  std::atomic<u16> bucket_seconds = 1;
  std::atomic<u16> bucket_quantity = 10;

 private:
  struct Channel {
    LevelRange global{LogLevel::info, LogLevel::critical};
    std::vector<std::unique_ptr<LogBackend>> backends;
    LogBackend fallback;  ///< Used while there are no others.
  };

  struct Bucket {
    Nanoseconds start{};
    u32 used = 0;
  };

  Channel& channel(LogKind kind) { return channels_[static_cast<size_t>(kind)]; }
  std::vector<LogBackend*> active_backends(LogKind kind);
  /// Runs `change` under the lock, and then works out which levels anything still takes.
  void reconfigure(const std::function<void()>& change);
  void require_source(int source) const;
  bool take_from_bucket(int bucket);
  void emit(LogKind kind, LogLevel level, std::string_view origin, std::string_view message);

  Log& sdk_log_;
  const Clock& clock_;
  std::optional<LogLevel> from_environment_;
  std::atomic<LogLevel> program_limit_ = LogLevel::off;
  mutable std::recursive_mutex mutex_;
  std::array<Channel, 2> channels_;
  std::vector<bool> sources_{false};
  std::vector<Bucket> buckets_;
};

}  // namespace softdpa::doca
