#include <doca_buf_array.h>

#include "doca/memory/buffer_array.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_buf_arr_create(size_t num_elem, doca_buf_arr** buf_arr) {
  return guarded([&] {
    auto& created = required(buf_arr);
    created = new doca::BufferArray(num_elem);
  });
}

doca_error_t doca_buf_arr_set_params(doca_buf_arr* buf_arr, doca_mmap* mmap, size_t elem_size,
                                     uint64_t start_offset) {
  return guarded([&] { live(buf_arr).set_layout(live(mmap), elem_size, start_offset); });
}

doca_error_t doca_buf_arr_set_target_dpa(doca_buf_arr* buf_arr, doca_dpa* dpa_handler) {
  return guarded([&] { live(buf_arr).set_target(live(dpa_handler)); });
}

doca_error_t doca_buf_arr_start(doca_buf_arr* buf_arr) {
  return guarded([&] { live(buf_arr).start(); });
}

doca_error_t doca_buf_arr_get_dpa_handle(const doca_buf_arr* buf_arr,
                                         doca_dpa_dev_buf_arr_t* dpa_buf_arr) {
  return guarded([&] { required(dpa_buf_arr) = live(buf_arr).device_handle(); });
}

doca_error_t doca_buf_arr_stop(doca_buf_arr* buf_arr) {
  return guarded([&] { live(buf_arr).stop(); });
}

doca_error_t doca_buf_arr_destroy(doca_buf_arr* buf_arr) {
  return guarded([&] { delete &live(buf_arr); });
}
