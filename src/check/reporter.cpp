#include "check/reporter.h"

#include <fcntl.h>

#include <cctype>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "trace/recording.h"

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

void trace_finding(const Finding& finding) {
  if (trace::current_ring() == nullptr) return;
  trace::mark("findings", fmt::format("{}: {}", name_of(finding.rule), finding.message),
              {.kind = trace::Kind::finding});
}

}  // namespace

Reporter::Reporter(const Settings& settings, Locator locator, Tally* tally, int stream,
                   Suppressions suppressions)
    : strict_(settings.strict),
      locate_(std::move(locator)),
      tally_(tally),
      stream_(stream),
      suppressions_(std::move(suppressions)) {
  std::error_code no_directory;
  if (!settings.report.empty())
    report_file_ = std::filesystem::absolute(settings.report, no_directory);
  if (settings.sarif.empty()) return;
  const SarifLog& log = sarif_.emplace(std::filesystem::absolute(settings.sarif, no_directory));
  if (tally == nullptr) try_to([&] { log.create(); });
}

void Reporter::raise(const Finding& finding) {
  std::string identity = identity_of(finding);
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = seen_.try_emplace(std::move(identity));
  Seen& seen = entry->second;
  if (!is_new && !finding.fatal) {
    ++seen.repeats;
    if (!seen.hidden) trace_finding(finding);
    return;
  }
  seen.hidden = is_suppressed(finding);
  if (seen.hidden) return add_to_figure("findings suppressed", 1);
  trace_finding(finding);
  seen.report = {level_of(finding.rule, strict_), finding};
  add_frames(seen.report.finding.details);
  if (tally_ != nullptr) tally_->add(seen.report.level);
  if (!report_file_.empty()) record(to_json_line(seen.report));
  if (sarif_) try_to([&, &log = *sarif_] { seen.sarif_index = log.add(seen.report); });
  print(to_text(seen.report, wants_colour(stream_)));
  if (const auto listener = listener_.load()) listener(seen.report);
}

void Reporter::count(std::string_view what, u64 amount) {
  const std::lock_guard lock(mutex_);
  add_to_figure(what, amount);
}

void Reporter::add_to_figure(std::string_view what, u64 amount) {
  if (tally_ != nullptr) return tally_->add_to_figure(what, amount);
  const auto figure = figures_.find(what);
  (figure != figures_.end() ? figure->second : figures_[std::string(what)]) += amount;
}

void Reporter::report_repeats() {
  const std::lock_guard lock(mutex_);
  for (auto& [identity, seen] : seen_) {
    const u64 repeats = std::exchange(seen.repeats, 0);
    if (repeats == 0 || seen.hidden) continue;
    if (!report_file_.empty()) record(repeats_to_json_line(seen.report, repeats));
    if (sarif_ && seen.sarif_index)
      try_to([&, &log = *sarif_, index = *seen.sarif_index] { log.add_repeats(index, repeats); });
    print(repeats_to_text(seen.report, repeats, wants_colour(stream_)));
  }
  print(to_text(std::exchange(figures_, {})));
}

void Reporter::after_fork(bool in_child) {
  if (in_child) {
    seen_.clear();
    figures_.clear();
  }
  mutex_.unlock();
}

bool Reporter::hides(const Finding& finding) {
  const std::lock_guard lock(mutex_);
  return is_suppressed(finding);
}

bool Reporter::is_suppressed(const Finding& finding) {
  std::vector<SourceFrame> places;
  for (const Detail& detail : finding.details) {
    places.push_back(detail.frame);
    if (detail.host_call.function == nullptr) continue;
    places.push_back({detail.host_call.function});
    places.push_back(caller_of(detail.host_call));
  }
  return !finding.fatal && suppressions_.match(finding.rule, places);
}

void Reporter::locate(std::vector<Detail>& details) {
  const std::lock_guard lock(mutex_);
  add_frames(details);
}

const SourceFrame& Reporter::caller_of(const HostCall& call) {
  const auto [known, is_new] = callers_.try_emplace(call.return_address);
  if (is_new) known->second = locate_(call.return_address);
  return known->second;
}

void Reporter::add_frames(std::vector<Detail>& details) {
  for (Detail& detail : details) {
    if (detail.host_call.function == nullptr) continue;
    const SourceFrame& caller = caller_of(detail.host_call);
    detail.frame = {detail.host_call.function, caller.file, caller.line};
    if (caller.file.empty()) detail.frame.function += " called from " + caller.function;
  }
}

void Reporter::show(const Picture& picture) const {
  if (!picture.sights.empty()) print(to_text(picture, wants_colour(stream_)));
}

void Reporter::print(std::string_view text) const {
  try {
    write_all(stream_, "a finding", text);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is nowhere left to say so
  }
}

void Reporter::try_to(const std::function<void()>& write) const {
  try {
    write();
  } catch (const Error& error) {
    print(fmt::format("softdpa: {}\n", error.what()));
  }
}

/// Opened anew each time, as the program may close our descriptors. One write in append mode keeps
/// the lines of several processes apart.
void Reporter::record(std::string_view line) const {
  try_to([&] {
    const std::string name = printable(report_file_.string());
    const std::string what = "cannot write " + name;
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    write_all(Fd::checked(open(report_file_.c_str(), flags, 0666), what).get(), name, line);
  });
}

}  // namespace softdpa::check
