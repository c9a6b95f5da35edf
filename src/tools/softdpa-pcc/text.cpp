#include <algorithm>

#include "base/text.h"
#include "output.h"

namespace softdpa::pcc_tool {
namespace {

constexpr size_t max_listed_flows = 16;

std::string cell_of(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (!value.is_number_float()) return value.is_null() ? "-" : dump(value);
  return fmt::format("{:.{}f}", value.get<double>(), value < 10 ? 3 : 2);
}

/// Rows by their labels, and a column for each run.
class Table {
 public:
  explicit Table(size_t columns) : columns_(columns) {}

  void set(const std::string& label, size_t column, const Json& value) {
    auto row = std::ranges::find_if(rows_, [&](const Words& cells) { return cells[0] == label; });
    if (row == rows_.end()) {
      row = rows_.insert(row, Words(columns_ + 1, "-"));
      row->front() = label;
    }
    (*row)[column + 1] = cell_of(value);
  }

  std::string text() const {
    std::vector<size_t> widths(columns_ + 1);
    for (const Words& row : rows_) {
      for (size_t i = 0; i <= columns_; ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string out;
    for (const Words& row : rows_) {
      if (std::count(row.begin() + 1, row.end(), "-") == std::ssize(row) - 1) continue;
      out += fmt::format("{:<{}}", row[0], widths[0]);
      for (size_t i = 1; i <= columns_; ++i) out += fmt::format("  {:>{}}", row[i], widths[i]);
      out += '\n';
    }
    return out;
  }

 private:
  size_t columns_;
  std::vector<Words> rows_;
};

}  // namespace

std::string as_text(Runs runs, const fabric::Topology& topology) {
  Table table(runs.size());
  for (size_t column = 0; column < runs.size(); ++column) {
    const fabric::Results& results = runs[column];
    const Json figures = figures_of(results);
    for (const auto& item : figures.items()) table.set(item.key(), column, item.value());
    table.set("wall_seconds", column, results.wall_seconds);
    for (u32 id = 0; id < results.flows.size() && results.flows.size() <= max_listed_flows; ++id) {
      const fabric::FlowResult& flow = results.flows[id];
      table.set(
          printable(fmt::format("goodput_gbps {} ({} > {})", id, topology.nodes[flow.source].name,
                                topology.nodes[flow.destination].name)),
          column, flow.goodput_gbps);
    }
    for (const fabric::NamedValue& counter : results.program.counters) {
      table.set("counter " + printable(counter.name), column, counter.value);
    }
  }
  return table.text();
}

}  // namespace softdpa::pcc_tool
