#include <cmath>

#include "output.h"

namespace softdpa::pcc_tool {
namespace {

/// A spreadsheet would run text that begins like a formula.
std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void add_csv_row(std::string& table, const Json& row) {
  if (table.empty()) {
    for (const auto& item : row.items()) table += csv_text(item.key()) + ",";
    table.back() = '\n';
  }
  for (const Json& value : row) {
    table += value.is_string() ? csv_text(value) : value.is_null() ? "" : dump(value);
    table += ',';
  }
  table.back() = '\n';
}

std::string flows_as_csv(Runs runs, const fabric::Topology& topology) {
  std::string table;
  for (const fabric::Results& results : runs) {
    for (u32 id = 0; id < results.flows.size(); ++id) {
      Json row = {{"algorithm", results.algorithm}};
      row.update(flow_of(results, id, topology));
      add_csv_row(table, row);
    }
  }
  return table;
}

std::string series_as_csv(Runs runs) {
  std::string table;
  for (const fabric::Results& results : runs) {
    for (const fabric::Series& series : results.series) {
      for (size_t i = 0; i < results.times.size(); ++i) {
        if (std::isnan(series.values[i])) continue;
        add_csv_row(table,
                    {{"algorithm", results.algorithm},
                     {"quantity", series.quantity},
                     {"subject", series.subject},
                     {"time_us", fabric::in_microseconds(results.times[i])},
                     {"value", series.values[i] < 1e6 ? rounded(series.values[i])
                                                      : Json(std::llround(series.values[i]))}});
      }
    }
  }
  return table;
}

}  // namespace softdpa::pcc_tool
