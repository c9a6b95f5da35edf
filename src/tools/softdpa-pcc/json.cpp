#include <charconv>
#include <cmath>

#include "output.h"

namespace softdpa::pcc_tool {
namespace {

using fabric::in_microseconds;

constexpr size_t max_links = 32;

Json rounded_or_null(std::optional<double> value) {
  return value ? rounded(*value) : Json();
}

Json links_of(const fabric::Results& results, const fabric::Topology& topology) {
  Json links = Json::array();
  for (const fabric::LinkResult& link : results.links) {
    if (links.size() == max_links) break;
    links.push_back({{"from", topology.nodes[link.from].name},
                     {"to", topology.nodes[link.to].name},
                     {"throughput_gbps", rounded(link.throughput_gbps)},
                     {"queue_p50_bytes", link.queue_p50},
                     {"queue_p90_bytes", link.queue_p90},
                     {"queue_p99_bytes", link.queue_p99},
                     {"queue_max_bytes", link.queue_max},
                     {"marks", link.marks},
                     {"drops", link.drops},
                     {"pause_frames", link.pauses}});
  }
  return links;
}

void add_program(Json& summary, const fabric::ProgramResult& program) {
  const auto by_name = [](const std::vector<fabric::NamedValue>& items) {
    Json values = Json::object();
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string& name = items[i].name;
      values[values.contains(name) ? fmt::format("{} ({})", name, i) : name] = items[i].value;
    }
    return values;
  };
  summary["description"] = program.description;
  summary["params"] = by_name(program.parameters);
  summary["counters"] = by_name(program.counters);
  summary["histograms"] = Json::array();
  for (const auto& [id, histogram] : program.histograms) {
    summary["histograms"].push_back({{"id", id},
                                     {"description", histogram.text},
                                     {"edges", histogram.edges},
                                     {"counts", histogram.counts}});
  }
  summary["events"] = Json::object();
  for (const auto& [type, cost] : program.costs) {
    summary["events"][type] = {
        {"count", cost.events},
        {"instructions_mean", rounded(static_cast<double>(cost.instructions) / cost.events)},
        {"instructions_max", cost.most}};
  }
}

/// A flow at a time, since a tree of a million of them would dwarf the simulation.
std::string run_as_json(const fabric::Results& results, const fabric::Topology& topology) {
  Json head = {{"version", output_version}};
  head.update(summary_of(results, topology));
  head["wall_seconds"] = rounded(results.wall_seconds);
  std::string text = dump(head);
  text.back() = ',';
  text += "\"flows\":[";
  for (u32 id = 0; id < results.flows.size(); ++id) {
    text += (id == 0 ? "" : ",") + dump(flow_of(results, id, topology));
  }
  return text + "]}";
}

}  // namespace

Json rounded(double value) {
  if (!std::isfinite(value)) return {};
  const std::string text = fmt::format("{:.6g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json figures_of(const fabric::Results& results) {
  u64 events = 0;
  u64 instructions = 0;
  for (const auto& [type, cost] : results.program.costs) {
    events += cost.events;
    instructions += cost.instructions;
  }
  const auto flows_that_are = [&](std::string_view state) {
    return std::ranges::count(results.flows, state, &fabric::FlowResult::state);
  };
  const auto& slowdown = results.overall_slowdown;
  return {{"algorithm", results.algorithm},
          {"seed", results.seed},
          {"duration_us", in_microseconds(results.duration)},
          {"total_goodput_gbps", rounded(results.total_goodput_gbps)},
          {"jain_index", rounded_or_null(results.jain_index)},
          {"queue_p99_bytes", results.queue_p99},
          {"queue_max_bytes", results.queue_max},
          {"rtt_mean_us", rounded_or_null(results.mean_rtt_us)},
          {"flow_count", results.flows.size()},
          {"flows_completed", flows_that_are("completed")},
          {"flows_failed", flows_that_are("failed")},
          {"slowdown_p50", slowdown ? rounded(slowdown->p50) : Json()},
          {"slowdown_p99", slowdown ? rounded(slowdown->p99) : Json()},
          {"marks", results.marks},
          {"cnps", results.cnps},
          {"drops", results.drops},
          {"pause_frames", results.pause_frames},
          {"naks", results.naks},
          {"timeouts", results.timeouts},
          {"retransmissions", results.retransmissions},
          {"instructions_per_event",
           events != 0 ? rounded(static_cast<double>(instructions) / events) : Json()},
          {"packet_hops", results.packet_hops}};
}

Json summary_of(const fabric::Results& results, const fabric::Topology& topology) {
  Json summary = figures_of(results);
  summary["links"] = links_of(results, topology);
  summary["slowdown_by_size"] = Json::array();
  for (const fabric::SlowdownBin& bin : results.slowdowns) {
    summary["slowdown_by_size"].push_back({{"size_bytes", bin.size},
                                           {"flows", bin.flows},
                                           {"p50", rounded(bin.p50)},
                                           {"p99", rounded(bin.p99)}});
  }
  add_program(summary, results.program);
  return summary;
}

Json flow_of(const fabric::Results& results, u32 id, const fabric::Topology& topology) {
  const fabric::FlowResult& flow = results.flows[id];
  const bool completed = flow.completion != 0;
  return {{"id", id},
          {"from", topology.nodes[flow.source].name},
          {"to", topology.nodes[flow.destination].name},
          {"size_bytes", flow.size ? Json(*flow.size) : Json()},
          {"start_us", in_microseconds(flow.start)},
          {"state", flow.state},
          {"delivered_bytes", flow.delivered},
          {"goodput_gbps", rounded(flow.goodput_gbps)},
          {"completion_us", completed ? Json(in_microseconds(flow.completion)) : Json()},
          {"slowdown", completed ? rounded(flow.slowdown()) : Json()},
          {"retransmissions", flow.retransmissions}};
}

std::string as_json(Runs runs, const fabric::Topology& topology) {
  if (runs.size() == 1) return run_as_json(runs[0], topology) + "\n";
  std::string text = fmt::format(R"({{"version":{},"runs":[)", output_version);
  for (const fabric::Results& results : runs) text += run_as_json(results, topology) + ",";
  text.back() = ']';
  return text + "}\n";
}

}  // namespace softdpa::pcc_tool
