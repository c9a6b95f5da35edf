#include "card/firmware_settings.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

using Choice = FirmwareSetting::Choice;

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
    {"DPA_AUTHENTICATION", 0, boolean},
};

}  // namespace

std::string FirmwareSetting::shown(u64 value) const {
  const auto choice = std::ranges::find(choices, value, &Choice::value);
  return choice == choices.end() ? std::to_string(value)
                                 : fmt::format("{}({})", choice->name, value);
}

u64 FirmwareSetting::parse(std::string_view text) const {
  const std::optional<u64> number = parse_size(text);
  if (choices.empty() && number && *number <= 255) return *number;
  std::string known;
  for (const Choice& choice : choices) {
    if (number == choice.value || to_upper(text) == to_upper(choice.name)) return choice.value;
    known += (known.empty() ? "" : ", ") + shown(choice.value);
  }
  fail(Status::invalid_value, "the value '{}' is not valid for {}, which takes {}", printable(text),
       name, known.empty() ? "a number up to 255" : known);
}

std::span<const FirmwareSetting> firmware_settings() {
  return firmware_table;
}

const FirmwareSetting* find_firmware_setting(std::string_view name) {
  const auto* const row = std::ranges::find(firmware_table, to_upper(name), &FirmwareSetting::name);
  return row == std::end(firmware_table) ? nullptr : row;
}

std::string suggest_firmware_setting(std::string_view name) {
  std::vector<std::string_view> names;
  for (const FirmwareSetting& setting : firmware_table) names.push_back(setting.name);
  return suggestion(to_upper(name), names);
}

}  // namespace softdpa::card
