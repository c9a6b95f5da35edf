// What the tools that watch can see of a DPA process: its threads, and their counts.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "base/clock.h"
#include "trace/census.h"
#include "trace/event.h"

namespace softdpa::dpa {

class Process;
struct Job;

/// Safe from any thread.
class Roster : Pinned {
 public:
  Roster(Process& process, std::string app_name);

  /// As dpa-ps shows it: see trace::host_of().
  u32 id() const { return id_; }
  /// Records the process for a tracer that came after its start.
  void announce() const { record_process("process is running"); }
  void announce_end() const { record_process(trace::process_ends); }

  void add_thread(const Job& job);
  void remove_thread(const Job& job);

  bool is_counting() const { return counting_.load(std::memory_order_relaxed); }
  void count(const Job& job, u64 instructions, Nanoseconds time, bool is_first_slice);
  trace::ProcessCensus answer(const trace::Errand& errand);

  /// The name of a track of the timeline that no other activation is on, until it is given back.
  std::string take_track(const Job& job);
  void give_back_track(const std::string& track);

 private:
  using Threads = std::map<u32, trace::ThreadCensus>;

  trace::ThreadCensus& row_of(Threads& threads, const Job& job) const;
  void record_process(std::string_view what) const;
  void record_thread(std::string_view what, const Job& job) const;

  Process& process_;
  const std::string app_name_;
  const u32 ordinal_;
  const u32 id_;
  const std::string label_;  ///< The app's name, made to differ within the host's process.
  const std::string_view elf_;
  std::atomic<bool> counting_ = false;

  std::mutex mutex_;
  Threads threads_;
  std::set<std::string> taken_tracks_;
};

}  // namespace softdpa::dpa
