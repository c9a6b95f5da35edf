// What `softdpa run` shares with the processes below it: counts of findings, and its deadline.
//
// It is a System V segment that is marked for removal as soon as it is made. Linux lets others
// attach it by its number all the same, and frees it when the last of them ends, however that
// happens. Unlike an inherited descriptor it survives launchers that close theirs, and unlike a
// socket or a path under /proc it is reachable from other network and user namespaces.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/finding.h"

namespace softdpa::check {

class Tally : Pinned {
 public:
  /// Holds address() in the environment of the run. It is not a setting, hence the underscore.
  static constexpr const char* variable = "_SOFTDPA_RUN";

  /// `deadline` is on the HostClock.
  static std::unique_ptr<Tally> create(std::optional<Nanoseconds> deadline);
  /// That of the run that this process is part of. Null if there is none, if it is over,
  /// or if it is another user's, which is said on stderr.
  static std::unique_ptr<Tally> inherit();
  ~Tally();

  std::string address() const;

  void add(Level level, u64 count = 1);
  u64 count(Level level) const;

  /// Figures for the summary, by name: see FindingSink::count.
  using Figures = std::map<std::string, u64, std::less<>>;
  void add_to_figure(std::string_view name, u64 amount);
  Figures figures() const;

  std::optional<Nanoseconds> deadline() const;
  /// For the time that a process of the run spends in a debugger. It may be negative.
  void postpone_deadline(Nanoseconds time);
  /// How long to wait for a deadline that has been postponed, and so may come nearer again.
  static constexpr std::chrono::milliseconds deadline_recheck{100};
  /// At the deadline, each process says what it was waiting for and then calls this.
  void mark_explained();
  /// For the creator: whether every other process that is attached has done so.
  bool all_explained() const;

 private:
  struct Shared;
  Tally(int id, Shared* shared) : id_(id), shared_(shared) {}

  int id_;
  Shared* shared_;
};

/// A line of the summary for each.
std::string to_text(const Tally::Figures& figures);

}  // namespace softdpa::check
