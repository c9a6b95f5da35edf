#include "fabric/scenario.h"

#include <algorithm>
#include <bit>

namespace softdpa::fabric {
namespace {

constexpr Picoseconds default_duration = 10 * millisecond;

std::optional<u32> optional_bytes(const Value& section, std::string_view key) {
  const Value* value = section.find(key);
  return value != nullptr ? std::optional<u32>(value->bytes(0, GiB)) : std::nullopt;
}

SwitchOptions read_switches(const Value& section) {
  section.allow({"buffer", "alpha", "pfc", "pfc_threshold", "headroom", "ecn", "ecn_min", "ecn_max",
                 "ecn_probability"});
  SwitchOptions options;
  options.buffer = section.get("buffer", "32MB").bytes(16 * KiB, GiB);
  options.pfc = section.get("pfc", "on").flag();
  options.alpha = section.get("alpha", options.pfc ? "0.125" : "1").number(1e6);
  if (options.alpha == 0) section.need("alpha").refuse("it must be above 0");
  options.pfc_threshold = section.get("pfc_threshold", "1GB").bytes(0, GiB);
  options.headroom = optional_bytes(section, "headroom");
  options.ecn = section.get("ecn", "on").flag();
  options.ecn_min = optional_bytes(section, "ecn_min");
  options.ecn_max = optional_bytes(section, "ecn_max");
  if (options.ecn_max && options.ecn_min > options.ecn_max) {
    section.need("ecn_max").refuse("it is below ecn_min");
  }
  options.ecn_probability = section.get("ecn_probability", "1%").fraction();
  return options;
}

NicOptions read_nic(const Value& section, bool lossless) {
  section.allow({"mtu", "window", "timeout", "cnp_interval", "event_interval", "event_latency",
                 "clock_start", "probe", "slot", "shared_program"});
  NicOptions options;
  const Value mtu = section.get("mtu", "4096");
  const u64 payload = mtu.bytes(1, GiB);
  if (!std::has_single_bit(payload) || payload < 256 || payload > 4096) {
    mtu.refuse("RoCE's MTUs are 256, 512, 1024, 2048 and 4096; in frames of 1500 bytes it is 1024");
  }
  options.log_mtu = std::countr_zero(payload);
  const u64 window = section.get("window", "4GB").bytes(payload, 4 * GiB);
  options.window = std::min<u64>(window / payload, 1 << 20);
  options.timeout =
      section.get("timeout", lossless ? "67ms" : "4ms").time(microsecond, 60 * second);
  options.cnp_interval = section.get("cnp_interval", "50us").time(0, second);
  options.event_interval = section.get("event_interval", "4us").time(0, second);
  options.event_latency = section.get("event_latency", "2us").time(0, second);
  options.clock_start = section.get("clock_start", "1ms").time();
  if (const Value* probe = section.find("probe")) {
    const bool telemetry = probe->choice({"ccmad", "ifa2"}) == 1;
    options.probe = telemetry ? pcc::ProbeFormat::ifa2 : pcc::ProbeFormat::ccmad;
  }
  if (const Value* slot = section.find("slot")) {
    slot->count(0, pcc::slot_count - 1);
    options.slot = *slot;
  }
  if (const Value* shared = section.find("shared_program")) options.shared_program = shared->flag();
  return options;
}

/// A star has room for the senders of its traffic, and a receiver.
u32 hosts_for(const Value& traffic) {
  u64 senders = 0;
  for (const Value& item : traffic.each()) {
    if (const Value* count = item.find("senders")) {
      senders = std::max(senders, count->count(1, max_flows));
    }
  }
  return senders == 0 ? 8 : std::min<u64>(senders + 1, Topology::max_nodes / 2);
}

}  // namespace

void check_version(const Value& document) {
  if (document.kind != Value::Kind::map || document.find("version") == nullptr) {
    document.refuse("a scenario is a map that begins with `version: {}`", Scenario::version);
  }
  const Value& version = document.need("version");
  if (version.count(1, 1'000'000) > Scenario::version) {
    version.refuse("this softdpa reads scenarios up to version {}", Scenario::version);
  }
}

Scenario read_scenario(const Value& document) {
  check_version(document);
  document.allow(
      {"version", "seed", "duration", "warmup", "topology", "switch", "nic", "traffic", "params"});
  Scenario scenario;
  scenario.seed = document.get("seed", "1").count(0, ~u64{0});
  if (const Value* duration = document.find("duration")) {
    scenario.duration = duration->time(microsecond);
  }
  const Value& traffic = document.need("traffic");
  scenario.topology = read_topology(document.get("topology", ""), hosts_for(traffic));
  scenario.switches = read_switches(document.get("switch", ""));
  const bool corrupts = std::ranges::any_of(
      scenario.topology.links, [](const Topology::Link& link) { return link.loss > 0; });
  scenario.nic = read_nic(document.get("nic", ""), scenario.switches.pfc && !corrupts);
  scenario.flows = read_traffic(traffic, scenario.topology, scenario.seed, scenario.duration);

  Picoseconds last_endless_start = 0;
  bool endless = false;
  for (const FlowPlan& flow : scenario.flows) {
    if (flow.bytes != FlowPlan::endless || flow.stop != end_of_time) continue;
    endless = true;
    last_endless_start = std::max(last_endless_start, flow.start);
  }
  if (scenario.duration == 0 && endless) {
    scenario.duration = std::min(last_endless_start + default_duration, end_of_time);
  }
  const Value warmup = document.get("warmup", "0");
  scenario.warmup = warmup.time();
  if (scenario.duration != 0 && scenario.warmup >= scenario.duration) {
    warmup.refuse("it leaves nothing of the duration, {} us", in_microseconds(scenario.duration));
  }

  const Value parameters = document.get("params", "");
  if (parameters.kind == Value::Kind::list || !parameters.text.empty()) {
    parameters.refuse("expected lines of the form NAME: VALUE");
  }
  for (const Value& parameter : parameters.items) parameter.count(0, UINT32_MAX);
  scenario.parameters = parameters.items;
  return scenario;
}

}  // namespace softdpa::fabric
