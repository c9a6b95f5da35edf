// The card's own settings, which outlive processes: its firmware's, and its ports'. They are one
// file under the home, which docs/pcc.md describes. A change replaces the file whole.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "card/shared_file.h"

namespace softdpa::card {

/// What mlxconfig sets.
struct FirmwareSetting {
  struct Choice {
    std::string_view name;
    u64 value;
  };

  std::string_view name;
  u64 initial;
  std::span<const Choice> choices;  ///< If there are none, it is a number up to 255.
  bool has_effect = true;
};

std::span<const FirmwareSetting> firmware_settings();

/// A port, with the switch's queue behind it.
struct PortSettings {
  static constexpr u64 always = 1'000'000;  ///< Chances are in millionths.

  u64 speed = 0;  ///< In bits a second. 0 is the card's own, which holds nothing back.
  u64 queue = MiB;
  /// The chance of an ECN mark rises from nothing at `ecn_min` bytes to `ecn_chance` at `ecn_max`,
  /// and is certain beyond. If `ecn_max` is 0, it is `ecn_chance` whatever the queue holds.
  u64 ecn_min = 5'000;
  u64 ecn_max = 200'000;
  u64 ecn_chance = always / 100;

  double chance_of_mark(double queued) const;
  bool operator==(const PortSettings&) const = default;
};

class StoredSettings {
 public:
  /// Fails with bad_config if the file is damaged, or unsupported_version if it is a later one's.
  explicit StoredSettings(Home& home);

  /// Changes the file, safely against other writers and crashes, and tells running processes.
  static void update(Home& home, const std::function<void(StoredSettings&)>& change);

  /// `name` is one of firmware_settings().
  u64 current(std::string_view name) const;
  u64 next(std::string_view name) const;
  void set_next(std::string_view name, u64 value);
  /// Makes each next value current.
  void reset_card();
  u64 resets() const { return get("card.resets", 0); }

  PortSettings port(u32 number) const;
  void set_port(u32 number, const PortSettings& settings);

 private:
  u64 get(const std::string& key, u64 initial) const;
  void put(const std::string& key, u64 value, u64 initial);

  std::map<std::string, u64> values_;  ///< Those that differ from their defaults, known or not.
};

/// A number that changes when the stored settings do, or a PCC process comes or goes.
class ChangeSignal : public SharedFile<std::atomic<u32>> {
 public:
  explicit ChangeSignal(Home& home) : SharedFile(home, "changes-1") {}
  u32 value() const { return (*this)->load(std::memory_order_acquire); }
  void raise() const { (*this)->fetch_add(1); }
};

}  // namespace softdpa::card
