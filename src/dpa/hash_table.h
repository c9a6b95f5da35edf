#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/types.h"

namespace softdpa::dpa {

/// A table that device code uses through services. Safe from any thread.
class HashTable : Pinned {
 public:
  static constexpr const char* kind = "hash table";

  explicit HashTable(u64 capacity) : capacity_(capacity) {}

  u64 capacity() const { return capacity_; }

  /// False if the key is new and the table is full.
  bool add(u32 key, u64 value) {
    const std::lock_guard lock(mutex_);
    if (values_.size() == capacity_ && !values_.contains(key)) return false;
    values_[key] = value;
    return true;
  }

  void remove(u32 key) {
    const std::lock_guard lock(mutex_);
    values_.erase(key);
  }

  std::optional<u64> find(u32 key) const {
    const std::lock_guard lock(mutex_);
    const auto entry = values_.find(key);
    return entry == values_.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  const u64 capacity_;
  mutable std::mutex mutex_;
  std::unordered_map<u32, u64> values_;
};

}  // namespace softdpa::dpa
