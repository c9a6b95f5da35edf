#include "doca/verbs/doorbells.h"

#include "base/thread.h"

namespace softdpa::doca {
namespace {

constexpr std::chrono::microseconds shortest_doze{10};
constexpr std::chrono::microseconds longest_doze{1000};

}  // namespace

DoorbellWatcher::~DoorbellWatcher() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void DoorbellWatcher::watch(QpRings& rings) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = start_service_thread("softdpa-bells", [this] { run(); });
  rung_.emplace(&rings, 0);
  changed_.notify_one();
}

void DoorbellWatcher::forget(QpRings& rings) {
  const std::lock_guard lock(mutex_);
  rung_.erase(&rings);
}

void DoorbellWatcher::run() {
  std::unique_lock lock(mutex_);
  for (auto doze = shortest_doze; !ending_;) {
    doze = look() ? shortest_doze : std::min(doze + doze / 8, longest_doze);
    if (rung_.empty()) {
      changed_.wait(lock);
    } else {
      changed_.wait_for(lock, doze);
    }
  }
}

bool DoorbellWatcher::look() {
  bool found = false;
  for (auto& [rings, rung] : rung_) {
    nic::Place word = rings->memory.doorbell();
    word.address += offsetof(nic::DoorbellRecord, send);
    const u16 producer = nic::read_counter(word).value_or(rung);
    if (producer != rung && rings->qp.ring(producer) == Status::ok) {
      rung = producer;
      found = true;
    }
    rings->qp.receives_posted();
  }
  return found;
}

}  // namespace softdpa::doca
