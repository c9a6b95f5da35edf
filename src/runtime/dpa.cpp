#include "runtime/dpa.h"

#include <pthread.h>

#include "runtime/card.h"
#include "runtime/environment.h"
#include "runtime/nic.h"

namespace softdpa::runtime {
namespace {

std::atomic<dpa::Machine*> current_machine;

void disown_machine() {
  if (dpa::Machine* machine = current_machine.exchange(nullptr)) machine->inherited = true;
}

}  // namespace

dpa::Machine& dpa_machine() {
  dpa::Machine* machine = current_machine;
  if (machine != nullptr) return *machine;

  auto fresh = std::make_unique<dpa::Machine>(environment(), card());
  fresh->nic = nic;
  static std::once_flag hooks;
  std::call_once(hooks, [] { pthread_atfork(nullptr, nullptr, disown_machine); });
  return current_machine.compare_exchange_strong(machine, fresh.get()) ? *fresh.release()
                                                                       : *machine;
}

}  // namespace softdpa::runtime
