#include "dpa/machine.h"

#include "nic/nic.h"

namespace softdpa::dpa {

void NicPoller::poll() {
  // Our peer may be on the other thread of this very core.
  if (!machine_.nic().poll()) nic::relax_cpu();
}

void NicPoller::rest() {
  machine_.nic().stop_polling();
}

}  // namespace softdpa::dpa
