#pragma once

#include <fmt/core.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>

namespace softdpa {

/// The values are DOCA's.
enum class LogLevel {
  off = 10,
  critical = 20,
  error = 30,
  warning = 40,
  info = 50,
  debug = 60,
  trace = 70
};

/// The libraries' own log, DOCA's "SDK log". It prints errors to stderr until it is redirected.
class Log {
 public:
  using Writer = std::function<void(LogLevel level, std::string_view message)>;

  /// Sends messages up to `level` to `writer` from now on.
  void redirect(LogLevel level, Writer writer);

  bool enabled(LogLevel level) const { return level <= level_.load(std::memory_order_relaxed); }

  template <class... Args>
  void write(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
    if (enabled(level)) emit(level, fmt::vformat(format, fmt::make_format_args(args...)));
  }

 private:
  void emit(LogLevel level, std::string_view message);

  std::atomic<LogLevel> level_ = LogLevel::error;
  std::mutex mutex_;
  Writer writer_;
};

}  // namespace softdpa
