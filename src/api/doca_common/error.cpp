#include <doca_error.h>
#include <doca_version.h>

#include "base/sdk.h"
#include "base/version.h"
#include "doca/error.h"
#include "runtime/doca_guard.h"
#include "runtime/environment.h"

const char* doca_error_get_name(doca_error_t error) {
  return softdpa::doca::error_name(error);
}

const char* doca_error_get_descr(doca_error_t error) {
  return softdpa::doca::error_description(error);
}

const char* doca_version_runtime() {
  using namespace softdpa;
  return guarded_value(doca_api_version(),
                       [] { return sdk_release(runtime::environment().settings); });
}
