#pragma once

#include <doca_log.h>

#include <optional>
#include <string>

#include "base/handle.h"
#include "base/log.h"

namespace softdpa::doca {
struct LogBackend;
}

struct doca_log_backend : softdpa::Handle<softdpa::doca::LogBackend> {};

namespace softdpa::doca {

/// Whose messages.
enum class LogKind { program, sdk };

/// Takes one finished line. It never fails: a log that cannot be written must not stop a program.
using LogSink = std::function<void(LogLevel level, const std::string& line)>;

/// These fail with invalid_value if there is nothing to write to.
LogSink file_sink(FILE* file);
LogSink descriptor_sink(int fd);
LogSink buffer_sink(char* buffer, size_t capacity, log_flush_callback flush);
LogSink syslog_sink(const char* name);

/// In DOCA's words: `lower` is the most verbose level, and so the greater number.
struct LevelRange {
  LogLevel lower = LogLevel::trace;
  LogLevel upper = LogLevel::off;

  bool contains(LogLevel level) const { return upper <= level && level <= lower; }
};

struct LogBackend : doca_log_backend {
  LogKind kind = LogKind::program;
  LogSink sink;
  LevelRange wanted;
  LevelRange strict;  ///< What `wanted` cannot widen.

  LevelRange range() const {
    return {std::min(wanted.lower, strict.lower), std::max(wanted.upper, strict.upper)};
  }
};

/// Fails with invalid_value unless `number` is a level.
LogLevel log_level_of(u32 number);
/// From a number, or a name in any case: "60", "debug", "DOCA_LOG_LEVEL_DEBUG".
std::optional<LogLevel> parse_log_level(std::string_view text);
inline constexpr std::string_view log_level_choices =
    "10=disable, 20=critical, 30=error, 40=warning, 50=info, 60=debug, 70=trace";

/// `origin` is one or more words in square brackets.
std::string format_log_line(LogLevel level, std::string_view origin, std::string_view message);

}  // namespace softdpa::doca
