#pragma once

#include <memory>
#include <utility>

#include "base/types.h"

namespace softdpa {

/// A queue in a ring that doubles when it is full, so it takes nothing while unused and stops
/// allocating once it has seen its peak. Elements are reused, not destroyed: one that owns a buffer
/// still has it when push() hands it out again.
template <class T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  u32 size() const { return size_; }

  /// Counted from the oldest.
  T& operator[](u32 position) { return slots_[(head_ + position) & (capacity_ - 1)]; }
  const T& operator[](u32 position) const { return slots_[(head_ + position) & (capacity_ - 1)]; }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }

  /// The new last element, with whatever it held before. Earlier references may no longer be valid.
  T& push() {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    return (*this)[size_++];
  }
  void push(T value) { push() = std::move(value); }

  void pop() {
    ++head_;
    --size_;
  }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow() {
    const u32 capacity = capacity_ == 0 ? 2 : 2 * capacity_;
    auto slots = std::make_unique<T[]>(capacity);
    for (u32 i = 0; i < size_; ++i) slots[i] = std::move((*this)[i]);
    slots_ = std::move(slots);
    capacity_ = capacity;
    head_ = 0;
  }

  std::unique_ptr<T[]> slots_;
  u32 capacity_ = 0;
  u32 head_ = 0;
  u32 size_ = 0;
};

}  // namespace softdpa
