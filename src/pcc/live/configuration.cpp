#include "pcc/live/configuration.h"

#include <cstring>

#include "base/status.h"

namespace softdpa::pcc {
namespace {

/// What follows the number of the model's family.
constexpr const char* first_release = ".38.1000";

std::optional<std::string> unless_set(const card::StoredSettings& stored, std::string_view name,
                                      u64 value, std::string_view what) {
  if (stored.current(name) == value) return std::nullopt;
  const std::string remedy =
      stored.next(name) == value
          ? "the change is pending until `mlxfwreset -d mlx5_0 -y reset`"
          : fmt::format(
                "run `mlxconfig -d mlx5_0 -y set {}={}`, then `mlxfwreset -d mlx5_0 -y reset`",
                name, value);
  return fmt::format("{} needs {}={}, and it is {}; {}", what, name, value, stored.current(name),
                     remedy);
}

}  // namespace

std::optional<std::string> obstacle_to(Role role, const card::Card& card,
                                       const card::Function& function,
                                       const card::StoredSettings& stored) {
  const std::string firmware(card.model().firmware);
  const std::string_view own = card::model_named(card.model().name).firmware;
  const std::string first_firmware = std::string(own.substr(0, own.find('.'))) + first_release;
  if (strverscmp(firmware.c_str(), first_firmware.c_str()) < 0)
    return fmt::format("PCC needs firmware {} or later, and the card has {}", first_firmware,
                       firmware);
  if (function.type != card::FunctionType::pf) {
    return fmt::format(
        "{} is no physical function; run PCC on its PF, whose algorithm governs it too",
        function.name);
  }
  if (auto obstacle = unless_set(stored, fmt::format("LINK_TYPE_P{}", function.port + 1), 2,
                                 "PCC works only on Ethernet, not on InfiniBand, so it"))
    return obstacle;
  if (role == Role::notification)
    return unless_set(stored, "PCC_INT_EN", 0, "a PCC notification point");
  if (auto obstacle = unless_set(stored, "USER_PROGRAMMABLE_CC", 1, "PCC")) return obstacle;
  return unless_set(stored, "ROCE_CC_LEGACY_DCQCN", 0, "PCC");
}

void require_setting(const card::StoredSettings& stored, std::string_view name, u64 value,
                     std::string_view what) {
  if (const auto obstacle = unless_set(stored, name, value, what))
    fail(Status::not_supported, "{}", *obstacle);
}

}  // namespace softdpa::pcc
