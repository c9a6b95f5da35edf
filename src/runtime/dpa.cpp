#include "runtime/dpa.h"

#include <pthread.h>

#include "dpa/process.h"
#include "runtime/card.h"
#include "runtime/environment.h"
#include "runtime/nic.h"

namespace softdpa::runtime {
namespace {

std::atomic<dpa::Machine*> current_machine;

void disown_machine() {
  if (dpa::Machine* machine = current_machine.exchange(nullptr)) machine->inherited = true;
}

void explain_dpa_waits() {
  if (dpa::Machine* machine = current_machine) {
    for (const std::shared_ptr<dpa::Process>& process : machine->processes.all())
      process->give_up_waits();
  }
}

}  // namespace

dpa::Machine& dpa_machine() {
  dpa::Machine* machine = current_machine;
  if (machine != nullptr) return *machine;

  auto fresh = std::make_unique<dpa::Machine>(environment(), card());
  fresh->nic = nic;
  static std::once_flag hooks;
  std::call_once(hooks, [] {
    pthread_atfork(nullptr, nullptr, disown_machine);
    on_timeout(explain_dpa_waits);
  });
  return current_machine.compare_exchange_strong(machine, fresh.get()) ? *fresh.release()
                                                                       : *machine;
}

}  // namespace softdpa::runtime
