#include "dpa/eu_pool.h"

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace softdpa::dpa {
namespace {

constexpr const char* eu_resource = "eus";

}  // namespace

/// Nobody tells us when a lock is given up, so this waits as a spinning thread does.
class EuPool::Retry final : public Task {
 public:
  explicit Retry(EuPool& pool) : pool_(pool) {}
  Slice run() override { return {pool_.retry(), engine::Activity::waiting}; }

 private:
  EuPool& pool_;
};

void EuPool::share(card::Home& home, Scheduler& scheduler) {
  home_ = &home;
  scheduler_ = &scheduler;
}

void EuPool::acquire(const card::EuSet& eus, Grant grant) {
  Lock lock(mutex_);
  if (const std::optional<u32> eu = take(eus)) {
    lock.unlock();
    return grant(*eu);
  }
  requests_.push_back({eus, std::move(grant)});
  if ((eus & ~held_).none() || std::exchange(retrying_, true)) return;
  lock.unlock();
  scheduler_->submit(std::make_shared<Retry>(*this));
}

std::optional<u32> EuPool::take(const card::EuSet& eus) {
  card::EuSet free = eus & ~held_;
  for (u32 eu = 0; free.any(); free.reset(eu++)) {
    while (!free[eu]) ++eu;
    if (!tested_[eu] && !claim(eu)) continue;
    tested_.set(eu);
    held_.set(eu);
    return eu;
  }
  return std::nullopt;
}

bool EuPool::claim(u32 slot) {
  if (home_ == nullptr || claims_[slot]) return true;
  try {
    claims_[slot] = home_->claim(eu_resource, slot);
    return claims_[slot] != nullptr;
  } catch (const Error&) {
    return true;  // With no home, no other process shares the card.
  }
}

bool EuPool::retry() {
  Lock lock(mutex_);
  for (auto request = requests_.begin(); request != requests_.end(); ++request) {
    const std::optional<u32> eu = take(request->eus);
    if (!eu) continue;
    const Grant grant = std::move(request->grant);
    requests_.erase(request);
    lock.unlock();
    grant(*eu);
    return true;
  }
  retrying_ = std::ranges::any_of(
      requests_, [&](const Request& request) { return (request.eus & ~held_).any(); });
  return retrying_;
}

void EuPool::release(u32 eu) {
  Lock lock(mutex_);
  claims_[card::max_eus + eu].reset();
  claims_[eu].reset();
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

void EuPool::begin_survey() {
  const Lock lock(mutex_);
  tested_.reset();
}

bool EuPool::confirm(u32 eu, bool stuck) {
  const Lock lock(mutex_);
  if (!held_[eu]) return true;
  if (!claim(eu)) return false;
  if (stuck) {
    claim(card::max_eus + eu);
  } else {
    claims_[card::max_eus + eu].reset();
  }
  return true;
}

std::optional<EuPool::Holder> EuPool::stuck_holder(const card::EuSet& eus) {
  std::optional<Holder> first;
  for (u32 eu = 0; eu < card::max_eus && home_ != nullptr; ++eu) {
    if (!eus[eu]) continue;
    const std::optional<pid_t> process = home_->holder(eu_resource, card::max_eus + eu);
    if (!process) return std::nullopt;
    if (!first) first = {eu, *process};
  }
  return first;
}

Finding starved_finding(std::string_view thread, const card::EuSet& eus) {
  return {Rule::eu_starved,
          fmt::format("{} is pinned to EU {}, which another thread never gives up", thread,
                      card::to_string(eus)),
          {},
          "pin them to different EUs, or have the holder reschedule; a card never preempts"};
}

}  // namespace softdpa::dpa
