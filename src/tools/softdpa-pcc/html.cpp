// The page is report/report.html, with its script, the plotting library and the data put in.
#include "base/file.h"
#include "base/version.h"
#include "output.h"

namespace softdpa::pcc_tool {
namespace {

constexpr size_t max_tabled_flows = 64;

Json json_of(const fabric::Value& value) {
  if (value.kind == fabric::Value::Kind::scalar) return value.text;
  const bool is_map = value.kind == fabric::Value::Kind::map;
  Json json = is_map ? Json::object() : Json::array();
  for (const fabric::Value& item : value.items) {
    (is_map ? json[item.name] : json.emplace_back()) = json_of(item);
  }
  return json;
}

Json described(const std::vector<fabric::NamedValue>& items) {
  Json rows = Json::array();
  for (const fabric::NamedValue& item : items) rows.push_back({item.name, item.value, item.text});
  return rows;
}

Json page_run(const fabric::Results& results, const fabric::Topology& topology) {
  Json run = summary_of(results, topology);
  run["params"] = described(results.program.parameters);
  run["counters"] = described(results.program.counters);
  run["flows"] = Json::array();
  for (u32 id = 0; id < std::min(results.flows.size(), max_tabled_flows); ++id) {
    run["flows"].push_back(flow_of(results, id, topology));
  }
  run["times_ms"] = Json::array();
  for (const fabric::Picoseconds time : results.times) {
    run["times_ms"].push_back(rounded(fabric::in_microseconds(time) / 1000));
  }
  run["series"] = Json::array();
  for (const fabric::Series& series : results.series) {
    Json values = Json::array();
    for (const double value : series.values) values.push_back(rounded(value));
    run["series"].push_back(
        {{"quantity", series.quantity}, {"subject", series.subject}, {"values", values}});
  }
  return run;
}

/// Without a '<', nothing in it can end its script element.
std::string for_script(const Json& json) {
  std::string text;
  for (const char letter : dump(json)) {
    letter == '<' ? text += "\\u003c" : text += letter;
  }
  return text;
}

}  // namespace

std::string as_html(Runs runs, const fabric::Scenario& scenario, const fabric::Value& document) {
  const fabric::Topology& topology = scenario.topology;
  Json data = {{"softdpa", version()},
               {"hosts", topology.hosts.size()},
               {"switches", topology.nodes.size() - topology.hosts.size()},
               {"warmup_us", fabric::in_microseconds(scenario.warmup)},
               {"scenario", json_of(document)}};
  for (const fabric::Results& results : runs) data["runs"].push_back(page_run(results, topology));

  const std::filesystem::path folder = installed_prefix() / "share/softdpa/report";
  std::string page = read_file(folder / "report.html");
  // The last in the page first, so that what was put in is never searched.
  const std::pair<std::string_view, std::string> parts[] = {
      {"@SCRIPT@", read_file(folder / "report.js")},
      {"@LIBRARY@", read_file(folder / "chart.min.js")},
      {"@DATA@", for_script(data)}};
  for (const auto& [mark, text] : parts) page.replace(page.find(mark), mark.size(), text);
  return page;
}

}  // namespace softdpa::pcc_tool
