#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/status.h"
#include "nic/mutex.h"

namespace softdpa::dpa {

/// What Flex IO's device code names by a small number. Safe from any thread.
template <class T>
class NumberTable : Pinned {
 public:
  static constexpr size_t remembered = 4096;

  /// Has a value in the table for as long as it exists.
  class Entry : Pinned {
   public:
    Entry(NumberTable& table, u32 number, T value) : table_(table), number_(number) {
      const std::lock_guard lock(table_.mutex_);
      table_.values_[number] = value;
    }
    /// Picks a number of 16 bits. Fails with no_memory.
    Entry(NumberTable& table, T value) : table_(table), number_(table.add(value)) {}
    /// Waits for a use that is under way.
    ~Entry() { table_.remove(number_); }

    u32 number() const { return number_; }

   private:
    NumberTable& table_;
    const u32 number_;
  };

  /// Calls `user` with the value, under the table's lock, unless its entry is gone. False if the
  /// number never had one, or not among the last `remembered` that went.
  template <class User>
  bool use(u32 number, const User& user) {
    const std::lock_guard lock(mutex_);
    const auto found = values_.find(number);
    if (found == values_.end()) return false;
    if (const std::optional<T>& value = found->second) user(*value);
    return true;
  }

  std::optional<T> find(u32 number) {
    std::optional<T> copy;
    use(number, [&](const T& value) { copy = value; });
    return copy;
  }

 private:
  static constexpr u32 max_picked = 0xffff;

  u32 add(T value) {
    const std::lock_guard lock(mutex_);
    for (u32 tries = 0; tries < max_picked; ++tries) {
      last_picked_ = last_picked_ % max_picked + 1;
      if (values_[last_picked_]) continue;
      values_[last_picked_] = value;
      return last_picked_;
    }
    fail(Status::no_memory, "the process already has {} of these", max_picked);
  }

  void remove(u32 number) {
    const std::lock_guard lock(mutex_);
    values_[number].reset();
    gone_.push_back(number);
    if (gone_.size() <= remembered) return;
    const auto oldest = values_.find(gone_.front());
    if (oldest != values_.end() && !oldest->second) values_.erase(oldest);
    gone_.pop_front();
  }

  nic::Mutex mutex_;
  std::unordered_map<u32, std::optional<T>> values_;
  std::deque<u32> gone_;
  u32 last_picked_ = 0;
};

}  // namespace softdpa::dpa
