#include "trace/strand.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "trace/ring.h"

namespace softdpa::trace {
namespace {

/// A call that takes longer has waited or worked, whatever else is known of it.
constexpr u64 longest_idle_call = 200'000;

thread_local Strand* lent_strand = nullptr;
thread_local Strand own_strand;

u64 event_time() {
  return HostClock().now().count();
}

}  // namespace

Strand& Strand::current() {
  if (lent_strand != nullptr) return *lent_strand;
  if (!own_strand.is_started()) {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    own_strand.start(fmt::format("host: {} {}", name.data(), gettid()));
  }
  return own_strand;
}

Strand* Strand::make_current(Strand* strand) {
  return std::exchange(lent_strand, strand);
}

void Strand::start(std::string_view track, u32 subject) {
  *this = {};
  ring_ = current_ring();
  track_ = ring_ != nullptr ? ring_->name(track) : 0;
  subject_ = subject;
}

void Strand::enter(const Call& call) {
  if (depth_ != 0 && depth_ <= frames_.size() && !frames_[depth_ - 1].has_acted) innermost();
  if (depth_++ >= frames_.size()) return;
  const Frame& frame = frames_[depth_ - 1] = {call, event_time(), true};
  if (!is_recent(call)) return show();
  if (!repeated_.empty()) return;
  repeated_ = call.name;
  repeats_ = 0;
  repeats_end_ = frame.time;
  write(repeated_, {.time = frame.time, .kind = Kind::repeats, .phase = Phase::begin});
}

void Strand::leave(bool acted, u64 result) {
  if (depth_ == 0) return;
  if (depth_ > frames_.size()) {
    --depth_;
    return;
  }
  const Frame& frame = frames_[depth_ - 1];
  const u64 now = event_time();
  acted = acted || frame.has_acted || now - frame.time > longest_idle_call;
  if (frame.is_held && !acted) {
    ++repeats_;
    repeats_end_ = now;
  } else {
    show();
    end_repeats();
    write(frame.call.name,
          {.time = now, .values = {result}, .kind = frame.call.kind, .phase = Phase::end});
    if (acted) recent_count_ = 0;
    if (!acted) recent_[recent_count_++ % recent_.size()] = frame.call;
  }
  --depth_;
}

EventId Strand::record(std::string_view name, Event event) {
  innermost();
  event.time = event_time();
  return write(name, event);
}

EventId Strand::innermost() {
  show();
  end_repeats();
  recent_count_ = 0;
  if (depth_ == 0) return outermost_;
  Frame& frame = frames_[std::min(depth_, frames_.size()) - 1];
  frame.has_acted = true;
  return frame.id;
}

bool Strand::is_recent(const Call& call) const {
  return std::any_of(recent_.begin(), recent_.begin() + std::min(recent_count_, recent_.size()),
                     [&](const Call& known) {
                       return known.site == call.site && known.name.data() == call.name.data();
                     });
}

void Strand::show() {
  if (depth_ == 0 || depth_ > frames_.size()) return;
  Frame& frame = frames_[depth_ - 1];
  if (!std::exchange(frame.is_held, false)) return;
  end_repeats();
  frame.id = write(frame.call.name, {.time = frame.time,
                                     .values = {frame.call.site, frame.call.argument},
                                     .kind = frame.call.kind,
                                     .phase = Phase::begin});
}

void Strand::end_repeats() {
  if (repeated_.empty()) return;
  write(std::exchange(repeated_, {}),
        {.time = repeats_end_, .values = {repeats_}, .kind = Kind::repeats, .phase = Phase::end});
}

EventId Strand::write(std::string_view name, Event event) {
  if (ring_ == nullptr || !is_started()) return 0;
  event.name = ring_->name(name);
  event.track = track_;
  if (event.subject == 0) event.subject = subject_;
  return ring_->add(event);
}

}  // namespace softdpa::trace
