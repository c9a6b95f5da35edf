#include "base/quantity.h"

#include <charconv>
#include <cmath>

#include "base/text.h"

namespace softdpa {

std::optional<Quantity> split_quantity(std::string_view text) {
  text = trim(text);
  Quantity quantity;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), quantity.number);
  if (error != std::errc() || !std::isfinite(quantity.number) || quantity.number < 0) return {};
  quantity.unit = trim({end, text.end()});
  return quantity;
}

std::optional<u64> Quantity::times(u64 scale) const {
  const double product = std::round(number * static_cast<double>(scale));
  if (product >= 0x1p63) return {};
  return static_cast<u64>(product);
}

std::optional<double> parse_number(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity || !quantity->unit.empty()) return {};
  return quantity->number;
}

std::optional<double> parse_fraction(std::string_view text) {
  const auto quantity = split_quantity(text);
  return quantity && quantity->unit == "%" ? quantity->number / 100 : parse_number(text);
}

std::optional<u64> parse_rate(std::string_view text) {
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
    if (rest == bits) return quantity->times(unit);
  }
  return {};
}

std::optional<u64> parse_bytes(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity) return {};
  if (quantity->unit.empty() || quantity->unit == "B") {
    if (quantity->number != std::floor(quantity->number)) return {};
    return quantity->times(1);
  }
  const bool letter = std::isalpha(static_cast<unsigned char>(quantity->unit[0])) != 0;
  const auto unit = letter ? parse_size("1" + std::string(quantity->unit)) : std::nullopt;
  return unit ? quantity->times(*unit) : std::nullopt;
}

}  // namespace softdpa
