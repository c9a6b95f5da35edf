#include "fabric/simulation.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "fabric/recorder.h"

namespace softdpa::fabric {
namespace {

class Simulation {
 public:
  Simulation(const Scenario& scenario, const Algorithm& algorithm, const Audience& audience)
      : scenario_(scenario),
        audience_(audience),
        network_(scenario, calendar_),
        programs_(scenario, algorithm, audience, calendar_, network_),
        hosts_(scenario, calendar_, network_, programs_) {}

  ProgramResult program() const { return programs_.result(); }

  Results run() {
    Recorder recorder(scenario_, network_, hosts_);
    const bool timed = scenario_.duration != 0;
    const Tick limit = (timed ? scenario_.duration : end_of_time) / nanosecond;
    // With PFC, a cycle of full buffers can stop everything before all flows have ended.
    while (calendar_.now() < limit && (timed || (ended_share() < 1 && !calendar_.empty()))) {
      advance(std::min(recorder.next_look(), limit));
      recorder.look(calendar_.now());
      if (audience_.progress) {
        audience_.progress(calendar_.time(),
                           timed ? static_cast<double>(calendar_.now()) / limit : ended_share());
      }
    }
    Results results = recorder.results(timed || ended_share() < 1 ? calendar_.time() : last_end());
    results.program = program();
    return results;
  }

 private:
  double ended_share() const {
    return static_cast<double>(hosts_.counts().ended_flows) / scenario_.flows.size();
  }

  Picoseconds last_end() const {
    Picoseconds last = 0;
    for (u32 id = 0; id < scenario_.flows.size(); ++id) {
      last = std::max(last, hosts_.flow(id)->ended_at);
    }
    return last;
  }

  [[gnu::flatten, gnu::noinline]] void advance(Tick end) {
    calendar_.run_until(end, [this](Item* item) { handle(item); });
  }

  void handle(Item* item) {
    using enum Item::Kind;
    if (item->kind <= probe_response && *item->hop != nullptr) {
      return item->kind <= probe ? network_.forward(item) : network_.launch(item);
    }
    switch (item->kind) {
      case data:
        return hosts_.receive_data(item);
      case probe:
        return hosts_.receive_probe(item);
      case acknowledgement:
        return hosts_.receive_acknowledgement(item);
      case cnp:
        return hosts_.receive_cnp(item);
      case probe_response:
        return hosts_.receive_probe_response(item);
      case pause:
      case resume:
      case port_free:
        return handle_port(item);
      case start:
        return hosts_.start(item);
      case stop:
        return hosts_.stop(item);
      case paced:
        return hosts_.paced(item);
      case timeout:
        return hosts_.timeout(item);
      case event:
        return hosts_.event_due(item);
      case rtt_event:
        return hosts_.rtt_event_due(item);
    }
  }

  void handle_port(Item* item) {
    Port& port = *item->port;
    if (item->kind == Item::Kind::port_free) {
      port.notice_due = false;
    } else {
      port.paused = item->kind == Item::Kind::pause;
    }
    calendar_.recycle(item);
    port.is_host ? hosts_.serve(port) : network_.serve(port);
  }

  const Scenario& scenario_;
  const Audience& audience_;
  Calendar calendar_;
  Network network_;
  Programs programs_;
  Hosts hosts_;
};

}  // namespace

Results simulate(const Scenario& scenario, const Algorithm& algorithm, const Audience& audience) {
  const HostClock wall;
  const Nanoseconds began = wall.now();
  Results results = std::make_unique<Simulation>(scenario, algorithm, audience)->run();
  results.algorithm = algorithm.name;
  results.wall_seconds = std::chrono::duration<double>(wall.now() - began).count();
  return results;
}

void check_parameters(const Scenario& scenario, std::span<const Algorithm> algorithms,
                      const Audience& audience) {
  if (scenario.parameters.empty()) return;
  const Audience silent{audience.settings, audience.findings};
  std::vector<Value> unknown = scenario.parameters;
  std::vector<std::string> names;
  for (const Algorithm& algorithm : algorithms) {
    const ProgramResult program =
        std::make_unique<Simulation>(scenario, algorithm, silent)->program();
    for (size_t i = 0; i < program.parameters.size(); ++i) {
      const std::string& name = program.parameters[i].name;
      std::erase_if(unknown, [&](const Value& key) { return names_parameter(key, name, i); });
      if (std::ranges::count(names, name) == 0) names.push_back(printable(name));
    }
  }
  if (unknown.empty()) return;
  const std::vector<std::string_view> views(names.begin(), names.end());
  std::string hint = suggestion(to_upper(unknown[0].name), views);
  if (hint.empty() && !names.empty()) hint = fmt::format("; there are {}", fmt::join(names, ", "));
  unknown[0].refuse("there is no such parameter{}", hint);
}

}  // namespace softdpa::fabric
