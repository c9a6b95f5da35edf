#include "scenario_flags.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/scenario.h"

namespace softdpa::pcc_tool {
namespace {

using fabric::Value;

constexpr ScenarioFlag flags[] = {
    {"topology", "KIND:SIZE", "", "topology",
     "star:HOSTS, dumbbell:PAIRS, leaf-spine:LEAVESxSPINESxHOSTS or fat-tree:K"},
    {"hpcc-topology", "FILE", "", "topology", "A topology file of the HPCC simulator"},
    {"incast", "N", "incast", "senders", "N senders to one receiver"},
    {"staggered", "N", "staggered", "senders", "The same, starting 2 ms apart"},
    {"permutation", "", "permutation", "", "Each host sends to one other"},
    {"all-to-all", "", "all-to-all", "", "Each host sends to every other"},
    {"ring-all-reduce", "", "ring-all-reduce", "", "One all-reduce among all hosts"},
    {"poisson", "LOAD", "poisson", "load",
     "Random arrivals that use this share of the hosts' links"},
    {"hpcc-flows", "FILE", "hpcc", "file", "A flow file of the HPCC simulator"},
    {"size", "SIZE", "", "traffic.size", "Of each flow; for --poisson also a distribution's file"},
    {"flows", "N", "", "traffic.flows", "How many flows --poisson starts"},
    {"link", "RATE", "", "topology.link", "Such as 100G, the default"},
    {"delay", "TIME", "", "topology.delay", "Of each link; by default 1us"},
    {"loss", "SHARE", "", "topology.loss", "Of packets that each link corrupts"},
    {"duration", "TIME", "", "duration", "By default until all flows end, or 10ms if they do not"},
    {"warmup", "TIME", "", "warmup", "Goodput and queues are measured after this"},
    {"seed", "N", "", "seed", "By default 1"},
    {"mtu", "BYTES", "", "nic.mtu", "By default 4096"},
    {"probe", "ccmad|ifa2", "", "nic.probe", "The format of RTT probes; ifa2 collects telemetry"},
    {"buffer", "SIZE", "", "switch.buffer", "Of each switch; by default 32MB"},
    {"no-pfc", "", "", "switch.pfc", "Switches drop in place of pausing"},
    {"no-ecn", "", "", "switch.ecn", "Switches do not mark"},
};

Value text_of(const Assignment& given, std::string_view text) {
  return Value::scalar("", std::string(text), given.where);
}

/// KIND:AxBxC
Value topology_of(const Assignment& given) {
  static const std::map<std::string_view, std::vector<std::string_view>> sizes = {
      {"star", {"hosts"}},
      {"dumbbell", {"pairs"}},
      {"leaf-spine", {"leaves", "spines", "hosts_per_leaf"}},
      {"fat-tree", {"k"}}};
  const std::string_view spec = given.value;
  const std::string_view kind = spec.substr(0, spec.find(':'));
  const auto numbers = split(spec.substr(kind.size()), ":x,");
  const auto keys = sizes.find(kind);
  Value topology{.where = given.where};
  if (keys == sizes.end() || (!numbers.empty() && numbers.size() != keys->second.size())) {
    topology.refuse("expected {}, not '{}'", flags[0].help, printable(spec));
  }
  topology.set("kind", text_of(given, kind));
  for (size_t i = 0; i < numbers.size(); ++i)
    topology.set(keys->second[i], text_of(given, numbers[i]));
  return topology;
}

Value item_of(const Assignment& given, std::string_view kind, std::string_view key) {
  Value item{.where = given.where};
  item.set("kind", text_of(given, kind));
  if (!key.empty()) item.set(key, text_of(given, given.value));
  return item;
}

void apply(Value& document, const Assignment& given) {
  const ScenarioFlag* flag = find_flag(given.key);
  if (flag == nullptr) {
    const bool nested = given.value.starts_with('[') || given.value.starts_with('{');
    document.set(given.key,
                 nested ? Value::from_yaml(given.value, given.where) : text_of(given, given.value));
  } else if (flag->name == "hpcc-topology") {
    document.set(flag->path, item_of(given, "hpcc", "file"));
  } else if (flag->name == "topology") {
    // The links of the scenario's own topology carry over.
    Value topology = topology_of(given);
    const Value old = document.get("topology", "");
    for (const std::string_view key : {"link", "delay", "loss", "fabric_link"}) {
      if (key == "fabric_link" && topology.need("kind").text == "star") continue;
      if (const Value* kept = old.find(key)) topology.set(key, *kept);
    }
    document.set(flag->path, std::move(topology));
  } else {
    document.set(flag->path, text_of(given, flag->type.empty() ? "off" : given.value));
  }
}

}  // namespace

std::span<const ScenarioFlag> scenario_flags() {
  return flags;
}

const ScenarioFlag* find_flag(std::string_view name) {
  const auto* flag = std::ranges::find(flags, name, &ScenarioFlag::name);
  return flag == std::end(flags) ? nullptr : flag;
}

Value base_document(const std::string& file) {
  if (!file.empty()) {
    Value document = Value::from_yaml_file(Value::scalar("", file, "--scenario").file());
    fabric::check_version(document);
    return document;
  }
  return Value::from_yaml("{version: 1, traffic: [{kind: incast, senders: 4}]}",
                          "the command line");
}

Value compose(Value document, std::vector<Assignment> assignments) {
  std::ranges::stable_sort(assignments, {}, [](const Assignment& given) {
    const ScenarioFlag* flag = find_flag(given.key);
    return flag != nullptr ? flag : std::end(flags);
  });
  Value traffic{Value::Kind::list};
  for (auto given = assignments.begin(); given != assignments.end(); ++given) {
    if (std::ranges::count(given, assignments.end(), given->key, &Assignment::key) > 1) continue;
    const ScenarioFlag* flag = find_flag(given->key);
    if (flag == nullptr || flag->kind.empty()) {
      apply(document, *given);
      continue;
    }
    traffic.where = given->where;
    traffic.items.push_back(item_of(*given, flag->kind, flag->path));
    document.set("traffic", traffic);
  }
  return document;
}

}  // namespace softdpa::pcc_tool
