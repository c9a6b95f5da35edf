#include "card/model.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

constexpr u64 gigabit = 1'000'000'000;

// A board of each kind that has two ports.
constexpr Model known_models[] = {
    // name, product, firmware, PSID, part, speed, DPA, Arm cores
    {"bf3", "BlueField-3", "32.48.1000", "MT_0000000884", 41692, 200 * gigabit, true, true},
    {"cx7", "ConnectX-7", "28.48.1000", "MT_0000000834", 4129, 200 * gigabit, true, false},
    {"cx8", "ConnectX-8", "40.48.1000", "MT_0000001222", 4131, 400 * gigabit, true, false, "FS5"},
    {"bf2", "BlueField-2", "24.48.1000", "MT_0000000375", 41686, 100 * gigabit, false, true},
};

}  // namespace

std::span<const Model> models() {
  return known_models;
}

const Model& model_named(std::string_view name) {
  std::string names;
  for (const Model& model : known_models) {
    if (model.name == to_lower(trim(name))) return model;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", model.name);
  }
  fail(Status::invalid_value, "there is no model '{}'; there are {}", printable(name), names);
}

void check_firmware_version(std::string_view version) {
  if (split(version, ".").size() != 3 || std::ranges::count(version, '.') != 2 ||
      version.size() > 16 || version.find_first_not_of("0123456789.") != std::string_view::npos) {
    fail(Status::invalid_value, "'{}' is not a version such as 32.48.1000", printable(version));
  }
}

}  // namespace softdpa::card
