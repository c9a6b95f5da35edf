#include "fabric/hpcc_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "base/user_text.h"

namespace softdpa::fabric {
namespace {

/// The lines of a file that hold more than white space and comments.
class Rows {
 public:
  explicit Rows(const std::filesystem::path& file)
      : name_(printable(file.string())),
        text_(with_plain_spaces(read_text(file, GiB))),
        rest_(text_) {
    advance();
  }

  bool done() const { return words_.empty(); }
  size_t width() const { return words_.size(); }

  /// The next row, as a list whose items are named after `columns`.
  Value take(const std::vector<std::string_view>& columns, std::string_view what) {
    Value row{Value::Kind::list, "", fmt::format("{}:{}", name_, std::max(line_, 1U))};
    if (done()) row.refuse("the file ends before {}", what);
    if (words_.size() != columns.size()) {
      row.refuse("expected {} fields ({}), not {}", columns.size(), fmt::join(columns, ", "),
                 words_.size());
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      row.items.push_back(
          Value::scalar(std::string(columns[i]), std::string(words_[i]), row.where));
    }
    advance();
    return row;
  }

 private:
  void advance() {
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
      const std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      words_ = split(line.substr(0, line.find('#')), " \t");
      ++line_;
    }
  }

  std::string name_;
  std::string text_;
  std::string_view rest_;
  std::vector<std::string_view> words_;
  u32 line_ = 0;
};

}  // namespace

Topology read_hpcc_topology(const std::filesystem::path& file) {
  Rows rows(file);
  const Value counts = rows.take({"nodes", "switches", "links"}, "its counts");
  const u32 nodes = counts.items[0].count(2, Topology::max_nodes);
  const u32 switch_count = counts.items[1].count(0, nodes);
  const u32 links = counts.items[2].count(1, 1 << 22);

  std::set<u64> switches;
  while (switches.size() < switch_count) {
    const size_t width = std::clamp<size_t>(rows.width(), 1, switch_count - switches.size());
    const Value row = rows.take(std::vector<std::string_view>(width, "switch"), "its switches");
    for (const Value& id : row.items) {
      if (!switches.insert(id.count(0, nodes - 1)).second) id.refuse("{} is listed twice", id.text);
    }
  }
  Topology topology;
  for (u32 id = 0; id < nodes; ++id) topology.add(std::to_string(id), switches.contains(id));
  for (u32 i = 0; i < links; ++i) {
    const Value row = rows.take({"node", "node", "rate", "delay", "error rate"},
                                fmt::format("link {} of {}", i + 1, links));
    const std::vector<Value>& field = row.items;
    const u32 a = field[0].count(0, nodes - 1);
    const u32 b = field[1].count(0, nodes - 1);
    if (a == b) row.refuse("both ends are the same node");
    topology.connect(a, b, {field[2].rate(), field[3].time(0, second), field[4].fraction()});
  }
  return topology;
}

std::vector<std::pair<FlowPlan, Value>> read_hpcc_flows(const std::filesystem::path& file,
                                                        const Topology& topology) {
  Rows rows(file);
  const u64 count = rows.take({"flows"}, "its count").items[0].count(1, max_flows);
  std::vector<std::pair<FlowPlan, Value>> flows;
  Picoseconds first = end_of_time;
  for (u64 i = 0; i < count; ++i) {
    const Value row = rows.take({"source", "destination", "priority", "port", "size", "start"},
                                fmt::format("flow {} of {}", i + 1, count));
    const std::vector<Value>& field = row.items;
    field[2].count(0, 7);
    field[3].count(0, 0xffff);
    FlowPlan flow{.source = topology.host(field[0]), .destination = topology.host(field[1])};
    flow.bytes = field[4].bytes(1, max_flow_bytes);
    flow.start = std::llround(field[5].number(in_microseconds(end_of_time) / 1e6) * second);
    first = std::min(first, flow.start);
    flows.emplace_back(flow, Value::scalar("", "", row.where));
  }
  for (auto& row : flows) row.first.start -= first;
  return flows;
}

Value read_hpcc_distribution(const std::filesystem::path& file) {
  Rows rows(file);
  Value points{Value::Kind::list, "", printable(file.string())};
  do {
    points.items.push_back(rows.take({"size", "percentage"}, "its first size"));
  } while (!rows.done());
  return points;
}

}  // namespace softdpa::fabric
