#include "runtime/dpa.h"

#include <pthread.h>

#include "dpa/watchdog.h"
#include "profile/profiler.h"
#include "runtime/card.h"
#include "runtime/debugger.h"
#include "runtime/environment.h"
#include "runtime/nic.h"
#include "runtime/watching.h"

namespace softdpa::runtime {
namespace {

struct WatchedMachine : dpa::Machine {
  using Machine::Machine;
  debug::Hub hub{*this, debug_surroundings()};
  dpa::Watchdog watchdog{*this};
};

std::atomic<dpa::Machine*> current_machine;

void disown_machine() {
  if (dpa::Machine* machine = current_machine.exchange(nullptr)) machine->inherited = true;
}

}  // namespace

dpa::Machine& dpa_machine() {
  dpa::Machine* machine = current_machine;
  if (machine != nullptr) return *machine;

  auto fresh = std::make_unique<WatchedMachine>(environment(), card());
  profile::add_profiler(fresh->instruments, environment(), environment().settings.clock == "model");
  fresh->nic = nic;
  fresh->supervisor = &fresh->hub;
  fresh->eus.share(home(), fresh->scheduler);
  add_watch_instruments(fresh->instruments);
  seek_tracer();
  static std::once_flag hooks;
  std::call_once(hooks, [] {
    pthread_atfork(nullptr, nullptr, disown_machine);
    hook_debugger();
  });
  return current_machine.compare_exchange_strong(machine, fresh.get()) ? *fresh.release()
                                                                       : *machine;
}

dpa::Machine* existing_dpa_machine() {
  return current_machine;
}

dpa::Instruments pcc_instruments() {
  dpa::Instruments instruments;
  profile::add_profiler(instruments, environment(), false);
  add_coverage_instrument(instruments);
  return instruments;
}

}  // namespace softdpa::runtime
