#include "check/sarif.h"

#include <fcntl.h>
#include <unistd.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"

namespace softdpa::check {
namespace {

using Sarif = nlohmann::ordered_json;

/// In a message, braces would be placeholders and brackets would be links (sections 3.11.5 and 6).
Sarif sarif_message(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (c == '{' || c == '}') plain += c;
    if (c == '[' || c == ']' || c == '\\') plain += '\\';
    plain += c;
  }
  return Sarif::object({{"text", plain}});
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_safe = (c < 0x80 && std::isalnum(c) != 0) ||
                         std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_safe ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Sarif sarif_location(const Detail& detail) {
  Sarif location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(detail.frame.file);
  if (detail.frame.line != 0)
    location["physicalLocation"]["region"]["startLine"] = detail.frame.line;
  location["message"] = sarif_message(printable(detail.label + " " + detail.frame.function));
  return location;
}

Sarif sarif_result(const Report& report) {
  const Finding& finding = report.finding;
  Sarif result;
  result["ruleId"] = name_of(finding.rule);
  result["level"] = name_of(report.level);
  result["message"] = sarif_message(printable(finding.message) + "\n" + body_of(finding, false));
  for (const Detail& detail : finding.details) {
    if (detail.frame.file.empty()) continue;
    Sarif& list = result[result.contains("locations") ? "relatedLocations" : "locations"];
    list.push_back(sarif_location(detail));
    list.back()["id"] = &detail - finding.details.data();
  }
  result["occurrenceCount"] = 1;
  result["properties"]["pid"] = getpid();
  return result;
}

Sarif empty_log() {
  Sarif run;
  Sarif& driver = run["tool"]["driver"];
  driver["name"] = "softdpa";
  driver["version"] = version();
  for (const std::string_view name : rule_names())
    driver["rules"].push_back(Sarif::object({{"id", name}}));
  run["results"] = Sarif::array();
  Sarif log;
  log["$schema"] = "https://json.schemastore.org/sarif-2.1.0.json";
  log["version"] = "2.1.0";
  log["runs"].push_back(run);
  return log;
}

/// `change` is given the results.
template <class Change>
void rewrite_log(const std::filesystem::path& path, const Change& change) {
  const std::string name = printable(path.string());
  const std::string what = "cannot write " + name;
  const Fd file = Fd::checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), what);
  // A record lock, since a forked child would keep one that belongs to the descriptor.
  if (lseek(file.get(), 0, SEEK_SET) != 0 || TEMP_FAILURE_RETRY(lockf(file.get(), F_LOCK, 0)) != 0)
    fail_errno(what);
  const std::string before = read_all(file.get(), name);
  std::string after;
  try {
    Sarif log = before.empty() ? empty_log() : Sarif::parse(before);
    Sarif& run = log.at("runs").at(0);
    if (run.at("tool").at("driver").at("name") == "softdpa") {
      change(run.at("results"));
      after = log.dump(1, ' ', true, Sarif::error_handler_t::replace) + "\n";
    }
  } catch (const Sarif::exception&) {  // NOLINT(bugprone-empty-catch): `after` stays empty
  }
  if (after.empty()) fail(Status::bad_config, "{}: it is not a SARIF log of softdpa's", what);
  if (after == before) return;
  if (lseek(file.get(), 0, SEEK_SET) != 0) fail_errno(what);
  write_all(file.get(), name, after);
  if (after.size() < before.size() && ftruncate(file.get(), after.size()) != 0) fail_errno(what);
}

}  // namespace

void SarifLog::create() const {
  rewrite_log(path_, [](Sarif& /*results*/) {});
}

size_t SarifLog::add(const Report& report) const {
  size_t index = 0;
  rewrite_log(path_, [&](Sarif& results) {
    index = results.size();
    results.push_back(sarif_result(report));
  });
  return index;
}

void SarifLog::add_repeats(size_t index, u64 count) const {
  rewrite_log(path_, [&](Sarif& results) {
    if (index >= results.size()) return;  // Another run has emptied it.
    Sarif& total = results[index].at("occurrenceCount");
    total = total.get<u64>() + count;
  });
}

}  // namespace softdpa::check
