#include <doca_buf_inventory.h>
#include <doca_buf_pool.h>

#include "doca/memory/inventory.h"
#include "runtime/doca_guard.h"

using namespace softdpa;
using doca::live_buffer;
using doca::Range;

namespace {

Status get_buffer(doca_buf_inventory* inventory, doca::Mmap& mmap, Range extent, Range data,
                  doca_buf** buf) {
  auto& result = required(buf);
  result = live(inventory).get(mmap, extent, data);
  return result != nullptr ? Status::ok : Status::no_memory;
}

}  // namespace

doca_error_t doca_buf_inventory_create(size_t num_elements, doca_buf_inventory** inventory) {
  return guarded([&] {
    auto& created = required(inventory);
    created = new doca::Inventory(num_elements);
  });
}

doca_error_t doca_buf_inventory_destroy(doca_buf_inventory* inventory) {
  return guarded([&] { live(inventory).destroy(); });
}

doca_error_t doca_buf_inventory_start(doca_buf_inventory* inventory) {
  return guarded([&] { live(inventory).set_started(true); });
}

doca_error_t doca_buf_inventory_stop(doca_buf_inventory* inventory) {
  return guarded([&] { live(inventory).set_started(false); });
}

doca_error_t doca_buf_inventory_expand(doca_buf_inventory* inventory, uint32_t num_elements) {
  return guarded([&] { live(inventory).expand(num_elements); });
}

doca_error_t doca_buf_inventory_buf_get_by_args(doca_buf_inventory* inventory, doca_mmap* mmap,
                                                void* addr, size_t len, void* data, size_t data_len,
                                                doca_buf** buf) {
  return guarded([&] {
    return get_buffer(inventory, live(mmap), Range::at(addr, len), Range::at(data, data_len), buf);
  });
}

doca_error_t doca_buf_inventory_buf_get_by_addr(doca_buf_inventory* inventory, doca_mmap* mmap,
                                                void* addr, size_t len, doca_buf** buf) {
  return guarded([&] {
    return get_buffer(inventory, live(mmap), Range::at(addr, len), Range::at(addr, 0), buf);
  });
}

doca_error_t doca_buf_inventory_buf_get_by_data(doca_buf_inventory* inventory, doca_mmap* mmap,
                                                void* data, size_t data_len, doca_buf** buf) {
  const Range range = Range::at(data, data_len);
  return guarded([&] { return get_buffer(inventory, live(mmap), range, range, buf); });
}

doca_error_t doca_buf_inventory_buf_dup(doca_buf_inventory* inventory, const doca_buf* src_buf,
                                        doca_buf** dst_buf) {
  return guarded([&] {
    const doca::Buffer& source = live_buffer(src_buf);
    return get_buffer(inventory, source.mmap(), source.extent(), source.data(), dst_buf);
  });
}

doca_error_t doca_buf_inventory_buf_reuse_by_args(doca_buf* buf, void* addr, size_t len, void* data,
                                                  size_t data_len) {
  return guarded(
      [&] { live_buffer(buf).point_at(Range::at(addr, len), Range::at(data, data_len)); });
}

doca_error_t doca_buf_inventory_buf_reuse_by_addr(doca_buf* buf, void* addr, size_t len) {
  return guarded([&] { live_buffer(buf).point_at(Range::at(addr, len), Range::at(addr, 0)); });
}

doca_error_t doca_buf_inventory_buf_reuse_by_data(doca_buf* buf, void* data, size_t data_len) {
  const Range range = Range::at(data, data_len);
  return guarded([&] { live_buffer(buf).point_at(range, range); });
}

doca_error_t doca_buf_inventory_get_num_elements(const doca_buf_inventory* inventory,
                                                 uint32_t* num_of_elements) {
  return guarded([&] { required(num_of_elements) = live(inventory).capacity(); });
}

doca_error_t doca_buf_inventory_get_num_free_elements(const doca_buf_inventory* inventory,
                                                      uint32_t* num_of_free_elements) {
  return guarded([&] { required(num_of_free_elements) = live(inventory).available(); });
}

doca_error_t doca_buf_inventory_set_user_data(doca_buf_inventory* inventory, doca_data user_data) {
  return guarded([&] { live(inventory).user_data = user_data; });
}

doca_error_t doca_buf_inventory_get_user_data(const doca_buf_inventory* inventory,
                                              doca_data* user_data) {
  return guarded([&] { required(user_data) = live(inventory).user_data; });
}

doca_error_t doca_buf_pool_create(size_t num_elements, size_t element_size, const doca_mmap* mmap,
                                  doca_buf_pool** buf_pool) {
  return guarded([&] {
    auto& created = required(buf_pool);
    created = new doca::BufferPool(num_elements, element_size, live(mmap));
  });
}

doca_error_t doca_buf_pool_destroy(doca_buf_pool* buf_pool) {
  return guarded([&] { live(buf_pool).destroy(); });
}

doca_error_t doca_buf_pool_set_element_alignment(doca_buf_pool* buf_pool,
                                                 size_t element_alignment) {
  return guarded([&] { live(buf_pool).set_alignment(element_alignment); });
}

doca_error_t doca_buf_pool_get_element_alignment(const doca_buf_pool* buf_pool,
                                                 size_t* element_alignment) {
  return guarded([&] { required(element_alignment) = live(buf_pool).alignment(); });
}

doca_error_t doca_buf_pool_start(doca_buf_pool* buf_pool) {
  return guarded([&] { live(buf_pool).start(); });
}

doca_error_t doca_buf_pool_stop(doca_buf_pool* buf_pool) {
  return guarded([&] { live(buf_pool).stop(); });
}

doca_error_t doca_buf_pool_buf_alloc(doca_buf_pool* buf_pool, doca_buf** buf) {
  return guarded([&] {
    auto& result = required(buf);
    result = live(buf_pool).get();
    return result != nullptr ? Status::ok : Status::empty;
  });
}

doca_error_t doca_buf_pool_get_num_elements(const doca_buf_pool* buf_pool,
                                            uint32_t* num_of_elements) {
  return guarded([&] { required(num_of_elements) = live(buf_pool).capacity(); });
}

doca_error_t doca_buf_pool_get_num_free_elements(const doca_buf_pool* buf_pool,
                                                 uint32_t* num_of_free_elements) {
  return guarded([&] { required(num_of_free_elements) = live(buf_pool).available(); });
}

doca_error_t doca_buf_pool_set_user_data(doca_buf_pool* buf_pool, doca_data user_data) {
  return guarded([&] { live(buf_pool).user_data = user_data; });
}

doca_error_t doca_buf_pool_get_user_data(const doca_buf_pool* buf_pool, doca_data* user_data) {
  return guarded([&] { required(user_data) = live(buf_pool).user_data; });
}
