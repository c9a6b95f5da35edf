#include <doca_buf.h>

#include "doca/memory/buffer.h"
#include "runtime/doca_guard.h"

using namespace softdpa;
using doca::live_buffer;

namespace {

void change_references(doca::Buffer& buffer, void (doca::Buffer::*change)(), uint16_t* before) {
  const u16 references = buffer.references();
  (buffer.*change)();
  if (before != nullptr) *before = references;
}

void resize_data(doca::Buffer& buffer, size_t size) {
  buffer.set_data({buffer.data().address, size});
}

}  // namespace

doca_error_t doca_buf_inc_refcount(doca_buf* buf, uint16_t* refcount) {
  return guarded(
      [&] { change_references(live_buffer(buf), &doca::Buffer::add_reference, refcount); });
}

doca_error_t doca_buf_dec_refcount(doca_buf* buf, uint16_t* refcount) {
  return guarded(
      [&] { change_references(live_buffer(buf), &doca::Buffer::drop_reference, refcount); });
}

doca_error_t doca_buf_get_refcount(const doca_buf* buf, uint16_t* refcount) {
  return guarded([&] { required(refcount) = live(buf).references(); });
}

doca_error_t doca_buf_get_head(const doca_buf* buf, void** head) {
  return guarded([&] { required(head) = live_buffer(buf).extent().pointer(); });
}

doca_error_t doca_buf_get_len(const doca_buf* buf, size_t* len) {
  return guarded([&] { required(len) = live_buffer(buf).extent().size; });
}

doca_error_t doca_buf_get_data(const doca_buf* buf, void** data) {
  return guarded([&] { required(data) = live_buffer(buf).data().pointer(); });
}

doca_error_t doca_buf_get_data_len(const doca_buf* buf, size_t* data_len) {
  return guarded([&] { required(data_len) = live_buffer(buf).data().size; });
}

doca_error_t doca_buf_set_data(doca_buf* buf, void* data, size_t data_len) {
  return guarded([&] { live_buffer(buf).set_data(doca::Range::at(data, data_len)); });
}

doca_error_t doca_buf_set_data_len(doca_buf* buf, size_t data_len) {
  return guarded([&] { resize_data(live_buffer(buf), data_len); });
}

doca_error_t doca_buf_reset_data_len(doca_buf* buf) {
  return guarded([&] { resize_data(live_buffer(buf), 0); });
}

doca_error_t doca_buf_chain_list(doca_buf* list1, doca_buf* list2) {
  return guarded([&] { live_buffer(list1).chain(live_buffer(list2)); });
}

doca_error_t doca_buf_chain_list_tail(doca_buf* list1_head, doca_buf* list1_tail, doca_buf* list2) {
  return guarded([&] {
    if (&live_buffer(list1_head).last() != &live_buffer(list1_tail)) {
      fail(Status::not_permitted, "the tail is not the last buffer of the list");
    }
    live_buffer(list1_head).chain(live_buffer(list2));
  });
}

doca_error_t doca_buf_unchain_list(doca_buf* list1, doca_buf* list2) {
  return guarded([&] { live_buffer(list1).unchain(live_buffer(list2)); });
}

doca_error_t doca_buf_get_next_in_list(doca_buf* buf, doca_buf** next_buf) {
  return guarded([&] { required(next_buf) = live_buffer(buf).next(); });
}

doca_error_t doca_buf_get_last_in_list(doca_buf* buf, doca_buf** last_buf) {
  return guarded([&] { required(last_buf) = &live_buffer(buf).last(); });
}

doca_error_t doca_buf_get_list_len(const doca_buf* buf, uint32_t* num_elements) {
  return guarded([&] { required(num_elements) = live_buffer(buf).list_length(); });
}

doca_error_t doca_buf_is_first_in_list(const doca_buf* buf, uint8_t* is_first) {
  return guarded([&] { required(is_first) = live_buffer(buf).is_first(); });
}

doca_error_t doca_buf_is_last_in_list(const doca_buf* buf, uint8_t* is_last) {
  return guarded([&] { required(is_last) = live_buffer(buf).next() == nullptr; });
}

doca_error_t doca_buf_is_in_list(const doca_buf* buf, uint8_t* is_in_list) {
  return guarded([&] {
    const doca::Buffer& buffer = live_buffer(buf);
    required(is_in_list) = !buffer.is_first() || buffer.next() != nullptr;
  });
}
