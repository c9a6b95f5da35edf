#pragma once

#include "debug/attendant.h"
#include "debug/wreck.h"

namespace softdpa::debug {

/// The debugging of one machine's processes. It keeps nothing for a process until that hands out
/// its token or has a fatal error. Safe from any thread.
class Hub final : public dpa::Supervisor, Pinned {
 public:
  Hub(dpa::Machine& machine, const Surroundings& surroundings)
      : machine_(machine), surroundings_(surroundings) {}

  /// Random, and never 0. Until this is asked for, nobody can attach.
  u64 token_of(const std::shared_ptr<dpa::Process>& process);
  /// Null unless it has had a fatal error.
  std::shared_ptr<const Wreck> wreck_of(const std::shared_ptr<dpa::Process>& process);

  /// Runs dpa-gdbserver's errand, and gives the verdict: see gdb/link.h.
  std::string_view answer(std::string_view errand);
  /// Stops what is being debugged at an error or a warning. The caller may hold any lock.
  void notice(const check::Report& report);
  /// For the end of the host process. It waits for what is stopped to be resumed.
  void before_exit();

  void started(const std::shared_ptr<dpa::Process>& process, std::string_view app) override;
  void crashed(dpa::Process& process, const dpa::Activation* culprit, Finding& cause) override;

 private:
  struct Record {
    u64 token = 0;
    std::shared_ptr<Attendant> attendant;  ///< If there is a token.
    std::shared_ptr<const Wreck> wreck;
  };

  /// Needs the lock.
  Record& record_of(const std::shared_ptr<dpa::Process>& process);
  Record opened(const std::shared_ptr<dpa::Process>& process);
  std::vector<Record> opened_records();

  dpa::Machine& machine_;
  const Surroundings surroundings_;
  std::mutex mutex_;
  std::map<std::weak_ptr<dpa::Process>, Record, std::owner_less<>> records_;
};

}  // namespace softdpa::debug
