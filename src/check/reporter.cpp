#include "check/reporter.h"

#include <fcntl.h>

#include <cctype>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::check {
namespace {

/// Drops each word that starts with a digit: sizes, addresses and thread numbers, but not mlx5_0.
std::string without_numbers(std::string_view text) {
  std::string result;
  bool in_word = false;
  bool in_number = false;
  for (const unsigned char c : text) {
    const bool word_character = std::isalnum(c) != 0 || c == '_';
    in_number = word_character && (in_word ? in_number : std::isdigit(c) != 0);
    in_word = word_character;
    if (!in_number) result += static_cast<char>(c);
  }
  return result;
}

std::string identity_of(const Finding& finding) {
  std::string key = fmt::format("{} {}", name_of(finding.rule), without_numbers(finding.message));
  for (const auto& [label, text, frame, call] : finding.details) {
    key +=
        fmt::format("\n{} {} {} {}", frame.function, frame.file, frame.line, call.return_address);
  }
  return key;
}

}  // namespace

Reporter::Reporter(const Settings& settings, Locator locate, Tally* tally, int stream)
    : strict_(settings.strict), locate_(std::move(locate)), tally_(tally), stream_(stream) {
  std::error_code no_directory;
  if (!settings.report.empty())
    report_file_ = std::filesystem::absolute(settings.report, no_directory);
}

void Reporter::raise(const Finding& finding) {
  std::string identity = identity_of(finding);
  const std::lock_guard lock(mutex_);
  if (const auto earlier = seen_.find(identity); earlier != seen_.end() && !finding.fatal) {
    ++earlier->second.repeats;
    return;
  }
  const Report report = prepare(finding);
  seen_.emplace(std::move(identity), Seen{report});
  if (tally_ != nullptr) tally_->add(report.level);
  if (!report_file_.empty()) record(to_json_line(report));
  print(to_text(report, wants_colour(stream_)));
}

void Reporter::report_repeats() {
  const std::lock_guard lock(mutex_);
  for (auto& [identity, seen] : seen_) {
    const u64 count = std::exchange(seen.repeats, 0);
    if (count == 0) continue;
    if (!report_file_.empty()) record(repeats_to_json_line(seen.report, count));
    print(repeats_to_text(seen.report, count, wants_colour(stream_)));
  }
}

void Reporter::after_fork(bool in_child) {
  if (in_child) seen_.clear();
  mutex_.unlock();
}

Report Reporter::prepare(const Finding& finding) const {
  Report report{level_of(finding.rule), finding};
  if (strict_ && report.level == Level::warning) report.level = Level::error;
  for (Detail& detail : report.finding.details) {
    if (detail.host_call.function == nullptr) continue;
    const SourceFrame caller = locate_(detail.host_call.return_address);
    detail.frame = {detail.host_call.function, caller.file, caller.line};
    if (caller.file.empty()) detail.frame.function += " called from " + caller.function;
  }
  return report;
}

void Reporter::print(std::string_view text) const {
  try {
    write_all(stream_, "a finding", text);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to say so
  }
}

/// Opened anew each time, as the program may close our descriptors. One write in append mode keeps
/// the lines of several processes apart.
void Reporter::record(std::string_view line) {
  const std::string name = printable(report_file_.string());
  try {
    const std::string what = "cannot write " + name;
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    write_all(Fd::checked(open(report_file_.c_str(), flags, 0666), what).get(), name, line);
  } catch (const Error& error) {
    print(fmt::format("softdpa: {}\n", error.what()));
  }
}

}  // namespace softdpa::check
