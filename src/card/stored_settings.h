// The card's own settings, which outlive processes: its model, its firmware's settings, its ports'
// and its partitions. They are one file under the home, which docs/card.md describes. A change
// replaces the file whole.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>

#include "card/firmware_settings.h"
#include "card/model.h"
#include "card/shared_file.h"

namespace softdpa::card {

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
  using Change = std::function<void(StoredSettings&)>;

  /// Fails with bad_config if the file is damaged, or unsupported_version if it is a later one's.
  explicit StoredSettings(Home& home);

  /// Changes the file, safely against other writers and crashes, and tells running processes.
  static void update(Home& home, const Change& change);
  /// The same, but starts from the defaults, so the file need not be readable.
  static void replace(Home& home, const Change& change);
  /// Returns once no process is in one of those two.
  static void await_writers(Home& home);

  const Model& model() const;
  /// Brings back that model's own firmware, unless it is the model already.
  void set_model(const Model& model);
  /// Empty for the model's own.
  std::string firmware() const;
  void set_firmware(std::string_view version);

  /// `name` is one of firmware_settings().
  u64 current(std::string_view name) const;
  u64 next(std::string_view name) const;
  void set_current(std::string_view name, u64 value);
  void set_next(std::string_view name, u64 value);
  /// Makes each next value current.
  void reset_card();
  u64 resets() const { return get("card.resets", 0); }

  PortSettings port(u32 number) const;
  void set_port(u32 number, const PortSettings& settings);

  /// The certificates whose signatures the card accepts, as PEM, by their fingerprints.
  std::map<std::string, std::string> trusted() const;
  /// An empty certificate takes it out.
  void set_trusted(std::string_view fingerprint, std::string_view certificate);

  // For Partitions, which has keys of its own.

  u64 get(const std::string& key, u64 initial) const;
  void put(const std::string& key, u64 value, u64 initial);
  /// Empty by default.
  std::string text(const std::string& key) const;
  void put_text(const std::string& key, std::string_view value);
  /// Fails with bad_config, and says how to mend the file.
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  StoredSettings() = default;
  void parse(std::string_view contents);
  void write(Home& home) const;

  std::string file_;  ///< For messages.
  /// Those that differ from their defaults, known or not, as the file spells them.
  std::map<std::string, std::string> values_;
};

/// A number that changes when the stored settings do, or a PCC process comes or goes.
class ChangeSignal : public SharedFile<std::atomic<u32>> {
 public:
  explicit ChangeSignal(Home& home) : SharedFile(home, "changes-1") {}
  u32 value() const { return (*this)->load(std::memory_order_acquire); }
  void raise() const { (*this)->fetch_add(1); }
};

}  // namespace softdpa::card
