#include <nlohmann/json.hpp>

#include "profile.h"

namespace softdpa::profile {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 1;

constexpr Each<Event, const char*> event_keys{
    {{nullptr, nullptr, "l2", "l3", "dpa_memory_read", "dpa_memory_written", "arm_cache",
      "arm_memory_read", "arm_memory_written", "host_cache", "host_memory_read",
      "host_memory_written"}}};

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Adds the figures to `json`.
Json with(const Figures& figures, Json json = Json::object()) {
  json["instructions"] = figures.instructions;
  json["library_calls"] = figures.library_calls;
  json["bytes_read"] = figures.bytes_read;
  json["bytes_written"] = figures.bytes_written;
  json["window_bytes_read"] = figures.window_bytes_read;
  json["window_bytes_written"] = figures.window_bytes_written;
  json["stack_bytes"] = figures.stack_bytes;

  Json causes = Json::object();
  for (size_t cause = 0; cause < figures.ticks.size(); ++cause) {
    const auto each = static_cast<Cause>(cause);
    if (figures.ticks[each] > 0) causes[std::string(words_for(each).key)] = figures.cycles(each);
  }
  Json misses = Json::object();
  for (size_t event = 0; event < figures.events.size(); ++event) {
    if (event_keys[event] != nullptr && figures.events[event] != 0)
      misses[event_keys[event]] = figures.events[event];
  }
  json["estimate"] = {{"cycles", figures.cycles()},
                      {"dominant", words_for(figures.main_cause()).key},
                      {"causes", causes},
                      {"l1_misses", misses}};
  return json;
}

Json json_of(const Entry& entry) {
  Json json = with(entry.root.total, {{"app", entry.app},
                                      {"name", entry.name},
                                      {"threads", entry.threads},
                                      {"activations", entry.activations},
                                      {"waiting_instructions", entry.waiting_instructions}});
  json["estimate"]["longest_cycles"] = entry.longest_ticks / ticks_per_cycle;
  return json;
}

}  // namespace

std::string as_json(const Profile& profile) {
  Json entries = Json::array();
  for (const Entry& entry : profile.entries) entries.push_back(json_of(entry));
  Json functions = Json::array();
  for (const FunctionRow& row : profile.functions) {
    functions.push_back(with(row.self, {{"name", row.function.name},
                                        {"file", row.function.file},
                                        {"calls", row.calls},
                                        {"with_callees", with(row.total)}}));
  }
  Json lines = Json::array();
  for (const LineRow& row : profile.lines) {
    lines.push_back(with(row.self, {{"function", row.place.function.name},
                                    {"file", row.place.function.file},
                                    {"line", row.place.line}}));
  }
  return dumped({{"version", json_version},
                 {"estimates_for", "BlueField-3"},
                 {"total", with(profile.total)},
                 {"entries", entries},
                 {"functions", functions},
                 {"lines", lines}}) +
         '\n';
}

std::string well_formed(const std::string& text) {
  return Json::parse(dumped(text)).get<std::string>();
}

}  // namespace softdpa::profile
