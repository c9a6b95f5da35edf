#include "card/stored_settings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <thread>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

using Choice = FirmwareSetting::Choice;

constexpr std::string_view settings_name = "card-settings";
constexpr std::string_view settings_heading = "softdpa-card-settings";
constexpr u64 settings_version = 1;
constexpr u64 fastest_port = 800'000'000'000;

constexpr Choice boolean[] = {{"False", 0}, {"True", 1}};
constexpr Choice link_types[] = {{"IB", 1}, {"ETH", 2}};
constexpr Choice groupings[] = {
    {"DEVICE_DEFAULT", 0}, {"DEST_IP", 1}, {"SOURCE_QP", 2}, {"5_TUPLE", 3}};
constexpr Choice steering[] = {{"DEVICE_DEFAULT", 0}, {"DISABLED", 1}, {"ENABLED", 2}};

// Unlike a card's, the defaults allow everything.
constexpr FirmwareSetting firmware_table[] = {
    {"LINK_TYPE_P1", 2, link_types},
    {"LINK_TYPE_P2", 2, link_types},
    {"USER_PROGRAMMABLE_CC", 1, boolean},
    {"PCC_INT_EN", 0, boolean},
    {"ROCE_CC_LEGACY_DCQCN", 0, boolean},
    {"ROCE_CC_SHAPER_COALESCE_P1", 0, groupings},
    {"ROCE_CC_SHAPER_COALESCE_P2", 0, groupings},
    {"ROCE_CC_STEERING_EXT", 2, steering},
    {"REAL_TIME_CLOCK_ENABLE", 1, boolean},
    {"FLEX_PARSER_PROFILE_ENABLE", 10, {}},
    {"ROCE_CC_TX_EVENT_ACK", 0, {}, false},
    {"DPA_AUTHENTICATION", 0, boolean, false},
};

constexpr std::pair<std::string_view, u64 PortSettings::*> port_fields[] = {
    {"speed", &PortSettings::speed},           {"queue", &PortSettings::queue},
    {"ecn_min", &PortSettings::ecn_min},       {"ecn_max", &PortSettings::ecn_max},
    {"ecn_chance", &PortSettings::ecn_chance},
};

u64 initial_value(std::string_view name) {
  const auto* const row = std::ranges::find(firmware_table, name, &FirmwareSetting::name);
  if (row == std::end(firmware_table)) fail(Status::unexpected, "no setting {}", name);
  return row->initial;
}

std::map<std::string, u64> parse_settings(std::string_view text, const std::string& file) {
  std::map<std::string, u64> values;
  bool has_heading = false;
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> words = split(line, " \t");
    if (words.empty()) continue;
    u64 value = 0;
    const std::string_view digits = words.back();
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (words.size() != 2 || error != std::errc() || end != digits.end() ||
        has_heading == (words[0] == settings_heading)) {
      fail(Status::bad_config, "{} is damaged at '{}'; mend it, or remove it for the defaults",
           file, printable(line.substr(0, 60)));
    }
    if (!has_heading && value > settings_version)
      fail(Status::unsupported_version, "{} was written by a later softdpa", file);
    if (std::exchange(has_heading, true)) values[std::string(words[0])] = value;
  }
  return values;
}

void replace_durably(const std::filesystem::path& path, std::string_view text) {
  const std::string draft = path.string() + ".new";
  const std::string what = "cannot write " + printable(draft);
  const Fd file = Fd::checked(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600), what);
  write_all(file.get(), draft, text);
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) fail_errno(what);
}

std::unique_ptr<Claim> lock_settings(Home& home) {
  for (int tries = 0; tries < 3000; ++tries) {
    if (std::unique_ptr<Claim> claim = home.claim(std::string(settings_name), 0)) return claim;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  fail(Status::in_use, "another process has been changing the card's settings for 30 seconds");
}

}  // namespace

std::span<const FirmwareSetting> firmware_settings() {
  return firmware_table;
}

double PortSettings::chance_of_mark(double queued) const {
  const double top = static_cast<double>(std::min(ecn_chance, always)) / always;
  const auto low = static_cast<double>(ecn_min);
  const auto high = static_cast<double>(ecn_max);
  if (ecn_max == 0) return top;
  if (queued > high) return 1;
  return queued <= low ? 0 : top * (queued - low) / (high - low);
}

StoredSettings::StoredSettings(Home& home) {
  const std::filesystem::path path = home.path() / settings_name;
  if (access(path.c_str(), F_OK) == 0)
    values_ = parse_settings(read_file(path, MiB), printable(path.string()));
}

void StoredSettings::update(Home& home, const std::function<void(StoredSettings&)>& change) {
  const std::unique_ptr<Claim> lock = lock_settings(home);
  const ChangeSignal signal(home);
  StoredSettings settings(home);
  change(settings);
  std::string text = fmt::format("{} {}\n", settings_heading, settings_version);
  for (const auto& [key, value] : settings.values_) text += fmt::format("{} {}\n", key, value);
  replace_durably(home.path() / settings_name, text);
  signal.raise();
}

u64 StoredSettings::get(const std::string& key, u64 initial) const {
  const auto found = values_.find(key);
  return found == values_.end() ? initial : found->second;
}

void StoredSettings::put(const std::string& key, u64 value, u64 initial) {
  values_.erase(key);
  if (value != initial) values_[key] = value;
}

u64 StoredSettings::current(std::string_view name) const {
  return get(fmt::format("current.{}", name), initial_value(name));
}

u64 StoredSettings::next(std::string_view name) const {
  return get(fmt::format("next.{}", name), initial_value(name));
}

void StoredSettings::set_next(std::string_view name, u64 value) {
  put(fmt::format("next.{}", name), value, initial_value(name));
}

void StoredSettings::reset_card() {
  for (const FirmwareSetting& row : firmware_table)
    put(fmt::format("current.{}", row.name), next(row.name), row.initial);
  put("card.resets", resets() + 1, 0);
}

PortSettings StoredSettings::port(u32 number) const {
  PortSettings settings;
  for (const auto& [name, field] : port_fields)
    settings.*field = get(fmt::format("port{}.{}", number, name), settings.*field);
  // The file may have been edited, and rates are multiplied by this.
  settings.speed = std::min(settings.speed, fastest_port);
  return settings;
}

void StoredSettings::set_port(u32 number, const PortSettings& settings) {
  for (const auto& [name, field] : port_fields)
    put(fmt::format("port{}.{}", number, name), settings.*field, PortSettings().*field);
}

}  // namespace softdpa::card
