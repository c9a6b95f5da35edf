#include "doca/log/backend.h"

#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/file.h"
#include "base/text.h"

namespace softdpa::doca {
namespace {

struct LevelRow {
  LogLevel level;
  std::string_view tag;
  std::string_view names;
  int syslog_priority;
};

constexpr std::array<LevelRow, 7> level_rows{{
    {LogLevel::off, "OFF", "10 disable disabled off none", LOG_DEBUG},
    {LogLevel::critical, "CRT", "20 critical crit", LOG_CRIT},
    {LogLevel::error, "ERR", "30 error err", LOG_ERR},
    {LogLevel::warning, "WRN", "40 warning warn", LOG_WARNING},
    {LogLevel::info, "INF", "50 info", LOG_INFO},
    {LogLevel::debug, "DBG", "60 debug dbg", LOG_DEBUG},
    {LogLevel::trace, "TRC", "70 trace trc", LOG_DEBUG},
}};

const LevelRow& row_of(LogLevel level) {
  const auto* const row = std::ranges::find(level_rows, level, &LevelRow::level);
  if (row == level_rows.end()) {
    fail(Status::invalid_value, "{} is no log level", static_cast<int>(level));
  }
  return *row;
}

}  // namespace

LogSink file_sink(FILE* file) {
  return [file = &required(file)](LogLevel, const std::string& line) {
    std::fwrite(line.data(), 1, line.size(), file);
    std::fflush(file);
  };
}

LogSink descriptor_sink(int fd) {
  if (fcntl(fd, F_GETFD) < 0) fail(Status::invalid_value, "descriptor {} is not open", fd);
  return [fd](LogLevel, const std::string& line) {
    try {
      write_all(fd, "the log", line);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see LogSink
    }
  };
}

LogSink buffer_sink(char* buffer, size_t capacity, log_flush_callback flush) {
  if (buffer == nullptr || capacity == 0 || flush == nullptr) {
    fail(Status::invalid_value, "a backend needs a buffer and a handler");
  }
  return [=](LogLevel, const std::string& line) {
    buffer[line.copy(buffer, capacity - 1)] = '\0';
    flush(buffer);
  };
}

/// The name goes into the text: openlog() would change the program's own use of syslog.
LogSink syslog_sink(const char* name) {
  return [name = std::string(&required(name))](LogLevel level, const std::string& line) {
    syslog(row_of(level).syslog_priority, "%s: %s", name.c_str(), line.c_str());
  };
}

LogLevel log_level_of(u32 number) {
  return row_of(static_cast<LogLevel>(number)).level;
}

std::optional<LogLevel> parse_log_level(std::string_view text) {
  constexpr std::string_view constant = "doca_log_level_";
  std::string name = to_lower(trim(text));
  if (name.starts_with(constant)) name.erase(0, constant.size());
  for (const LevelRow& row : level_rows) {
    if (std::ranges::count(split(row.names, " "), name) != 0) return row.level;
  }
  return std::nullopt;
}

std::string format_log_line(LogLevel level, std::string_view origin, std::string_view message) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm local{};
  localtime_r(&now.tv_sec, &local);
  return fmt::format("[{:02}:{:02}:{:02}:{:06}][{}][DOCA][{}]{} {}\n", local.tm_hour, local.tm_min,
                     local.tm_sec, now.tv_nsec / 1000, gettid(), row_of(level).tag, origin,
                     message);
}

}  // namespace softdpa::doca
