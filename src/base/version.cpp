#include "base/version.h"

namespace softdpa {

const char* version() {
  return SOFTDPA_VERSION;
}

const char* doca_api_version() {
  return SOFTDPA_DOCA_VERSION;
}

}  // namespace softdpa
