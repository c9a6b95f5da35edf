#include "doca/memory/inventory.h"

#include <algorithm>
#include <bit>

namespace softdpa::doca {

void Inventory::destroy() {
  require_all_returned();
  delete this;
}

Buffer* Inventory::get(Mmap& mmap, Range extent, Range data) {
  if (!started_) {
    fail(Status::bad_state, "the inventory is not started; call doca_buf_inventory_start first");
  }
  return available() == 0 ? nullptr : &take(mmap, extent, data);
}

BufferPool::BufferPool(u64 capacity, u64 element_size, Mmap& mmap)
    : BufferStock("buffer pool", capacity), mmap_(&mmap), element_size_(element_size) {
  if (element_size == 0) fail(Status::invalid_value, "the size of an element is 0");
}

void BufferPool::set_alignment(u64 alignment) {
  if (stride_ != 0) {
    fail(Status::bad_state, "the pool is started; make this call before doca_buf_pool_start");
  }
  if (std::popcount(alignment) > 1) {
    fail(Status::invalid_value, "the alignment, {}, is not a power of two", alignment);
  }
  alignment_ = alignment;
}

void BufferPool::start() {
  const Mmap& mmap = live(mmap_);
  mmap.require_started();
  const u64 alignment = std::max<u64>(alignment_, 1);
  const u64 first = align_up(mmap.range().address, alignment);
  const u64 stride = align_up(element_size_, alignment);
  if (stride < element_size_ || !mmap.range().contains({first, element_size_}) ||
      (mmap.range().end() - first - element_size_) / stride < capacity() - 1) {
    fail(Status::invalid_value,
         "{} elements of {} bytes, aligned to {}, exceed the mmap's {} bytes", capacity(),
         element_size_, alignment, mmap.range().size);
  }
  first_address_ = first;
  stride_ = stride;
}

void BufferPool::stop() {
  require_all_returned();
  stride_ = 0;
}

void BufferPool::destroy() {
  stop();
  delete this;
}

Buffer* BufferPool::get() {
  if (stride_ == 0) {
    fail(Status::bad_state, "the pool is not started; call doca_buf_pool_start first");
  }
  if (available() == 0) return nullptr;
  const u64 address = first_address_ + (peek().index() * stride_);
  return &take(live(mmap_), {address, element_size_}, {address, 0});
}

}  // namespace softdpa::doca
