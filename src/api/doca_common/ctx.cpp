#include <doca_ctx.h>

#include "runtime/doca_guard.h"

using softdpa::not_implemented;

doca_error_t doca_ctx_set_datapath_on_dpa(doca_ctx*, doca_dpa*) {
  return not_implemented();
}

doca_error_t doca_ctx_start(doca_ctx*) {
  return not_implemented();
}

doca_error_t doca_ctx_stop(doca_ctx*) {
  return not_implemented();
}
