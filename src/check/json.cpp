#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/status.h"
#include "check/picture.h"
#include "check/report.h"

namespace softdpa::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_version = 1;

constexpr std::array<std::string_view, 5> part_names{"host-calls", "device-code", "queues",
                                                     "queue-pairs", "regions"};

Json details_to_json(const std::vector<Detail>& details) {
  Json list = Json::array();
  for (const Detail& detail : details) {
    Json& entry = list.emplace_back();
    entry["label"] = detail.label;
    if (!detail.text.empty()) entry["text"] = detail.text;
    if (!detail.frame.function.empty()) entry["function"] = detail.frame.function;
    if (!detail.frame.file.empty()) entry["file"] = detail.frame.file;
    if (detail.frame.line != 0) entry["line"] = detail.frame.line;
  }
  return list;
}

std::vector<Detail> details_from_json(const Json& list) {
  std::vector<Detail> details;
  for (const Json& entry : list) {
    details.push_back(
        {entry.value("label", ""),
         entry.value("text", ""),
         {entry.value("function", ""), entry.value("file", ""), entry.value("line", 0U)}});
  }
  return details;
}

Json header(const char* type, pid_t process) {
  Json json;
  json["version"] = report_version;
  json["type"] = type;
  json["pid"] = process;
  return json;
}

void add_finding(Json& json, Level level, const Finding& finding) {
  json["level"] = name_of(level);
  json["rule"] = name_of(finding.rule);
  json["message"] = finding.message;
  json["details"] = details_to_json(finding.details);
  if (!finding.advice.empty()) json["advice"] = finding.advice;
}

Json record(const char* type, const Report& report) {
  Json json = header(type, getpid());
  add_finding(json, report.level, report.finding);
  return json;
}

/// Nothing for a name that only a later softdpa has.
template <class Enum>
std::optional<Enum> named(std::span<const std::string_view> names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  return found == names.end() ? std::nullopt : std::optional(Enum(found - names.begin()));
}

Picture read_picture(const Json& json) {
  Picture picture{json.at("pid"), json.at("program"), json.value("run", ""), json.at("strict")};
  for (const Json& entry : json.at("findings")) {
    const std::optional<Rule> rule = named<Rule>(rule_names(), entry.at("rule"));
    if (!rule) continue;
    const Json other = entry.value("other", Json::object());
    picture.suspicions.push_back(
        {{*rule, entry.at("message"), details_from_json(entry.at("details")),
          entry.value("advice", "")},
         {other.value("label", ""), other.value("pid", 0), other.value("key", "")}});
  }
  for (const Json& entry : json.at("objects")) {
    const std::optional<Part> part = named<Part>(part_names, entry.at("part"));
    if (!part) continue;
    picture.sights.push_back({*part, entry.at("text"), details_from_json(entry.at("details")),
                              entry.value("key", ""), entry.value("peers", std::vector<pid_t>())});
  }
  return picture;
}

/// In ASCII, whatever bytes the program gave us.
std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json_line(const Report& report) {
  return one_line(record("finding", report));
}

std::string repeats_to_json_line(const Report& report, u64 count) {
  Json json = record("repeats", report);
  json["count"] = count;
  return one_line(json);
}

std::string to_json_line(const Picture& picture) {
  Json json = header("picture", picture.process);
  json["program"] = picture.program;
  if (!picture.run.empty()) json["run"] = picture.run;
  json["strict"] = picture.strict;
  json["findings"] = Json::array();
  for (const auto& [finding, other] : picture.suspicions) {
    Json& entry = json["findings"].emplace_back();
    add_finding(entry, level_of(finding.rule, picture.strict), finding);
    if (!other.key.empty())
      entry["other"] = {{"label", other.label}, {"pid", other.process}, {"key", other.key}};
  }
  json["objects"] = Json::array();
  for (const Sight& sight : picture.sights) {
    Json& entry = json["objects"].emplace_back();
    entry["part"] = part_names[static_cast<size_t>(sight.part)];
    entry["text"] = sight.text;
    entry["details"] = details_to_json(sight.details);
    if (!sight.key.empty()) entry["key"] = sight.key;
    if (!sight.peers.empty()) entry["peers"] = sight.peers;
  }
  return one_line(json);
}

Picture picture_from_json(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    if (json.at("version") == report_version) return read_picture(json);
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): refused below
  }
  fail(Status::unsupported_version, "the answer is not one that this softdpa can read");
}

}  // namespace softdpa::check
