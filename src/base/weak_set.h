#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <vector>

namespace softdpa {

/// A set that does not keep its members alive. Safe from any thread.
template <class T>
class WeakSet {
 public:
  void insert(const std::shared_ptr<T>& member) {
    const std::lock_guard lock(mutex_);
    members_.insert(member);
    if (members_.size() <= 2 * size_after_pruning_) return;
    std::erase_if(members_, [](const std::weak_ptr<T>& known) { return known.expired(); });
    size_after_pruning_ = members_.size();
  }

  bool contains(const std::shared_ptr<T>& member) const {
    const std::lock_guard lock(mutex_);
    return members_.contains(member);
  }

  std::vector<std::shared_ptr<T>> all() const {
    std::vector<std::shared_ptr<T>> alive;
    const std::lock_guard lock(mutex_);
    for (const std::weak_ptr<T>& known : members_) {
      if (std::shared_ptr<T> member = known.lock()) alive.push_back(std::move(member));
    }
    return alive;
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::weak_ptr<T>, std::owner_less<>> members_;
  size_t size_after_pruning_ = 0;
};

}  // namespace softdpa
