#include "grid.h"

#include <algorithm>

#include "base/text.h"

namespace softdpa::pcc_tool {
namespace {

constexpr u64 max_points = 1'000'000;

std::string place_of(const std::string& name) {
  return name == "seed" ? "--seeds" : "--grid " + printable(name);
}

}  // namespace

Grid::Grid(const Options& options) {
  for (const std::string& axis : options.grid) {
    const size_t equals = axis.find('=');
    if (equals == std::string::npos || equals == 0) {
      fail(Status::invalid_value, "--grid takes KEY=A,B,..., not '{}'", printable(axis));
    }
    add(axis.substr(0, equals), std::string_view(axis).substr(equals + 1));
  }
  if (options.seeds.empty()) return;
  const bool is_count = options.seeds.find_first_of(",.") == std::string::npos;
  add("seed", is_count ? "1.." + options.seeds : options.seeds);
  seeds_ = axes_.back().values.size();
}

void Grid::add(const std::string& name, std::string_view list) {
  const auto value_of = [&](std::string_view text) {
    return fabric::Value::scalar("", std::string(trim(text)), place_of(name));
  };
  const ScenarioFlag* flag = find_flag(name);
  if (flag != nullptr && flag->type.empty()) {
    value_of("").refuse("that option has no value to vary; use a key such as switch.pfc");
  }
  const bool is_parameter = flag == nullptr && name.find('.') == std::string::npos;
  Axis axis{name, is_parameter ? "params." + name : name};
  if (std::ranges::count(axes_, axis.key, &Axis::key) != 0)
    value_of("").refuse("it is given twice");
  for (const std::string_view item : split(list, ",")) {
    const size_t dots = item.find("..");
    if (dots == std::string_view::npos || item.find('/') != std::string_view::npos) {
      axis.values.emplace_back(trim(item));
      continue;
    }
    const u64 first = value_of(item.substr(0, dots)).count(0, u64{1} << 62);
    const u64 last = value_of(item.substr(dots + 2)).count(first, first + max_points);
    for (u64 n = first; n <= last; ++n) axis.values.push_back(std::to_string(n));
  }
  if (axis.values.empty()) value_of("").refuse("it has no values");
  size_ *= axis.values.size();
  if (size_ > max_points) value_of("").refuse("the grid would have over {} points", max_points);
  axes_.push_back(std::move(axis));
}

std::vector<Assignment> Grid::at(u64 point) const {
  std::vector<Assignment> assignments(axes_.size());
  for (size_t i = axes_.size(); i-- != 0; point /= axes_[i].values.size()) {
    const Axis& axis = axes_[i];
    assignments[i] = {axis.key, axis.values[point % axis.values.size()], place_of(axis.name)};
  }
  return assignments;
}

}  // namespace softdpa::pcc_tool
