#include <fcntl.h>
#include <unistd.h>

#include "../collection.h"
#include "../commands.h"
#include "base/spool.h"
#include "base/status.h"
#include "base/text.h"
#include "profile.h"
#include "profile/sheet_format.h"

namespace softdpa::tool {
namespace {

/// Empties the file now, so that a bad name is said before anything runs.
Fd open_for_profile(std::string path) {
  if (path.empty()) return {};
  path = name_for_rank(std::move(path));
  return Fd::checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                     "cannot write " + printable(path));
}

/// JSON has stdout to itself, and the command gets stderr in its place.
Fd open_profile_report(const Options& options) {
  if (!options.profile.output.empty()) return open_for_profile(options.profile.output);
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
  const Fd flame_graph = open_for_profile(wanted.flame_graph);
  const Fd callgrind = open_for_profile(wanted.callgrind);
  const Fd report = open_profile_report(options);
  std::optional<Spool> spool(std::in_place, profile::sheet::spool_kind);
  spool->share();
  options.settings.emplace_back("profile", "on");

  return run_command(options, [&] {
    const profile::Profile all = profile::summarise(
        profile::read_sheets(spool->parts()),
        wanted.measure == "cycles" ? profile::Measure::cycles : profile::Measure::instructions);
    spool.reset();  // We may be about to end by a signal.
    if (flame_graph) write_all(flame_graph.get(), wanted.flame_graph, as_flame_graph(all));
    if (callgrind)
      write_all(callgrind.get(), wanted.callgrind,
                as_callgrind(all, line_of_profiled(options.command)));
    write_all(report.get(), "the profile", options.json ? as_json(all) : as_table(all, wanted.top));
  });
}

}  // namespace softdpa::tool
