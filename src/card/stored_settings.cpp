#include "card/stored_settings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

constexpr const char* settings_name = "card-settings";
constexpr std::string_view settings_heading = "softdpa-card-settings";
/// Version 1 has only numbers, and is still what we write when that is enough.
constexpr u64 version_with_texts = 2;
constexpr std::string_view trust_prefix = "trust.";
constexpr u64 largest_settings = MiB;
constexpr u64 fastest_port = 800'000'000'000;

constexpr std::pair<std::string_view, u64 PortSettings::*> port_fields[] = {
    {"speed", &PortSettings::speed},           {"queue", &PortSettings::queue},
    {"ecn_min", &PortSettings::ecn_min},       {"ecn_max", &PortSettings::ecn_max},
    {"ecn_chance", &PortSettings::ecn_chance},
};

u64 initial_value(std::string_view name) {
  const FirmwareSetting* const setting = find_firmware_setting(name);
  if (setting == nullptr) fail(Status::unexpected, "no setting {}", name);
  return setting->initial;
}

/// A text is one word: in quotes, with %XX for any byte that would break it up.
std::string word_for_text(std::string_view text) {
  std::string word;
  for (const char c : text) {
    const auto byte = static_cast<u8>(c);
    const bool plain = byte > ' ' && byte <= '~' && c != '%' && c != '"';
    word += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return fmt::format("\"{}\"", word);
}

std::optional<std::string> stored_text(std::string_view word) {
  if (word.size() < 2 || !word.starts_with('"') || !word.ends_with('"')) return std::nullopt;
  word = word.substr(1, word.size() - 2);
  std::string text;
  for (size_t at = 0; at < word.size(); ++at) {
    if (word[at] != '%') {
      text += word[at];
      continue;
    }
    const std::optional<u64> byte = parse_digits(word.substr(at + 1, 2), 16);
    at += 2;
    if (!byte || at >= word.size()) return std::nullopt;
    text += static_cast<char>(*byte);
  }
  return text;
}

void replace_durably(const std::filesystem::path& path, std::string_view text) {
  const std::string draft = path.string() + ".new";
  const std::string what = "cannot write " + printable(draft);
  const Fd file = Fd::checked(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600), what);
  write_all(file.get(), draft, text);
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) fail_errno(what);
}

/// Tries until `is_free` says that no other process is changing the settings.
void outwait_writers(const std::function<bool()>& is_free) {
  for (int tries = 0; tries < 3000; ++tries) {
    if (is_free()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  fail(Status::in_use, "another process has been changing the card's settings for 30 seconds");
}

}  // namespace

double PortSettings::chance_of_mark(double queued) const {
  const double top = static_cast<double>(std::min(ecn_chance, always)) / always;
  const auto low = static_cast<double>(ecn_min);
  const auto high = static_cast<double>(ecn_max);
  if (ecn_max == 0) return top;
  if (queued > high) return 1;
  return queued <= low ? 0 : top * (queued - low) / (high - low);
}

StoredSettings::StoredSettings(Home& home) {
  const std::optional<std::filesystem::path> path = home.existing(settings_name);
  if (!path) return;
  file_ = printable(path->string());
  parse(read_file(*path, largest_settings));
}

void StoredSettings::parse(std::string_view contents) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());
  bool has_heading = false;
  for (const std::string_view line : split(contents, "\r\n")) {
    const std::vector<std::string_view> words = split(line, " \t");
    if (words.empty()) continue;
    const std::optional<u64> number = parse_digits(words.back(), 10);
    if (words.size() != 2 || has_heading == (words[0] == settings_heading) ||
        !(number || (has_heading && stored_text(words[1])))) {
      refuse(fmt::format("is damaged at '{}', in line {}", printable(line.substr(0, 60)),
                         1 + std::count(contents.begin(), line.begin(), '\n')));
    }
    if (!has_heading && *number > version_with_texts)
      fail(Status::unsupported_version, "{} was written by a later softdpa", file_);
    if (std::exchange(has_heading, true)) values_[std::string(words[0])] = words[1];
  }
}

void StoredSettings::refuse(std::string_view reason) const {
  fail(Status::bad_config, "{} {}; mend it, or get the defaults with `softdpa card reset`", file_,
       reason);
}

void StoredSettings::write(Home& home) const {
  const bool has_texts =
      std::ranges::any_of(values_, [](const auto& pair) { return pair.second.starts_with('"'); });
  std::string contents =
      fmt::format("{} {}\n", settings_heading, has_texts ? version_with_texts : 1);
  for (const auto& [key, value] : values_) contents += fmt::format("{} {}\n", key, value);
  if (contents.size() > largest_settings)
    fail(Status::too_big, "the card's settings would take more than {} bytes", largest_settings);
  replace_durably(home.path() / settings_name, contents);
}

void StoredSettings::update(Home& home, const Change& change) {
  replace(home, [&](StoredSettings& settings) {
    settings = StoredSettings(home);
    change(settings);
  });
}

void StoredSettings::replace(Home& home, const Change& change) {
  std::unique_ptr<Claim> lock;
  outwait_writers([&] {
    lock = home.claim(settings_name, 0);
    return lock != nullptr;
  });
  const ChangeSignal signal(home);
  StoredSettings settings;
  change(settings);
  settings.write(home);
  signal.raise();
}

void StoredSettings::await_writers(Home& home) {
  outwait_writers([&] { return !home.holder(settings_name, 0); });
}

u64 StoredSettings::get(const std::string& key, u64 initial) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return initial;
  const std::optional<u64> number = parse_digits(found->second, 10);
  if (!number) refuse(fmt::format("has text for {}, which is a number", key));
  return *number;
}

void StoredSettings::put(const std::string& key, u64 value, u64 initial) {
  values_.erase(key);
  if (value != initial) values_[key] = std::to_string(value);
}

std::string StoredSettings::text(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? "" : stored_text(found->second).value_or(found->second);
}

void StoredSettings::put_text(const std::string& key, std::string_view value) {
  values_.erase(key);
  if (!value.empty()) values_[key] = word_for_text(value);
}

const Model& StoredSettings::model() const {
  const std::string name = text("card.model");
  try {
    return name.empty() ? models().front() : model_named(name);
  } catch (const Error& error) {
    refuse(fmt::format("is wrong at card.model: {}", error.what()));
  }
}

void StoredSettings::set_model(const Model& model) {
  const std::string_view name = model.name == models().front().name ? "" : model.name;
  if (name != text("card.model")) set_firmware("");
  put_text("card.model", name);
}

std::string StoredSettings::firmware() const {
  std::string version = text("card.firmware");
  try {
    if (!version.empty()) check_firmware_version(version);
  } catch (const Error& error) {
    refuse(fmt::format("is wrong at card.firmware: {}", error.what()));
  }
  return version;
}

void StoredSettings::set_firmware(std::string_view version) {
  if (!version.empty()) check_firmware_version(version);
  put_text("card.firmware", version);
}

u64 StoredSettings::current(std::string_view name) const {
  return get(fmt::format("current.{}", name), initial_value(name));
}

u64 StoredSettings::next(std::string_view name) const {
  return get(fmt::format("next.{}", name), initial_value(name));
}

void StoredSettings::set_current(std::string_view name, u64 value) {
  put(fmt::format("current.{}", name), value, initial_value(name));
}

void StoredSettings::set_next(std::string_view name, u64 value) {
  put(fmt::format("next.{}", name), value, initial_value(name));
}

void StoredSettings::reset_card() {
  for (const FirmwareSetting& row : firmware_settings()) set_current(row.name, next(row.name));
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

std::map<std::string, std::string> StoredSettings::trusted() const {
  std::map<std::string, std::string> certificates;
  for (const auto& [key, value] : values_) {
    if (key.starts_with(trust_prefix)) certificates[key.substr(trust_prefix.size())] = text(key);
  }
  return certificates;
}

void StoredSettings::set_trusted(std::string_view fingerprint, std::string_view certificate) {
  put_text(fmt::format("{}{}", trust_prefix, fingerprint), certificate);
}

}  // namespace softdpa::card
