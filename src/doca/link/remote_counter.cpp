#include "doca/link/remote_counter.h"

#include "base/thread.h"

namespace softdpa::doca {
namespace {

constexpr std::chrono::microseconds shortest_refresh_pause(20);
constexpr std::chrono::microseconds longest_refresh_pause(1000);

}  // namespace

RemoteCounter::RemoteCounter(Hub& hub, const Descriptor& descriptor)
    : memory_(hub, descriptor),
      address_(descriptor.range.address),
      thread_(start_service_thread("softdpa-event", [this] { keep_refreshing(); })) {}

RemoteCounter::~RemoteCounter() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

u64 RemoteCounter::get() {
  // Unlike a read, an atomic cannot see half of an update.
  return add(0);
}

void RemoteCounter::set(u64 value) {
  memory_.write(address_, {reinterpret_cast<const u8*>(&value), sizeof value});
}

u64 RemoteCounter::add(u64 addend) {
  return memory_.fetch_add(address_, addend);
}

dpa::Counter& RemoteCounter::watch() {
  const std::lock_guard lock(mutex_);
  refresh();
  ++watchers_;
  changed_.notify_one();
  return mirror_;
}

void RemoteCounter::refresh() {
  try {
    mirror_.set(get());
  } catch (const Error& error) {
    mirror_.abandon(error.what());
  }
}

void RemoteCounter::keep_refreshing() {
  std::unique_lock lock(mutex_);
  std::chrono::microseconds pause = shortest_refresh_pause;
  while (!closing_) {
    if (watchers_ == 0) {
      changed_.wait(lock);
      pause = shortest_refresh_pause;
    } else if (changed_.wait_for(lock, pause) == std::cv_status::timeout) {
      refresh();
      pause = std::min(2 * pause, longest_refresh_pause);
    }
  }
}

}  // namespace softdpa::doca
