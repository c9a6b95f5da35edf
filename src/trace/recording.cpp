#include "trace/recording.h"

#include <utility>

#include "base/clock.h"
#include "trace/ring.h"
#include "trace/strand.h"

namespace softdpa::trace {
namespace {

std::atomic<RingWriter*> chosen_ring;
thread_local EventId blamed_event = 0;

}  // namespace

std::atomic<bool> records_all;

void record_into(RingWriter* ring, bool only_critical) {
  chosen_ring = ring;
  records_all = ring != nullptr && !only_critical;
}

RingWriter* current_ring() {
  return chosen_ring;
}

EventId mark(std::string_view track, std::string_view name, Event event) {
  RingWriter* const ring = current_ring();
  if (ring == nullptr || (!event.is_critical() && !is_on())) return 0;
  event.track = ring->name(track);
  event.name = ring->name(name, event.kind == Kind::finding);
  event.time = HostClock().now().count();
  return ring->add(event);
}

EventId given_cause() {
  return blamed_event;
}

EventId cause() {
  if (!is_on()) return 0;
  return blamed_event != 0 ? blamed_event : Strand::current().innermost();
}

EventId Because::exchange(EventId event) {
  return std::exchange(blamed_event, event);
}

}  // namespace softdpa::trace
