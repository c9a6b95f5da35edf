#include "dpa/eu_pool.h"

#include <algorithm>

namespace softdpa::dpa {

void EuPool::acquire(const card::EuSet& eus, Grant grant) {
  std::unique_lock lock(mutex_);
  const card::EuSet free = eus & ~held_;
  if (free.none()) {
    requests_.push_back({eus, std::move(grant)});
    return;
  }
  u32 eu = 0;
  while (!free[eu]) ++eu;
  held_.set(eu);
  lock.unlock();
  grant(eu);
}

void EuPool::release(u32 eu) {
  std::unique_lock lock(mutex_);
  const auto next =
      std::ranges::find_if(requests_, [&](const Request& request) { return request.eus[eu]; });
  if (next == requests_.end()) {
    held_.reset(eu);
    return;
  }
  const Grant grant = std::move(next->grant);
  requests_.erase(next);
  lock.unlock();
  grant(eu);
}

}  // namespace softdpa::dpa
