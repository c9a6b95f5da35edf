// What a user wrote, in a file or on the command line, with the place of every piece.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "fabric/units.h"

namespace softdpa::fabric {

/// A YAML value, or a word of a text file. Each reader refuses what does not fit, naming the place.
struct Value {
  enum class Kind { scalar, list, map };

  Kind kind = Kind::map;
  std::string name;   ///< Its key, or its list's.
  std::string where;  ///< "FILE:LINE", or an option.
  std::string text;
  std::vector<Value> items;
  std::filesystem::path folder;  ///< What a file name in it is relative to.

  static Value scalar(std::string name, std::string text, std::string where);
  static Value from_yaml_file(const std::filesystem::path& file);
  /// `where` is the place of all of it.
  static Value from_yaml(const std::string& text, const std::string& where);

  /// Puts `value` at a path such as `switch.pfc` or `traffic.0.size`. A key that is applied to a
  /// list, as in `traffic.size`, is applied to each of its items.
  void set(std::string_view path, Value value);

  /// Refuses anything but a map that has no other keys than these.
  void allow(std::span<const std::string_view> keys) const;
  void allow(std::initializer_list<std::string_view> keys) const {
    allow(std::span(keys.begin(), keys.end()));
  }
  const Value* find(std::string_view key) const;
  const Value& need(std::string_view key) const;
  /// The value of `key`, or else `fallback` as if it had been written here.
  Value get(std::string_view key, std::string_view fallback) const;
  /// The items of a list. Anything else is a list of one.
  std::span<const Value> each() const;

  const std::string& word() const;
  /// The position of the word among `words`.
  size_t choice(std::initializer_list<std::string_view> words) const;
  bool flag() const;
  u64 count(u64 min, u64 max) const;
  double number(double max) const;
  /// From 0 to 1, or a percentage.
  double fraction() const;
  Picoseconds time(Picoseconds min = 0, Picoseconds max = end_of_time) const;
  BitsPerSecond rate() const;
  u64 bytes(u64 min, u64 max) const;
  std::filesystem::path file() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_with(fmt::vformat(format, fmt::make_format_args(args...)));
  }

 private:
  [[noreturn]] void refuse_with(const std::string& cause) const;
  [[noreturn]] void expected(std::string_view what) const;
};

/// Tables that were copied from a page have no-break spaces.
std::string with_plain_spaces(std::string text);

}  // namespace softdpa::fabric
