// Finds stalls. A thread surveys the process (base/survey.h) three times in each `stall_after`, and
// keeps the age of each symptom. A symptom ages by the time between looks, less what the machine
// kept the process from a CPU, and by no more than was meant to pass: so neither a loaded machine
// nor a stop in a debugger makes a stall.
#pragma once

#include "card/debugging.h"
#include "check/cpu_wait.h"
#include "check/inquiry.h"
#include "check/reporter.h"

namespace softdpa::check {

/// Safe from any thread. It is never destroyed.
class Monitor : Pinned {
 public:
  /// Starts the thread. `run` is the address of the process's Tally, or empty.
  Monitor(const Settings& settings, Reporter& reporter, card::Home& home, std::string run,
          Errands errands);

  /// A routine look, as if `elapsed` had passed since the last. The thread makes its own.
  void look(std::optional<Nanoseconds> elapsed);
  /// Raises what is stuck, and prints the picture of this process and of those that it depends on.
  /// With `whole_run`, the run's other processes print their own.
  void explain_timeout(bool whole_run);

  /// In a forked child.
  void disown();

 private:
  class Look;

  struct Symptom {
    u64 progress = 0;
    Nanoseconds age{};
    bool told = false;
  };
  using Symptoms = std::map<std::pair<const void*, Rule>, Symptom>;

  [[noreturn]] void run();
  Picture survey(Survey::Occasion occasion, std::optional<Nanoseconds> elapsed);
  /// A survey that does not wait for `stall_after`, but for one period if it has to.
  Picture examine(Survey::Occasion occasion);
  Picture answer(Question question);
  void raise(const std::vector<Suspicion>& suspicions, Nanoseconds patience);
  std::optional<Picture> picture_of(pid_t process, Nanoseconds patience);

  const bool strict_;
  const Nanoseconds stall_after_;
  const Nanoseconds period_;
  Reporter& reporter_;
  card::Home& home_;
  const std::string run_;
  const card::StopProbe stop_probe_{home_};
  std::optional<InquiryDesk> desk_;  ///< Unless the home cannot be used.

  std::mutex turn_mutex_;  ///< Keeps routine looks out of an examination.
  std::mutex mutex_;       ///< Held during a survey, and guards the rest.
  Symptoms symptoms_;
  Survey::Facts facts_;
  CpuWait cpu_wait_;
};

}  // namespace softdpa::check
