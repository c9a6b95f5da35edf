#include <unistd.h>

#include <nlohmann/json.hpp>

#include "check/report.h"

namespace softdpa::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_version = 1;

Json record(const char* type, const Report& report) {
  Json json;
  json["version"] = report_version;
  json["type"] = type;
  json["pid"] = getpid();
  json["level"] = name_of(report.level);
  json["rule"] = name_of(report.finding.rule);
  json["message"] = report.finding.message;
  Json& details = json["details"] = Json::array();
  for (const Detail& detail : report.finding.details) {
    Json& entry = details.emplace_back();
    entry["label"] = detail.label;
    if (!detail.text.empty()) entry["text"] = detail.text;
    if (!detail.frame.function.empty()) entry["function"] = detail.frame.function;
    if (!detail.frame.file.empty()) entry["file"] = detail.frame.file;
    if (detail.frame.line != 0) entry["line"] = detail.frame.line;
  }
  if (!report.finding.advice.empty()) json["advice"] = report.finding.advice;
  return json;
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

}  // namespace softdpa::check
