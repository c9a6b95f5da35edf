#include "base/host_call.h"

namespace softdpa {

HostCall& current_host_call() {
  [[gnu::tls_model("initial-exec")]] thread_local HostCall call;
  return call;
}

}  // namespace softdpa
