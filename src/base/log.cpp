#include "base/log.h"

#include <cstdio>

namespace softdpa {

void Log::redirect(LogLevel level, Writer writer) {
  const std::lock_guard lock(mutex_);
  level_ = level;
  writer_ = std::move(writer);
}

void Log::emit(LogLevel level, std::string_view message) {
  std::unique_lock lock(mutex_);
  const Writer writer = writer_;
  lock.unlock();
  if (writer) {
    writer(level, message);
  } else {
    std::fputs(fmt::format("[softdpa] {}\n", message).c_str(), stderr);
  }
}

}  // namespace softdpa
