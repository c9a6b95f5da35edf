#include "tracer_config.h"

#include <sched.h>

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "base/user_json.h"

namespace softdpa::watch {
namespace {

constexpr i64 smallest_limit = 4 * KiB;

/// One object of the file.
class Section {
 public:
  Section(const nlohmann::ordered_json& json, std::string name, std::vector<std::string_view> keys)
      : json_(json), name_(std::move(name)) {
    if (!json.is_object()) fail(Status::invalid_value, "{} must be a JSON object", name_);
    for (const auto& [key, value] : json.items()) {
      if (std::ranges::count(keys, key) != 0) continue;
      fmt::print(stderr, "doca_dpa_hl_tracer: {}: '{}' is ignored{}\n", name_, printable(key),
                 suggestion(key, keys));
    }
  }

  Section section(const std::string& key, std::vector<std::string_view> keys) const {
    static const auto absent = nlohmann::ordered_json::object();
    return {json_.contains(key) ? json_[key] : absent, name_ + ": " + key, std::move(keys)};
  }

  i64 number(const std::string& key, i64 initial, i64 min, i64 max) const {
    if (!json_.contains(key)) return initial;
    const nlohmann::ordered_json& value = json_[key];
    if (!value.is_number_integer() || value.get<double>() < static_cast<double>(min) ||
        value.get<double>() > static_cast<double>(max)) {
      fail(Status::invalid_value, "{}: {} must be a whole number from {} to {}", name_, key, min,
           max);
    }
    return value;
  }

 private:
  const nlohmann::ordered_json& json_;
  std::string name_;
};

}  // namespace

TracerConfig read_tracer_config(const std::string& path) {
  TracerConfig config;
  if (path.empty()) return config;
  const nlohmann::ordered_json json = read_user_json(path);
  const Section all(json, printable(path), {"limits_config", "threads_config"});

  const Section limits = all.section(
      "limits_config",
      {"log_file_max_size_in_bytes", "bin_file_max_size_in_bytes", "file_size_limit_policy"});
  const bool starts_again = limits.number("file_size_limit_policy", 0, 0, 1) == 1;
  const auto limit = [&](const char* key) {
    const u64 bytes = limits.number(key, GiB, smallest_limit, i64{1} << 50);
    return EventFile::Limit{bytes, starts_again};
  };
  config.log = limit("log_file_max_size_in_bytes");
  config.binary = limit("bin_file_max_size_in_bytes");

  const std::vector<std::string_view> names{"receiver_thread", "binary_writer_thread",
                                            "file_writer_thread", "printer_thread"};
  const Section threads = all.section("threads_config", names);
  for (const std::string_view name : names) {
    const Section thread = threads.section(std::string(name), {"thread_priority", "thread_core"});
    thread.number("thread_priority", -1, -1, 99);
    const i64 core = thread.number("thread_core", -1, -1, CPU_SETSIZE - 1);
    if (name == names.front()) config.core = static_cast<int>(core);
  }
  return config;
}

}  // namespace softdpa::watch
