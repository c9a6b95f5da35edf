#include <doca_dpa.h>

#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_dpa_completion_create(doca_dpa*, unsigned int, doca_dpa_completion**) {
  return not_implemented();
}

doca_error_t doca_dpa_completion_set_thread(doca_dpa_completion*, doca_dpa_thread*) {
  return not_implemented();
}

doca_error_t doca_dpa_completion_start(doca_dpa_completion*) {
  return not_implemented();
}

doca_error_t doca_dpa_completion_get_dpa_handle(doca_dpa_completion*, doca_dpa_dev_completion_t*) {
  return not_implemented();
}

doca_error_t doca_dpa_completion_destroy(doca_dpa_completion*) {
  return not_implemented();
}
