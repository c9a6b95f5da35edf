#pragma once

#include <chrono>
#include <condition_variable>
#include <utility>

#include "nic/mutex.h"

namespace softdpa::dpa {

/// The scheduler's lock, with the place where its host threads sleep. The other calls need it held.
class WorkLock : Pinned {
 public:
  void lock() { mutex_.lock(); }
  void unlock() {
    const bool calls = std::exchange(calls_sleeper_, false);
    mutex_.unlock();
    if (calls) called_.notify_one();
  }

  /// Wakes one at the next unlock(). Any sooner, it might take our CPU and then spin for the lock.
  void call_sleeper() { calls_sleeper_ = true; }
  void call_all_sleepers() { called_.notify_all(); }

  /// Both may return early.
  void sleep() {
    if (!std::exchange(calls_sleeper_, false)) called_.wait(mutex_);
  }
  void sleep_for(std::chrono::microseconds time) {
    if (!std::exchange(calls_sleeper_, false)) called_.wait_for(mutex_, time);
  }

 private:
  nic::Mutex mutex_;
  bool calls_sleeper_ = false;
  std::condition_variable_any called_;
};

}  // namespace softdpa::dpa
