#include "trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/finding.h"
#include "base/text.h"
#include "check/deadline.h"

namespace softdpa::tool {
namespace {

namespace fs = std::filesystem;

constexpr size_t kept_lines = 24;

/// Sockets and locks belong to running processes. A lock's file is empty, and does no harm.
void copy_home(const fs::path& from, const fs::path& to) {
  fs::create_directory(to);
  fs::permissions(to, fs::perms::owner_all);
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from, gone)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_directory(gone)) fs::create_directory(copy, entry.path(), gone);
    if (entry.is_regular_file(gone)) fs::copy_file(entry.path(), copy, gone);
  }
}

/// "RULE at FILE:LINE", with the first place that the finding names.
std::string headline_of(const nlohmann::ordered_json& finding) {
  std::string rule = finding.value("rule", "");
  for (const auto& detail : finding.value("details", nlohmann::ordered_json::array())) {
    if (detail.contains("file")) {
      return fmt::format("{} at {}:{}", rule,
                         fs::path(detail.value("file", "")).filename().string(),
                         detail.value("line", 0));
    }
  }
  return rule;
}

void read_report(const std::string& text, Verdict& verdict) {
  for (const std::string_view line : split(text, "\n")) {
    auto record = nlohmann::ordered_json::parse(line, nullptr, false);
    if (!record.is_object()) continue;  // Its writer was killed.
    verdict.may_not_repeat |= record.value("rule", "") == name_of(Rule::unrepeatable);
    if (verdict.failure.empty() && record.value("level", "note") != name_of(Level::note))
      verdict.failure = headline_of(record);
    record["seed"] = verdict.seed;
    verdict.report += record.dump(-1, ' ', true) + "\n";
  }
}

std::string describe_status(int status) {
  if (status == check::timeout_status) return "timeout";
  return status > 128 && status < 128 + NSIG ? fmt::format("signal {}", status - 128)
                                             : fmt::format("exit status {}", status);
}

/// From the first error or warning on, if there is one, since all that follows may be its effect.
std::string excerpt_of(const Outcome& outcome) {
  const std::string both = outcome.out + "\n" + outcome.err;
  const std::vector<std::string_view> lines = split(both, "\n");
  auto first = std::ranges::find_if(lines, [](std::string_view line) {
    return line.starts_with("softdpa: error: ") || line.starts_with("softdpa: warning: ");
  });
  if (first == lines.end())
    first -= static_cast<std::ptrdiff_t>(std::min(lines.size(), kept_lines));
  std::string excerpt;
  for (size_t count = 0; first != lines.end() && count < kept_lines; ++count)
    excerpt += fmt::format("    {}\n", printable(*first++));
  return excerpt;
}

}  // namespace

Trial::Trial(u64 seed, const std::vector<std::string>& command, const fs::path& home)
    : seed_(seed), process_(prepare(command, home)) {}

Command Trial::prepare(const std::vector<std::string>& command, const fs::path& home) const {
  Command run{{installed_prefix() / "bin/softdpa", "run", "--seed", std::to_string(seed_),
               "--report", folder_ / "report", "--end-orphans", "--"}};
  run.arguments.insert(run.arguments.end(), command.begin(), command.end());
  if (!home.empty()) {
    copy_home(home, folder_ / "home");
    run.environment["SOFTDPA_HOME"] = folder_ / "home";
  }
  return run;
}

Verdict Trial::finish() {
  const Outcome outcome = process_.wait();
  Verdict verdict{seed_, outcome.status};
  if (fs::exists(folder_ / "report")) read_report(read_file(folder_ / "report"), verdict);
  if (verdict.failure.empty() && outcome.status != 0)
    verdict.failure = describe_status(outcome.status);
  if (!verdict.failure.empty()) verdict.output = excerpt_of(outcome);
  return verdict;
}

}  // namespace softdpa::tool
