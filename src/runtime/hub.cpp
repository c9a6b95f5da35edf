#include "runtime/hub.h"

#include "runtime/card.h"
#include "runtime/nic.h"

namespace softdpa::runtime {

doca::Hub& hub() {
  static std::atomic<doca::Hub*> current;
  nic::Nic& own_nic = nic();
  doca::Hub* known = current;
  if (known != nullptr && &known->nic() == &own_nic) return *known;
  // A lock could be held across a fork. That of the parent stays, for the objects that point to it.
  auto made = std::make_unique<doca::Hub>(own_nic, home());
  return current.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace softdpa::runtime
