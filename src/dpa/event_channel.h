#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "base/types.h"

namespace softdpa::dpa {

/// The IDs of the completion contexts that have woken a thread. Safe from any thread.
class EventChannel : Pinned {
 public:
  /// An ID that is waiting already is not added again.
  void post(u32 id) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::find(ids_, id) == ids_.end()) ids_.push_back(id);
  }

  std::optional<u32> take() {
    const std::lock_guard lock(mutex_);
    if (ids_.empty()) return std::nullopt;
    const u32 id = ids_.front();
    ids_.pop_front();
    return id;
  }

  std::atomic<u32> members = 0;  ///< Started completion contexts.

 private:
  std::mutex mutex_;
  std::deque<u32> ids_;
};

}  // namespace softdpa::dpa
