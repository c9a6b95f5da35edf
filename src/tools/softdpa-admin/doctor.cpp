#include "base/status.h"
#include "base/text.h"
#include "checks.h"
#include "commands.h"
#include "json.h"

namespace softdpa::admin {
namespace {

Diagnosis diagnose(const Check& check) {
  try {
    return check.run();
  } catch (const std::exception& error) {
    return {Diagnosis::Verdict::problem, error.what()};
  }
}

const char* name_of(Diagnosis::Verdict verdict) {
  constexpr const char* names[] = {"ok", "warning", "problem"};
  return names[static_cast<size_t>(verdict)];
}

void print_diagnosis(const Check& check, const Diagnosis& found) {
  std::string margin = fmt::format("{:<9}{:<11}", name_of(found.verdict), check.name);
  const std::string text =
      found.detail + (found.remedy.empty() ? "" : "\nto mend: " + found.remedy);
  for (const std::string_view line : split(text, "\n")) {
    fmt::print("{}{}\n", margin, printable(line));
    margin.assign(margin.size(), ' ');
  }
  std::fflush(stdout);
}

}  // namespace

void doctor(const Request& request) {
  Json list = Json::array();
  int problems = 0;
  for (const std::vector<Check>& checks : {installation_checks(), card_checks()}) {
    for (const Check& check : checks) {
      const Diagnosis found = diagnose(check);
      problems += found.verdict == Diagnosis::Verdict::problem;
      if (!request.json) print_diagnosis(check, found);
      list.push_back({{"name", check.name},
                      {"verdict", name_of(found.verdict)},
                      {"detail", found.detail},
                      {"remedy", found.remedy}});
    }
  }
  if (request.json) print_json({{"checks", list}});
  if (problems != 0) fail(Status::bad_config, "{} of the checks found a problem", problems);
}

}  // namespace softdpa::admin
