#include "runtime/gpi.h"

namespace softdpa::runtime {

doca::GpiPointers& gpi_pointers() {
  static auto* const instance = new doca::GpiPointers;
  return *instance;
}

}  // namespace softdpa::runtime
