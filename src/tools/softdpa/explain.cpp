#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "base/status.h"
#include "check/inquiry.h"
#include "check/report.h"
#include "child.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

namespace fs = std::filesystem;
using Pictures = std::vector<check::Picture>;

constexpr std::chrono::seconds patience_with_answer{20};

/// Wherever its settings put that, it has a lock file open there.
std::optional<fs::path> home_of(pid_t process) {
  const std::string lock_file = std::string(check::inquiry_resource) + ".lock";
  std::error_code error;
  for (fs::directory_iterator entry(fmt::format("/proc/{}/fd", process), error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code closed;
    const fs::path file = fs::read_symlink(entry->path(), closed);
    if (file.filename() == lock_file) return file.parent_path();
  }
  return std::nullopt;
}

/// Asks the process, those below it, and all that any of them depends on. False if one of them did
/// not answer.
bool gather_pictures(pid_t root, Pictures& pictures) {
  std::deque<pid_t> involved{root};
  for (const pid_t process : descendants_of(root)) involved.push_back(process);
  bool all_answered = true;
  for (std::set<pid_t> seen; !involved.empty(); involved.pop_front()) {
    const pid_t process = involved.front();
    const std::optional<fs::path> folder =
        seen.insert(process).second ? home_of(process) : std::nullopt;
    if (!folder) continue;
    try {
      card::Home home(Settings{.home = folder->string()});
      pictures.push_back(
          check::ask(home, process, check::Question::picture_and_findings, patience_with_answer));
      for (const pid_t peer : pictures.back().peers()) involved.push_back(peer);
    } catch (const Error& error) {
      if (error.status() == Status::not_found) continue;  // Or a forked child that never used us.
      fmt::print(stderr, "softdpa: {}\n", error.what());
      all_answered = false;
    }
  }
  return all_answered;
}

void name_other_parties(Pictures& pictures) {
  for (check::Picture& picture : pictures) {
    for (Suspicion& suspicion : picture.suspicions) {
      const auto other =
          std::ranges::find(pictures, suspicion.other.process, &check::Picture::process);
      suspicion = {check::with_other_party(suspicion, other == pictures.end() ? nullptr : &*other)};
    }
  }
}

void print_pictures(const Pictures& pictures, bool all) {
  const bool colour = check::wants_colour(STDOUT_FILENO);
  for (const check::Picture& picture : pictures) {
    for (const Suspicion& suspicion : picture.suspicions) {
      check::Report report{level_of(suspicion.finding.rule, picture.strict), suspicion.finding};
      if (pictures.size() > 1)
        report.finding.add("process", fmt::format("{} ({})", picture.process, picture.program));
      fmt::print("{}", check::to_text(report, colour));
    }
  }
  for (const check::Picture& picture : pictures)
    fmt::print("{}",
               all ? check::to_text(picture, colour, SIZE_MAX) : check::to_text(picture, colour));
}

}  // namespace

int explain_command(const Options& options) {
  if (kill(options.process, 0) != 0) fail_errno(fmt::format("process {}", options.process));
  Pictures pictures;
  const bool all_answered = gather_pictures(options.process, pictures);
  if (pictures.empty() && all_answered) {
    fail(Status::not_found,
         "neither process {} nor any below it has a DPA context, a queue or a progress engine of "
         "softdpa's, as this user",
         options.process);
  }
  name_other_parties(pictures);
  if (options.json) {
    for (const check::Picture& picture : pictures) fmt::print("{}", check::to_json_line(picture));
  } else {
    print_pictures(pictures, options.all);
  }
  return all_answered ? 0 : failure_status;
}

}  // namespace softdpa::tool
