#include "fabric/recorder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fabric/statistics.h"

namespace softdpa::fabric {
namespace {

constexpr size_t max_samples = 2048;
constexpr size_t max_points = 400;
constexpr size_t max_followed_flows = 16;
constexpr size_t max_followed_queues = 6;

template <class T>
void keep_every_other(std::vector<T>& values) {
  for (size_t i = 1; 2 * i < values.size(); ++i) values[i] = std::move(values[2 * i]);
  values.resize((values.size() + 1) / 2);
}

/// Stores and forwards the packets along the path, and brings the last acknowledgement back.
Picoseconds ideal_completion(const Flow& flow, u32 log_mtu) {
  const u64 full_packets = (flow.plan.bytes - 1) >> log_mtu;
  const u32 last_bytes = wire_bytes(flow.plan.bytes - (full_packets << log_mtu));
  Picoseconds first_done = 0;
  Picoseconds slowest = 0;
  Picoseconds last_done = 0;
  for (Port* const* hop = flow.forward_path(); *hop != nullptr; ++hop) {
    const Port& port = **hop;
    const Picoseconds length = port.time_for(wire_bytes(1 << log_mtu));
    first_done += length;
    slowest = std::max(slowest, length);
    if (full_packets != 0)
      last_done = std::max(last_done, first_done + (full_packets - 1) * slowest);
    last_done += port.time_for(last_bytes) + port.delay;
    first_done += port.delay;
  }
  for (Port* const* hop = flow.reverse_path(); *hop != nullptr; ++hop) {
    last_done += (*hop)->time_for(acknowledgement_bytes) + (*hop)->delay;
  }
  return last_done;
}

}  // namespace

Recorder::Recorder(const Scenario& scenario, Network& network, const Hosts& hosts)
    : scenario_(scenario),
      network_(network),
      hosts_(hosts),
      warmup_(scenario.warmup / nanosecond),
      interval_(scenario.duration == 0 ? 100 : (scenario.duration / nanosecond + 1999) / 2000),
      followed_(scenario.flows.size()),
      queues_(scenario.topology.links.size()) {
  std::iota(followed_.begin(), followed_.end(), 0);
  std::ranges::stable_sort(followed_, std::greater(),
                           [&](u32 id) { return scenario.flows[id].bytes; });
  if (followed_.size() > max_followed_flows) followed_.resize(max_followed_flows / 2);
  std::ranges::sort(followed_);
}

Tick Recorder::next_look() const {
  const Tick next = samples_.size() * interval_;
  return warm_ ? next : std::min(next, warmup_);
}

void Recorder::end_warmup() {
  warm_ = true;
  for (u32 id = 0; id < scenario_.flows.size(); ++id) {
    early_deliveries_.push_back(hosts_.flow(id) != nullptr ? hosts_.flow(id)->delivered : 0);
  }
  for (Port& port : network_.ports()) {
    early_bytes_.push_back(port.sent_bytes);
    port.peak_bytes = port.queued_bytes;
  }
}

void Recorder::look(Tick now) {
  if (!warm_ && now == warmup_) end_warmup();
  if (now != samples_.size() * interval_) return;
  for (const Port& port : network_.ports()) {
    if (port.queued_bytes == 0) continue;
    std::vector<u32>& queue = queues_[network_.link_of(port)];
    queue.resize(samples_.size());
    queue.push_back(port.queued_bytes);
  }
  Sample& sample = samples_.emplace_back(Sample{network_.counts(), hosts_.counts()});
  for (const u32 id : followed_) {
    const Flow* flow = hosts_.flow(id);
    const bool runs = flow != nullptr && flow->state != Flow::State::ended;
    sample.flows.push_back(
        {flow ? flow->delivered : 0, runs ? flow->rate : 0, runs ? flow->rtt : 0});
  }
  if (samples_.size() < max_samples) return;
  keep_every_other(samples_);
  for (std::vector<u32>& queue : queues_) keep_every_other(queue);
  interval_ *= 2;
}

FlowResult Recorder::flow_result(u32 id, Picoseconds end) const {
  const FlowPlan& plan = scenario_.flows[id];
  FlowResult result{.source = plan.source, .destination = plan.destination, .start = plan.start};
  if (plan.bytes != FlowPlan::endless) result.size = plan.bytes;
  const Flow* flow = hosts_.flow(id);
  if (flow == nullptr || plan.start >= end) return result;

  constexpr const char* states[] = {"running", "completed", "stopped", "failed"};
  result.state = states[static_cast<int>(flow->ending)];
  result.delivered = flow->delivered;
  result.retransmissions = flow->retransmissions;
  const Picoseconds from = std::max(plan.start, scenario_.warmup);
  const Picoseconds to = flow->state == Flow::State::ended ? flow->ended_at : end;
  result.measured = to > from;
  if (result.measured) {
    result.goodput_gbps = gbps_of(flow->delivered - early_deliveries_[id], to - from);
  }
  if (flow->ending == Flow::Ending::completed) {
    result.completion = flow->ended_at - plan.start;
    result.ideal = ideal_completion(*flow, scenario_.nic.log_mtu);
  }
  return result;
}

void Recorder::add_links(Results& results) const {
  const size_t first = (warmup_ + interval_ - 1) / interval_;
  const size_t count = std::min(samples_.size(), results.duration / nanosecond / interval_ + 1);
  for (const Port& port : network_.ports()) {
    if (port.peak_bytes == 0 && port.marks == 0 && port.drops == 0 && port.pauses == 0) continue;
    const u32 link = network_.link_of(port);
    std::vector<u32> queue = queues_[link];
    queue.resize(count);
    queue.erase(queue.begin(), queue.begin() + std::min(first, count));
    std::ranges::sort(queue);
    const double throughput =
        gbps_of(port.sent_bytes - early_bytes_[link], results.duration - scenario_.warmup);
    results.links.push_back({port.node, scenario_.topology.links[link].to, percentile(queue, 50),
                             percentile(queue, 90), percentile(queue, 99), port.peak_bytes,
                             throughput, port.marks, port.drops, port.pauses, link});
    results.queue_max = std::max(results.queue_max, port.peak_bytes);
  }
  std::ranges::stable_sort(results.links, std::greater(), [](const LinkResult& link) {
    return std::pair(link.queue_p99, link.queue_max);
  });
  if (!results.links.empty()) results.queue_p99 = results.links[0].queue_p99;
}

/// Each point stands for the samples since the one before.
void Recorder::add_series(Results& results) const {
  const size_t stride = (samples_.size() + max_points - 2) / max_points;
  if (stride == 0) return;
  const Picoseconds step = stride * interval_ * nanosecond;
  for (size_t i = stride; i < samples_.size(); i += stride)
    results.times.push_back(i / stride * step);
  const auto add = [&](const char* quantity, const std::string& subject, auto&& value_at) {
    Series& series = results.series.emplace_back(Series{quantity, subject});
    for (size_t i = stride; i < samples_.size(); i += stride) series.values.push_back(value_at(i));
  };
  const auto gain = [&](size_t i, auto part, auto count) {
    return samples_[i].*part.*count - samples_[i - stride].*part.*count;
  };
  const auto add_count = [&](const char* quantity, auto part, auto count) {
    add(quantity, "", [&](size_t i) { return static_cast<double>(samples_[i].*part.*count); });
  };
  add("goodput_gbps", "",
      [&](size_t i) { return gbps_of(gain(i, &Sample::hosts, &HostCounts::delivered), step); });
  add("rtt_us", "", [&](size_t i) {
    const u64 samples = gain(i, &Sample::hosts, &HostCounts::rtt_samples);
    return samples == 0 ? NAN : gain(i, &Sample::hosts, &HostCounts::rtt_sum) / 1e3 / samples;
  });
  add_count("marks", &Sample::network, &NetworkCounts::marks);
  add_count("drops", &Sample::network, &NetworkCounts::drops);
  add_count("pause_frames", &Sample::network, &NetworkCounts::pauses);

  const Topology& topology = scenario_.topology;
  const auto between = [&](u32 from, u32 to) {
    return fmt::format("{} > {}", topology.nodes[from].name, topology.nodes[to].name);
  };
  for (size_t n = 0; n < followed_.size(); ++n) {
    const Flow* flow = hosts_.flow(followed_[n]);
    if (flow == nullptr) continue;
    const std::string name =
        fmt::format("flow {} ({})", flow->id, between(flow->plan.source, flow->plan.destination));
    const double unit =
        topology.links[network_.link_of(*flow->paths[0])].rate / 1e9 / pcc::max_rate;
    const auto at = [&](size_t i) -> const FlowSample& { return samples_[i].flows[n]; };
    add("rate_gbps", name, [&](size_t i) { return at(i).rate == 0 ? NAN : at(i).rate * unit; });
    add("goodput_gbps", name, [&](size_t i) {
      const u64 bytes = at(i).delivered - at(i - stride).delivered;
      return bytes == 0 && at(i).rate == 0 ? NAN : gbps_of(bytes, step);
    });
    add("rtt_us", name, [&](size_t i) { return at(i).rtt == 0 ? NAN : at(i).rtt / 1e3; });
  }
  for (size_t n = 0; n < std::min(results.links.size(), max_followed_queues); ++n) {
    const LinkResult& link = results.links[n];
    std::vector<u32> queue = queues_[link.id];
    if (queue.empty()) continue;
    queue.resize(samples_.size());
    add("queue_bytes", between(link.from, link.to), [&](size_t i) {
      return *std::max_element(queue.begin() + i + 1 - stride, queue.begin() + i + 1);
    });
  }
}

Results Recorder::results(Picoseconds end) const {
  if (!warm_ || end <= scenario_.warmup) {
    fail(Status::invalid_value, "warmup: all flows had ended before it did, at {} us",
         in_microseconds(end));
  }
  Results results{.seed = scenario_.seed, .duration = end};
  for (u32 id = 0; id < scenario_.flows.size(); ++id) results.flows.push_back(flow_result(id, end));
  const HostCounts& hosts = hosts_.counts();
  const u64 early = std::reduce(early_deliveries_.begin(), early_deliveries_.end());
  results.total_goodput_gbps = gbps_of(hosts.delivered - early, end - scenario_.warmup);
  if (hosts.rtt_samples != 0) results.mean_rtt_us = hosts.rtt_sum / 1e3 / hosts.rtt_samples;
  results.cnps = hosts.cnps;
  results.naks = hosts.naks;
  results.timeouts = hosts.timeouts;
  results.retransmissions = hosts.retransmissions;
  results.marks = network_.counts().marks;
  results.drops = network_.counts().drops;
  results.pause_frames = network_.counts().pauses;
  results.packet_hops = network_.counts().hops;
  add_flow_statistics(results);
  add_links(results);
  add_series(results);
  return results;
}

}  // namespace softdpa::fabric
