#include "fabric/units.h"

#include <charconv>
#include <cmath>
#include <initializer_list>
#include <string>

#include "base/text.h"

namespace softdpa::fabric {
namespace {

struct Quantity {
  double number = 0;
  std::string_view unit;
};

std::optional<Quantity> split_quantity(std::string_view text) {
  text = trim(text);
  Quantity quantity;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), quantity.number);
  if (error != std::errc() || !std::isfinite(quantity.number) || quantity.number < 0) return {};
  quantity.unit = trim({end, text.end()});
  return quantity;
}

std::optional<u64> scaled(double number, u64 unit) {
  const double product = std::round(number * static_cast<double>(unit));
  if (product >= 0x1p63) return {};
  return static_cast<u64>(product);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity || !quantity->unit.empty()) return {};
  return quantity->number;
}

std::optional<double> parse_fraction(std::string_view text) {
  const auto quantity = split_quantity(text);
  return quantity && quantity->unit == "%" ? quantity->number / 100 : parse_number(text);
}

std::optional<Picoseconds> parse_time(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity) return {};
  if (quantity->number == 0 && quantity->unit.empty()) return 0;
  const std::pair<std::string_view, Picoseconds> units[] = {{"ps", 1},
                                                            {"ns", nanosecond},
                                                            {"us", microsecond},
                                                            {"\u00b5s", microsecond},
                                                            {"\u03bcs", microsecond},
                                                            {"ms", millisecond},
                                                            {"s", second}};
  for (const auto& [name, unit] : units) {
    if (to_lower(quantity->unit) == name) return scaled(quantity->number, unit);
  }
  return {};
}

std::optional<BitsPerSecond> parse_rate(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity) return {};
  std::string_view rest = quantity->unit;
  u64 unit = 1;
  if (const size_t power = std::string_view("kmgt").find(to_lower(rest.substr(0, 1)));
      !rest.empty() && power != std::string_view::npos) {
    for (size_t i = 0; i <= power; ++i) unit *= 1000;
    rest.remove_prefix(1);
  }
  // A capital B would be bytes.
  for (const std::string_view bits : {"", "b", "bps", "b/s", "bit", "bit/s", "bE"}) {
    if (rest == bits) return scaled(quantity->number, unit);
  }
  return {};
}

std::optional<u64> parse_bytes(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity) return {};
  if (quantity->unit.empty() || quantity->unit == "B") {
    if (quantity->number != std::floor(quantity->number)) return {};
    return scaled(quantity->number, 1);
  }
  const bool letter = std::isalpha(static_cast<unsigned char>(quantity->unit[0])) != 0;
  const auto unit = letter ? parse_size("1" + std::string(quantity->unit)) : std::nullopt;
  return unit ? scaled(quantity->number, *unit) : std::nullopt;
}

}  // namespace softdpa::fabric
