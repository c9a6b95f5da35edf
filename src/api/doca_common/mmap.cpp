#include <doca_mmap.h>

#include "runtime/doca_guard.h"

using softdpa::not_implemented;

doca_error_t doca_mmap_create(doca_mmap**) {
  return not_implemented();
}

doca_error_t doca_mmap_destroy(doca_mmap*) {
  return not_implemented();
}

doca_error_t doca_mmap_add_dev(doca_mmap*, doca_dev*) {
  return not_implemented();
}

doca_error_t doca_mmap_set_permissions(doca_mmap*, uint32_t) {
  return not_implemented();
}

doca_error_t doca_mmap_set_memrange(doca_mmap*, void*, size_t) {
  return not_implemented();
}

doca_error_t doca_mmap_set_dpa_memrange(doca_mmap*, doca_dpa*, uint64_t, size_t) {
  return not_implemented();
}

doca_error_t doca_mmap_start(doca_mmap*) {
  return not_implemented();
}

doca_error_t doca_mmap_dev_get_dpa_handle(doca_mmap*, const doca_dev*, doca_dpa_dev_mmap_t*) {
  return not_implemented();
}

doca_error_t doca_mmap_export_rdma(doca_mmap*, const doca_dev*, const void**, size_t*) {
  return not_implemented();
}
