#pragma once

#include <unistd.h>

#include <deque>
#include <mutex>
#include <optional>

#include "base/file.h"

namespace softdpa::nic {

/// A descriptor that can be made readable, and unreadable again.
class ReadyFlag {
 public:
  ReadyFlag();

  int fd() const { return reader_.get(); }
  /// Not thread-safe. It never blocks, and is no cancellation point, so a sink may call it.
  void set(bool ready);
  /// Blocks as a read() of the descriptor would: it heeds O_NONBLOCK, signals and cancellation.
  /// Returns false, with errno set, if that read would have failed.
  bool wait() const;

 private:
  Fd reader_;
  Fd writer_;
  const pid_t owner_ = getpid();
  bool ready_ = false;
};

/// Events on their way from a sink to the application, with a descriptor that is readable exactly
/// while there are some. Safe from any thread.
template <class T>
class EventQueue {
 public:
  int fd() const { return flag_.fd(); }

  void push(T event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(std::move(event));
    flag_.set(true);
  }

  /// `taken` sees the event while it cannot be withdrawn.
  template <class Taken>
  std::optional<T> try_pop(const Taken& taken) {
    const std::lock_guard lock(mutex_);
    if (events_.empty()) return std::nullopt;
    std::optional<T> event = std::move(events_.front());
    events_.pop_front();
    flag_.set(!events_.empty());
    taken(*event);
    return event;
  }
  std::optional<T> try_pop() {
    return try_pop([](const T&) {});
  }

  /// Gives nothing, with errno set, as ReadyFlag::wait() says.
  template <class Taken>
  std::optional<T> pop(const Taken& taken) {
    do {
      if (std::optional<T> event = try_pop(taken)) return event;
    } while (flag_.wait());
    return std::nullopt;
  }

  /// Takes out the events that match, as when their object is destroyed.
  template <class Matches>
  std::deque<T> withdraw(const Matches& matches) {
    const std::lock_guard lock(mutex_);
    std::deque<T> withdrawn;
    for (T& event : std::exchange(events_, {}))
      (matches(event) ? withdrawn : events_).push_back(std::move(event));
    flag_.set(!events_.empty());
    return withdrawn;
  }

 private:
  std::mutex mutex_;
  std::deque<T> events_;
  ReadyFlag flag_;
};

}  // namespace softdpa::nic
