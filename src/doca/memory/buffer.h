#pragma once

#include <doca_buf.h>

#include <deque>
#include <vector>

#include "doca/memory/mmap.h"

namespace softdpa::doca {
class Buffer;
}

struct doca_buf : softdpa::Handle<softdpa::doca::Buffer> {};

namespace softdpa::doca {

class BufferStock;

/// A piece of an mmap with data somewhere inside it, and a link of a list of such.
class Buffer : public doca_buf {
 public:
  Buffer(BufferStock& stock, u32 index) : stock_(stock), index_(index) {}

  u32 index() const { return index_; }
  Mmap& mmap() const { return *mmap_; }
  const Range& extent() const { return extent_; }
  /// What a task reads of a source.
  const Range& data() const { return data_; }
  /// Where a task writes to a destination.
  Range tailroom() const { return {data_.end(), extent_.end() - data_.end()}; }

  /// Both fail with invalid_value unless each range lies within the one around it.
  void point_at(Range extent, Range data);
  void set_data(Range data);
  /// Counts `size` bytes of tailroom as data. Gives how many found no room.
  u64 append(u64 size);

  u16 references() const { return references_; }
  /// Of the whole list, of which this must be the first.
  void add_reference();
  void drop_reference();

  /// For a task in flight. A pinned buffer that is released stays out of its stock, and keeps its
  /// mmap, until the last pin goes. Tasks of several threads may pin one source.
  void pin() { pins_.fetch_add(1, std::memory_order_relaxed); }
  void unpin();

  Buffer* next() const { return next_; }
  bool is_first() const { return previous_ == nullptr; }
  Buffer& last();
  void chain(Buffer& list);
  void unchain(Buffer& rest);

  // Of the list from here on.
  u32 list_length() const;
  u64 list_data_size() const;
  u64 list_tailroom() const;

 private:
  friend class BufferStock;

  void require_first() const;
  void return_to_stock();

  BufferStock& stock_;
  const u32 index_;
  u16 references_ = 0;
  std::atomic<u32> pins_ = 0;
  Mmap* mmap_ = nullptr;
  Range extent_;
  Range data_;
  Buffer* next_ = nullptr;
  Buffer* previous_ = nullptr;
};

/// Like live(), but it refuses a buffer that has been released, too.
inline Buffer& live_buffer(const doca_buf* handle) {
  Buffer& buffer = live(handle);
  if (buffer.references() == 0) fail(Status::invalid_value, "the buffer was released");
  return buffer;
}

/// What inventories and pools share. It grows to the most buffers that were ever out at once.
class BufferStock : Pinned {
 public:
  u32 capacity() const { return capacity_; }
  u32 available() const { return capacity_ - (buffers_.size() - spare_.size()); }

  doca_data user_data{};

 protected:
  /// `kind` is a literal, such as "buffer pool".
  BufferStock(const char* kind, u64 capacity);
  ~BufferStock() = default;

  void expand(u64 count);
  /// The one that take() will give. There must be one available.
  Buffer& peek();
  /// If the ranges are refused, nothing is taken.
  Buffer& take(Mmap& mmap, Range extent, Range data);
  void require_all_returned() const;

 private:
  friend class Buffer;

  const char* const kind_;
  u32 capacity_ = 0;
  std::deque<Buffer> buffers_;
  std::vector<Buffer*> spare_;
};

}  // namespace softdpa::doca
