#include "nic/witness.h"

namespace softdpa::nic {

DoorbellWitness*& DoorbellWitness::current() {
  thread_local DoorbellWitness* witness = nullptr;
  return witness;
}

}  // namespace softdpa::nic
