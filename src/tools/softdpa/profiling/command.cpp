#include <fcntl.h>
#include <unistd.h>

#include "../collection.h"
#include "../commands.h"
#include "../environment.h"
#include "base/file.h"
#include "base/spool.h"
#include "base/status.h"
#include "base/text.h"
#include "profile.h"
#include "profile/sheet_format.h"

namespace softdpa::tool {
namespace {

/// Opened at once, so that a bad name is said before anything runs. It keeps what it holds until
/// there is a profile to put in its place.
class ProfileFile {
 public:
  explicit ProfileFile(const std::string& name) : path_(name.empty() ? "" : name_for_rank(name)) {
    if (path_.empty()) return;
    file_ = Fd::checked(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
                        "cannot write " + printable(path_));
  }

  explicit operator bool() const { return !path_.empty(); }
  const std::string& path() const { return path_; }

  void replace_with(std::string_view bytes) const {
    if (std::filesystem::is_regular_file(path_)) return write_file(path_, bytes);
    write_all(file_.get(), printable(path_), bytes);
  }

 private:
  std::string path_;
  Fd file_;
};

/// `files` must differ from each other, and from the other files of the run.
void refuse_shared_files(const std::vector<std::string>& files, const Options& options) {
  const Settings settings = prepare_environment(options);
  std::vector<std::string> taken{settings.pcap_in,
                                 settings.pcap,
                                 settings.suppressions,
                                 settings.report,
                                 settings.sarif,
                                 name_for_rank(settings.trace),
                                 name_for_rank(settings.coverage)};
  if (options.command.front().find('/') != std::string::npos)
    taken.push_back(options.command.front());
  std::error_code ignored;
  for (const std::string& file : files) {
    if (!std::filesystem::is_regular_file(file, ignored)) continue;
    for (const std::string& other : taken) {
      if (std::filesystem::equivalent(file, other, ignored))
        fail(Status::bad_config, "{} is named twice; the profile would overwrite it",
             printable(file));
    }
    taken.push_back(file);
  }
}

/// JSON has stdout to itself, and the command gets stderr in its place.
Fd take_stdout_for_report(const Options& options) {
  Fd report = Fd::checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "cannot write to stdout");
  if (options.json) dup2(STDERR_FILENO, STDOUT_FILENO);
  return report;
}

std::string line_of_profiled(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) line += (line.empty() ? "" : " ") + shell_quoted(word);
  return line;
}

}  // namespace

int profile_command(Options options) {
  const Options::Profile& wanted = options.profile;
  const ProfileFile flame_graph(wanted.flame_graph);
  const ProfileFile callgrind(wanted.callgrind);
  const ProfileFile output(wanted.output);
  refuse_shared_files({flame_graph.path(), callgrind.path(), output.path()}, options);
  const Fd screen = output ? Fd() : take_stdout_for_report(options);
  std::optional<Spool> spool(std::in_place, profile::sheet::spool_kind);
  spool->share();
  options.settings.emplace_back("profile", "on");

  return run_command(options, [&] {
    const profile::Profile all = profile::summarise(
        profile::read_sheets(spool->parts()),
        wanted.measure == "cycles" ? profile::Measure::cycles : profile::Measure::instructions);
    spool.reset();  // We may be about to end by a signal.
    if (flame_graph) flame_graph.replace_with(as_flame_graph(all));
    if (callgrind) callgrind.replace_with(as_callgrind(all, line_of_profiled(options.command)));
    const std::string report = options.json ? as_json(all) : as_table(all, wanted.top);
    if (output) return output.replace_with(report);
    write_all(screen.get(), "the profile", report);
  });
}

}  // namespace softdpa::tool
