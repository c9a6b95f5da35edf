#include "base/host_call.h"

namespace softdpa {

HostCall& current_host_call() {
  thread_local HostCall call;
  return call;
}

}  // namespace softdpa
