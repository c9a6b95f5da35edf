#pragma once

#include <atomic>

#include "base/environment.h"
#include "base/weak_set.h"
#include "card/card.h"
#include "dpa/eu_pool.h"
#include "dpa/instruments.h"
#include "dpa/mapped_memory.h"
#include "dpa/scheduler.h"

namespace softdpa::dpa {

class Process;
class Supervisor;
struct Machine;

/// Lets the scheduler's idle threads run the NIC.
class NicPoller final : public Poller {
 public:
  explicit NicPoller(Machine& machine) : machine_(machine) {}
  void poll() override;
  void rest() override;

 private:
  Machine& machine_;
};

/// The DPA, as one host process has it: what all its DPA processes share.
struct Machine : Pinned {
  Machine(const Environment& given_environment, const card::Card& given_card)
      : environment(given_environment),
        card(given_card),
        scheduler(environment.settings.workers, environment.director) {}

  const Environment& environment;
  const card::Card& card;
  /// Device handles are never reused, so one from another context or an earlier start is refused.
  std::atomic<u64> next_handle = 1;
  std::atomic<u64> next_process = 0;
  /// Set in the child of a fork, where the scheduler has no threads and its locks may be held.
  bool inherited = false;
  WeakSet<Process> processes;
  Supervisor* supervisor = nullptr;
  /// Starts the NIC if need be: programs that only compute never have one.
  nic::Nic& (*nic)() = nullptr;
  NicPoller nic_poller{*this};
  MappedMemory mapped{*this};
  EuPool eus;
  Instruments instruments;  ///< All are added before the first process is made.
  Scheduler scheduler;
};

}  // namespace softdpa::dpa
