#include "fabric/units.h"

#include "base/text.h"

namespace softdpa::fabric {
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
    if (to_lower(quantity->unit) == name) return quantity->times(unit);
  }
  return {};
}

}  // namespace softdpa::fabric
