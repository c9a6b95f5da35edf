#include "doca/log/logging.h"

#include <cerrno>

#include "base/text.h"

namespace softdpa::doca {
namespace {

void require_kind(const LogBackend& backend, LogKind kind) {
  if (backend.kind == kind) return;
  fail(Status::invalid_value, "this backend is for {} messages",
       backend.kind == LogKind::sdk ? "the SDK's" : "the program's");
}

std::string printed(const char* format, va_list arguments) {
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  if (length < 0) fail_errno("cannot format a message");
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  return {text, static_cast<size_t>(length)};
}

std::string origin_of(const LogSite& site) {
  const std::string_view file = &required(site.file);
  return fmt::format("[{}:{}][{}]", file.substr(file.rfind('/') + 1), site.line,
                     &required(site.function));
}

}  // namespace

Logging::Logging(Log& sdk_log, const Clock& clock, const char* variable)
    : sdk_log_(sdk_log), clock_(clock) {
  if (variable != nullptr && !trim(variable).empty()) {
    from_environment_ = parse_log_level(variable);
    if (!from_environment_) {
      fmt::print(stderr, "softdpa: DOCA_LOG_LEVEL={} is ignored: the levels are {}\n",
                 printable(variable), log_level_choices);
    }
  }
  reconfigure([&] {
    for (Channel& each : channels_) {
      each.global.lower = from_environment_.value_or(LogLevel::info);
      each.fallback.sink = file_sink(stderr);
      each.fallback.wanted = each.global;
    }
    if (from_environment_) return;
    channel(LogKind::program).fallback.strict.lower = LogLevel::off;
    channel(LogKind::sdk).fallback.wanted.lower = LogLevel::error;
  });
}

LogBackend& Logging::add_backend(LogKind kind, LogSink sink, LevelRange strict) {
  auto backend = std::make_unique<LogBackend>();
  LogBackend& result = *backend;
  result.kind = kind;
  result.sink = std::move(sink);
  result.strict = strict;
  reconfigure([&] {
    result.wanted = channel(kind).global;
    channel(kind).backends.push_back(std::move(backend));
  });
  return result;
}

void Logging::add_standard_backends() {
  add_backend(LogKind::program, file_sink(stdout), {.upper = LogLevel::info});
  add_backend(LogKind::program, file_sink(stderr), {.lower = LogLevel::warning});
}

void Logging::set_limit(LogBackend& backend, Limit limit, LogLevel level) {
  require_kind(backend, LogKind::program);
  reconfigure([&] { backend.wanted.*limit = level; });
}

void Logging::make_strict(LogBackend& backend, Limit limit) {
  require_kind(backend, LogKind::program);
  reconfigure([&] { backend.strict.*limit = backend.range().*limit; });
}

/// Nearly every program sets WARNING here as it starts, which would undo what the user asked for.
void Logging::set_sdk_level(LogBackend& backend, LogLevel level) {
  require_kind(backend, LogKind::sdk);
  reconfigure([&] { backend.wanted.lower = from_environment_.value_or(level); });
}

void Logging::set_global_limit(LogKind kind, Limit limit, LogLevel level) {
  reconfigure([&] {
    channel(kind).global.*limit = level;
    for (LogBackend* backend : active_backends(kind)) backend->wanted.*limit = level;
  });
}

LevelRange Logging::global_range(LogKind kind) const {
  const std::lock_guard lock(mutex_);
  return channels_[static_cast<size_t>(kind)].global;
}

int Logging::add_source() {
  const std::lock_guard lock(mutex_);
  sources_.push_back(true);
  return static_cast<int>(sources_.size() - 1);
}

void Logging::remove_source(int source) {
  const std::lock_guard lock(mutex_);
  require_source(source);
  sources_[source] = false;
}

int Logging::add_bucket(int source) {
  const std::lock_guard lock(mutex_);
  require_source(source);
  buckets_.emplace_back();
  return static_cast<int>(buckets_.size());
}

void Logging::write(LogLevel level, const LogSite& site, std::optional<int> bucket,
                    const char* format, va_list arguments) {
  if (level == LogLevel::off || level > program_limit_.load(std::memory_order_relaxed)) return;
  const int callers_errno = errno;
  const std::lock_guard lock(mutex_);
  require_source(site.source);
  if (bucket && !take_from_bucket(*bucket)) return;
  const std::string message = printed(&required(format), arguments);  // First, for the sake of %m.
  emit(LogKind::program, level, origin_of(site), message);
  errno = callers_errno;
}

std::vector<LogBackend*> Logging::active_backends(LogKind kind) {
  std::vector<LogBackend*> active;
  for (const auto& backend : channel(kind).backends) active.push_back(backend.get());
  if (active.empty()) active.push_back(&channel(kind).fallback);
  return active;
}

void Logging::reconfigure(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  change();
  const auto most_verbose = [this](LogKind kind) {
    LogLevel level = LogLevel::off;
    for (const LogBackend* each : active_backends(kind))
      level = std::max(level, each->range().lower);
    return level;
  };
  program_limit_ = most_verbose(LogKind::program);
  sdk_log_.redirect(most_verbose(LogKind::sdk), [this](LogLevel level, std::string_view message) {
    emit(LogKind::sdk, level, "[softdpa]", message);
  });
}

void Logging::require_source(int source) const {
  if (static_cast<size_t>(source) >= sources_.size() || !sources_[source]) {
    fail(Status::invalid_value, "{} is not a registered log source", source);
  }
}

bool Logging::take_from_bucket(int bucket) {
  if (bucket < 1 || static_cast<size_t>(bucket) > buckets_.size()) {
    fail(Status::invalid_value, "{} is not a registered bucket", bucket);
  }
  Bucket& state = buckets_[bucket - 1];
  const Nanoseconds now = clock_.now();
  if (state.used == 0 || now - state.start >= std::chrono::seconds(bucket_seconds)) state = {now};
  if (state.used >= bucket_quantity) return false;
  ++state.used;
  return true;
}

void Logging::emit(LogKind kind, LogLevel level, std::string_view origin,
                   std::string_view message) {
  const std::lock_guard lock(mutex_);
  const std::string line = format_log_line(level, origin, message);
  for (const LogBackend* backend : active_backends(kind)) {
    if (backend->range().contains(level)) backend->sink(level, line);
  }
}

}  // namespace softdpa::doca
