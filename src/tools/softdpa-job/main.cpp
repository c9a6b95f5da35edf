// softdpa-job STATUS SUMMARY: `softdpa run` starts this when one rank's command has ended with
// STATUS. It gives 0 once the rank's findings are sure to be in the job's summary.
//
// Each rank posts its result, and stays until the summary is out: a launcher ends the whole job as
// soon as one rank exits with a failure, and Open MPI 4 can lose a rank that connects just as
// another leaves. The lowest of rank 0 and those that failed prints it. Other ranks may be waiting
// for one whose command failed, so after a failure it waits only briefly, and says whom it left
// out. No step is collective.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "board.h"
#include "check/summary.h"

namespace softdpa::job {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds patience_after_failure = 3s;
constexpr Nanoseconds patience_with_printer = 30s;
constexpr size_t most_ranks_shown = 16;

sigset_t ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, signal);
  return signals;
}

/// Waits for that, for less than a second.
bool is_told_to_end(Nanoseconds wait) {
  const sigset_t signals = ending_signals();
  const timespec limit{0, wait.count()};
  return sigtimedwait(&signals, nullptr, &limit) > 0;
}

struct Result {
  /// "STATUS SUMMARY"
  static Result decode(std::string_view text) {
    const size_t space = text.find(' ');
    const std::optional<u64> number = parse_size(text.substr(0, space));
    if (!number) fail(Status::invalid_value, "a rank's status is not a number");
    return {*number, check::Summary::decode(text.substr(space + 1))};
  }

  bool ends_the_job() const {
    return status != 0 || summary.counts[static_cast<size_t>(Level::error)] != 0;
  }

  u64 status;
  check::Summary summary;
};

using Results = std::map<u32, Result>;

std::string describe_job(const Results& results, u32 ranks) {
  check::Summary total;
  std::vector<std::string> lines;
  for (const auto& [rank, result] : results) {
    total.add(result.summary);
    std::string said = result.summary.describe_counts();
    if (result.status != 0)
      said += fmt::format("{}status {}", said.empty() ? "" : ", ", result.status);
    if (!said.empty()) lines.push_back(fmt::format("rank {}: {}", rank, said));
  }
  if (lines.size() > most_ranks_shown) {
    lines[most_ranks_shown] = fmt::format("and {} more", lines.size() - most_ranks_shown);
    lines.resize(most_ranks_shown + 1);
  }
  std::string text = total.to_text(results.size() == ranks
                                       ? fmt::format("{} ranks: ", ranks)
                                       : fmt::format("{} of {} ranks: ", results.size(), ranks));
  if (text.empty()) return text;
  for (const std::string& line : lines) text += fmt::format("softdpa: summary:   {}\n", line);
  if (results.size() != ranks) text += "softdpa: summary:   the others are still running\n";
  return text;
}

class Rank {
 public:
  Rank(char** arguments, const std::string& result) : board_(arguments) {
    results_.emplace(board_.rank(), Result::decode(result));
    // A script may run several commands in turn on each rank.
    while (board_.read(key_of(board_.rank()))) ++round_;
    board_.post(key_of(board_.rank()), result);
  }

  /// Whether the job's summary has this rank in it, or will.
  bool join() {
    const bool may_print = can_print(*results_.begin());
    std::optional<Nanoseconds> due;
    for (Nanoseconds pause = 5ms;; pause = std::min<Nanoseconds>(2 * pause, 250ms)) {
      if (may_print) collect();
      if (const std::optional<bool> counted = was_counted()) return *counted;
      const Nanoseconds now = HostClock().now();
      if (results_.size() == board_.ranks()) due = std::min(now, due.value_or(now));
      if (!due && has_failure()) due = now + patience_after_failure;
      if (due && now >= *due) {
        if (std::ranges::find_if(results_, can_print)->first == board_.rank()) return print();
        if (now > *due + patience_with_printer) return false;
      }
      // The first rank to exit after the summary has the launcher end those that have yet to see
      // it.
      if (is_told_to_end(pause)) return was_counted().value_or(false);
    }
  }

 private:
  static bool can_print(const Results::value_type& entry) {
    return entry.first == 0 || entry.second.ends_the_job();
  }

  std::string key_of(u32 rank) const { return fmt::format("{}.{}", round_, rank); }
  std::string printed_key() const { return fmt::format("{}.printed", round_); }

  bool has_failure() const {
    return std::ranges::any_of(results_,
                               [](const auto& entry) { return entry.second.status != 0; });
  }

  void collect() {
    for (u32 rank = 0; rank < board_.ranks(); ++rank) {
      if (results_.contains(rank)) continue;
      if (const auto text = board_.read(key_of(rank)))
        results_.emplace(rank, Result::decode(*text));
    }
  }

  /// Nothing until the summary has been printed.
  std::optional<bool> was_counted() const {
    const std::optional<std::string> marks = board_.read(printed_key());
    if (!marks) return std::nullopt;
    return board_.rank() < marks->size() && (*marks)[board_.rank()] == '+';
  }

  bool print() const {
    fmt::print(stderr, "{}", describe_job(results_, board_.ranks()));
    std::string marks(board_.ranks(), '-');
    for (const auto& [rank, result] : results_) marks[rank] = '+';
    board_.post(printed_key(), marks);
    return true;
  }

  const Board board_;
  u32 round_ = 0;
  Results results_;
};

}  // namespace
}  // namespace softdpa::job

int main(int argc, char** argv) {
  sigset_t blocked = softdpa::job::ending_signals();
  for (const int signal : {SIGUSR1, SIGUSR2}) sigaddset(&blocked, signal);  // For the program.
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  bool counted = false;
  try {
    if (argc != 3) softdpa::fail(softdpa::Status::invalid_value, "only `softdpa run` starts this");
    counted = softdpa::job::Rank(argv, fmt::format("{} {}", argv[1], argv[2])).join();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "softdpa: no summary of the whole job: %s\n", error.what());
  }
  _exit(counted ? 0 : 1);  // PMIx leaks, and a sanitizer would turn that into a failure.
}
