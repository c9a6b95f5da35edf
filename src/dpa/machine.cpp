#include "dpa/machine.h"

#include "nic/nic.h"

namespace softdpa::dpa {

void NicPoller::poll() {
  machine_.nic().poll();
}

void NicPoller::rest() {
  machine_.nic().stop_polling();
}

}  // namespace softdpa::dpa
