#include "doca/memory/buffer.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace softdpa::doca {
namespace {

void require_inside(const Range& part, const Range& whole, const char* name) {
  if (whole.contains(part)) return;
  fail(Status::invalid_value, "{} bytes at {:#x} do not lie inside the {}, {} bytes at {:#x}",
       part.size, part.address, name, whole.size, whole.address);
}

}  // namespace

void Buffer::point_at(Range extent, Range data) {
  require_inside(extent, mmap_->range(), "mmap");
  require_inside(data, extent, "buffer");
  extent_ = extent;
  data_ = data;
}

void Buffer::set_data(Range data) {
  require_inside(data, extent_, "buffer");
  data_ = data;
}

void Buffer::require_first() const {
  if (!is_first()) fail(Status::not_permitted, "the buffer is not the first of its list");
}

void Buffer::add_reference() {
  require_first();
  for (const Buffer* link = this; link != nullptr; link = link->next_) {
    if (link->references_ == std::numeric_limits<u16>::max()) {
      fail(Status::too_big, "the buffer already has {} references", link->references_);
    }
  }
  for (Buffer* link = this; link != nullptr; link = link->next_) ++link->references_;
}

void Buffer::drop_reference() {
  require_first();
  for (Buffer* next = this; next != nullptr;) {
    Buffer& link = *std::exchange(next, next->next_);
    if (--link.references_ != 0) continue;
    if (link.previous_ != nullptr) link.previous_->next_ = link.next_;
    if (link.next_ != nullptr) link.next_->previous_ = link.previous_;
    link.next_ = link.previous_ = nullptr;
    if (link.pins_.load(std::memory_order_relaxed) == 0) link.return_to_stock();
  }
}

void Buffer::unpin() {
  if (pins_.fetch_sub(1, std::memory_order_relaxed) == 1 && references_ == 0) return_to_stock();
}

void Buffer::return_to_stock() {
  mmap_->count_buffers(-1);
  stock_.spare_.push_back(this);
}

Buffer& Buffer::last() {
  Buffer* link = this;
  while (link->next_ != nullptr) link = link->next_;
  return *link;
}

void Buffer::chain(Buffer& list) {
  require_first();
  list.require_first();
  if (&list == this) fail(Status::not_permitted, "a list cannot be chained to itself");
  list.previous_ = &last();
  list.previous_->next_ = &list;
}

void Buffer::unchain(Buffer& rest) {
  for (Buffer* link = this; link != nullptr; link = link->next_) {
    if (link->next_ != &rest) continue;
    link->next_ = rest.previous_ = nullptr;
    return;
  }
  fail(Status::invalid_value, "the second buffer does not follow the first in a list");
}

u32 Buffer::list_length() const {
  u32 length = 0;
  for (const Buffer* link = this; link != nullptr; link = link->next_) ++length;
  return length;
}

u64 Buffer::list_data_size() const {
  u64 size = 0;
  for (const Buffer* link = this; link != nullptr; link = link->next_) size += link->data_.size;
  return size;
}

u64 Buffer::list_tailroom() const {
  u64 size = 0;
  for (const Buffer* link = this; link != nullptr; link = link->next_)
    size += link->tailroom().size;
  return size;
}

u64 Buffer::append(u64 size) {
  const u64 part = std::min(size, tailroom().size);
  data_.size += part;
  return size - part;
}

BufferStock::BufferStock(const char* kind, u64 capacity) : kind_(kind) {
  expand(capacity);
}

void BufferStock::expand(u64 count) {
  if (count == 0 || count > std::numeric_limits<u32>::max() - capacity_) {
    fail(Status::invalid_value, "a {} cannot be given {} elements", kind_, count);
  }
  capacity_ += count;
}

Buffer& BufferStock::peek() {
  if (spare_.empty()) spare_.push_back(&buffers_.emplace_back(*this, buffers_.size()));
  return *spare_.back();
}

Buffer& BufferStock::take(Mmap& mmap, Range extent, Range data) {
  mmap.require_started();
  Buffer& buffer = peek();
  buffer.mmap_ = &mmap;
  buffer.point_at(extent, data);
  buffer.references_ = 1;
  spare_.pop_back();
  mmap.count_buffers(1);
  return buffer;
}

void BufferStock::require_all_returned() const {
  if (available() == capacity_) return;
  const auto pinned = std::ranges::count_if(buffers_, [](const Buffer& buffer) {
    return buffer.pins_.load(std::memory_order_relaxed) != 0;
  });
  if (pinned != 0) {
    fail(Status::in_use,
         "tasks in flight still use {} buffers of the {}; call doca_pe_progress until their "
         "callbacks have run",
         pinned, kind_);
  }
  fail(Status::in_use, "{} buffers of the {} are still out; call doca_buf_dec_refcount on each",
       capacity_ - available(), kind_);
}

}  // namespace softdpa::doca
