#include <doca_dpa.h>

#include "doca/dpa/hash_table.h"
#include "doca/dpa/mapped.h"
#include "dpa/host_memory.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_dpa_mem_alloc(doca_dpa* dpa, size_t size, doca_dpa_dev_uintptr_t* dev_ptr) {
  return guarded([&] {
    required(dev_ptr) = 0;
    *dev_ptr = softdpa::dpa::allocate(*live(dpa).running(), size);
  });
}

doca_error_t doca_dpa_mem_free(doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr) {
  return guarded([&] { softdpa::dpa::free(*live(dpa).core()->started(), dev_ptr); });
}

doca_error_t doca_dpa_memset(doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr, int value,
                             size_t size) {
  return guarded([&] { softdpa::dpa::fill(*live(dpa).running(), dev_ptr, value, size); });
}

doca_error_t doca_dpa_h2d_memcpy(doca_dpa* dpa, doca_dpa_dev_uintptr_t dst_ptr, const void* src_ptr,
                                 size_t size) {
  return guarded(
      [&] { softdpa::dpa::copy_to_device(*live(dpa).running(), dst_ptr, src_ptr, size); });
}

doca_error_t doca_dpa_d2h_memcpy(doca_dpa* dpa, void* dst_ptr, doca_dpa_dev_uintptr_t src_ptr,
                                 size_t size) {
  return guarded(
      [&] { softdpa::dpa::copy_from_device(*live(dpa).running(), dst_ptr, src_ptr, size); });
}

doca_error_t doca_dpa_h2d_buf_memcpy(doca_dpa* dpa, doca_dpa_dev_uintptr_t dst_ptr, doca_buf* buf,
                                     size_t size) {
  return guarded([&] {
    doca::copy_buffer_to_device(*live(dpa).running(), dst_ptr, doca::live_buffer(buf), size);
  });
}

doca_error_t doca_dpa_d2h_buf_memcpy(doca_dpa* dpa, doca_buf* buf, doca_dpa_dev_uintptr_t src_ptr,
                                     size_t size) {
  return guarded([&] {
    doca::copy_buffer_from_device(*live(dpa).running(), doca::live_buffer(buf), src_ptr, size);
  });
}

doca_error_t doca_dpa_hash_table_create(doca_dpa* dpa, unsigned int num_entries,
                                        doca_dpa_hash_table** ht) {
  return guarded([&] {
    auto& created = required(ht);
    created = new doca::DpaHashTable(live(dpa), num_entries);
  });
}

doca_error_t doca_dpa_hash_table_get_dpa_handle(doca_dpa_hash_table* ht,
                                                doca_dpa_dev_hash_table_t* handle) {
  return guarded([&] { required(handle) = live(ht).device_handle(); });
}

doca_error_t doca_dpa_hash_table_destroy(doca_dpa_hash_table* ht) {
  return guarded([&] { doca::destroy_dpa_object(live(ht)); });
}
