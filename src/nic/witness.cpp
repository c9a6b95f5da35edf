#include "nic/witness.h"

namespace softdpa::nic {

DoorbellWitness*& DoorbellWitness::current() {
  [[gnu::tls_model("initial-exec")]] thread_local DoorbellWitness* witness = nullptr;
  return witness;
}

}  // namespace softdpa::nic
