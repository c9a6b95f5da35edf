// Where a process's events go. A data path tests is_on(), and calls nothing more unless that holds.
#pragma once

#include <atomic>

#include "trace/event.h"

namespace softdpa::trace {

class RingWriter;

extern std::atomic<bool> records_all;

/// Whether events are recorded that are not critical.
inline bool is_on() {
  return records_all.load(std::memory_order_relaxed);
}

/// `ring` must last for good. Null stops the recording.
void record_into(RingWriter* ring, bool only_critical = false);
/// Null if nothing is recorded.
RingWriter* current_ring();

/// Records a mark on a track that any thread may use, if that kind is wanted. It gets the time.
EventId mark(std::string_view track, std::string_view name, Event event);

/// That of this host thread's innermost Because, or 0.
EventId given_cause();
/// The event that is to blame for what this host thread does now, or 0: the given one, or else the
/// call or the activation that it is in.
EventId cause();

/// For a scope. With 0 it does nothing.
class Because : Pinned {
 public:
  explicit Because(EventId event) : event_(event) {
    if (event_ != 0) [[unlikely]]
      outer_ = exchange(event_);
  }
  ~Because() {
    if (event_ != 0) [[unlikely]]
      exchange(outer_);
  }

 private:
  static EventId exchange(EventId event);

  const EventId event_;
  EventId outer_ = 0;
};

}  // namespace softdpa::trace
