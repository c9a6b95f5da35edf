#include "nic/impairment.h"

#include "base/director.h"

namespace softdpa::nic {
namespace {

/// Like a switch, we drop what does not fit.
constexpr size_t max_held_packets = 16384;
constexpr u32 max_reordering_ns = 200'000;
/// With so many held, a stream is delayed no further.
constexpr size_t most_jittered_packets = 256;

bool asks_for_bad_link(const Settings& settings) {
  return settings.link_loss > 0 || settings.link_duplicate > 0 || settings.link_reorder > 0 ||
         settings.link_delay > 0 || settings.link_dead_after > 0 || settings.link_not_ready > 0 ||
         settings.peer_dies_after > 0;
}

u64 longest_jitter_of(const Environment& environment) {
  return environment.director == nullptr ? 0 : environment.director->temperament().longest_delay;
}

}  // namespace

Impairment::Impairment(const Environment& environment, u64 seed)
    : settings_(environment.settings),
      is_bad_(asks_for_bad_link(settings_)),
      longest_jitter_(longest_jitter_of(environment)),
      random_(seed) {}

bool Impairment::is_wanted(const Environment& environment) {
  return asks_for_bad_link(environment.settings) || longest_jitter_of(environment) != 0;
}

bool Impairment::happens(double percent) {
  return percent > 0 && static_cast<double>(random_.below(100'000'000)) < percent * 1e6;
}

Nanoseconds Impairment::jittered(u32 qp, Nanoseconds now) {
  if (longest_jitter_ == 0) return now;
  if (held_.empty()) last_due_.clear();
  const Nanoseconds delay(held_.size() < most_jittered_packets ? random_.spread(longest_jitter_)
                                                               : 0);
  Nanoseconds& last = last_due_[qp];
  return last = std::max(last, now + delay);
}

[[gnu::noinline]] void Impairment::take(const Arrival& arrival, Nanoseconds now) {
  ++packets_;
  if (settings_.link_dead_after != 0 && packets_ > settings_.link_dead_after) return;
  if (has_killed_peers() || happens(settings_.link_loss)) return;
  now = jittered(arrival.packet.dest_qp, now);
  const u8* const start = arrival.payload - prefix_size(arrival.packet);
  for (u32 copies = happens(settings_.link_duplicate) ? 2 : 1; copies > 0; --copies) {
    if (held_.size() == max_held_packets) return;
    Nanoseconds due = now + std::chrono::microseconds(settings_.link_delay);
    if (happens(settings_.link_reorder)) due += Nanoseconds(1 + random_.below(max_reordering_ns));
    held_.emplace(due, Held{arrival, {start, arrival.payload + arrival.packet.length}});
  }
}

}  // namespace softdpa::nic
