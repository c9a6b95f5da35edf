#include "doca/memory/buffer_array.h"

#include "doca/dpa/mapped.h"
#include "dpa/buffer_array.h"

namespace softdpa::doca {

BufferArray::BufferArray(u64 count) : count_(count) {
  if (count == 0) fail(Status::invalid_value, "a buffer array needs at least one element");
}

void BufferArray::require_stopped() const {
  if (handle_)
    fail(Status::bad_state,
         "the buffer array is started; make this call before doca_buf_arr_start");
}

void BufferArray::set_layout(Mmap& mmap, u64 element_size, u64 offset) {
  require_stopped();
  if (element_size == 0) fail(Status::invalid_value, "the size of an element is 0");
  mmap_ = &mmap;
  element_size_ = element_size;
  offset_ = offset;
}

void BufferArray::set_target(Dpa& context) {
  require_stopped();
  target_ = &context;
}

void BufferArray::start() {
  if (handle_) fail(Status::bad_state, "the buffer array is already started");
  if (mmap_ == nullptr)
    fail(Status::bad_state, "the buffer array has no mmap; call doca_buf_arr_set_params first");
  if (target_ == nullptr)
    fail(Status::bad_state,
         "the buffer array has no target; call doca_buf_arr_set_target_dpa first");
  const std::shared_ptr<dpa::Process>& process = live(target_).running();
  Mmap& mmap = live(mmap_);
  const Range& range = mmap.range();
  const u32 key = device_key(mmap, process->machine());
  if (offset_ > range.size || count_ > (range.size - offset_) / element_size_) {
    fail(Status::invalid_value,
         "{} elements of {} bytes, from offset {}, do not fit in an mmap of {}", count_,
         element_size_, offset_, range.size);
  }
  handle_.emplace(process, std::make_shared<dpa::BufferArray>(
                               process, dpa::MappedAddress{key, range.address + offset_},
                               element_size_, count_));
}

u64 BufferArray::device_handle() const {
  if (!handle_)
    fail(Status::bad_state, "the buffer array is not started; call doca_buf_arr_start first");
  return handle_->value();
}

}  // namespace softdpa::doca
