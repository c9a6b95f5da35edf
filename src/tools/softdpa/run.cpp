#include <algorithm>
#include <thread>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "check/deadline.h"
#include "child.h"
#include "collection.h"
#include "commands.h"
#include "environment.h"
#include "ether/cable.h"
#include "job.h"
#include "nic/capture.h"

namespace softdpa::tool {
namespace {

constexpr std::array all_levels{Level::error, Level::warning, Level::note};

/// A report or a capture that is named on the command line holds this run alone. One that is
/// inherited is shared.
void start_file(const Options& options, std::string_view key, const std::string& path) {
  if (options.names(key) && !path.empty()) write_file(path, "");
}

/// --pcap is easily typed for --pcap-in, and a recording cannot be made again.
void protect_captures(const Settings& settings) {
  std::error_code ignored;
  for (const std::string& path :
       {settings.report, settings.sarif, settings.trace, settings.coverage}) {
    if (std::filesystem::equivalent(settings.pcap_in, path, ignored))
      fail(Status::bad_config, "{} cannot be both replayed and written to", printable(path));
  }
  if (!std::filesystem::is_regular_file(settings.pcap, ignored)) return;
  Log log;
  const nic::Capture only_if_ours(settings.pcap, log);
}

/// Nothing at the timeout, which a debugger may put off.
std::optional<int> await_command(Child& child, const check::Tally& tally) {
  std::optional<int> status = child.wait(tally.deadline());
  while (!status && HostClock().now() < *tally.deadline())
    status = child.wait(HostClock().now() + check::Tally::deadline_recheck);
  return status;
}

void end_at_timeout(Child& child, const check::Tally& tally, double seconds) {
  const Nanoseconds limit = HostClock().now() + check::time_to_explain;
  while (!tally.all_explained() && HostClock().now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  fmt::print(stderr, "softdpa: timeout: ending the run after {} s\n", seconds);
  child.end_all();
}

void pass_on(const check::Tally& tally, check::Tally& outer_run) {
  for (const Level level : all_levels) outer_run.add(level, tally.count(level));
  for (const auto& [name, total] : tally.figures()) outer_run.add_to_figure(name, total);
}

/// `status` is nothing if the command was made to end, as a launcher does when it gives up a job.
void print_summary(const check::Summary& summary, std::optional<u64> rank,
                   std::optional<int> status) {
  if (rank && status && hand_in(summary, *status)) return;
  fmt::print(stderr, "{}", summary.to_text(rank ? fmt::format("rank {}: ", *rank) : ""));
}

}  // namespace

int run_command(const Options& options, const std::function<void()>& conclude) {
  const Settings settings = prepare_environment(options);
  check::Suppressions::read(settings.suppressions);  // A mistake is said before anything runs.
  ether::check_cables(settings);
  protect_captures(settings);
  start_file(options, "report", settings.report);
  start_file(options, "sarif", settings.sarif);
  if (!settings.sarif.empty()) check::SarifLog(settings.sarif).create();
  start_file(options, "pcap", settings.pcap);
  std::optional<Collection> collection(std::in_place, options, settings);
  std::optional<Nanoseconds> deadline;
  if (settings.timeout > 0) {
    deadline = HostClock().now() + Nanoseconds(static_cast<i64>(settings.timeout * 1e9));
  }
  const auto outer_run = check::Tally::inherit();
  const auto tally = check::Tally::create(deadline);
  setenv(check::Tally::variable, tally->address().c_str(), 1);
  const std::optional<u64> rank = claim_rank(options);

  Child child(options.command, Child::Kind::command);
  const std::optional<int> status = await_command(child, *tally);
  if (!status) end_at_timeout(child, *tally, settings.timeout);
  if (status && options.ends_orphans) child.end_all();

  if (outer_run) pass_on(*tally, *outer_run);
  print_summary(check::Summary::of(*tally), rank,
                child.was_told_to_end() ? std::nullopt
                                        : std::optional(status.value_or(check::timeout_status)));
  collection->write();
  collection.reset();  // We may be about to end by a signal.
  if (conclude) conclude();
  if (!status) return check::timeout_status;
  child.share_interruption();
  return *status == 0 && tally->count(Level::error) > 0 ? findings_status : *status;
}

}  // namespace softdpa::tool
