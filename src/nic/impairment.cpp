#include "nic/impairment.h"

namespace softdpa::nic {
namespace {

/// Like a switch, we drop what does not fit.
constexpr size_t max_held_packets = 16384;
constexpr u32 max_reordering_ns = 200'000;

}  // namespace

bool Impairment::is_wanted(const Settings& settings) {
  return settings.link_loss > 0 || settings.link_duplicate > 0 || settings.link_reorder > 0 ||
         settings.link_delay > 0 || settings.link_dead_after > 0;
}

bool Impairment::happens(double percent) {
  return percent > 0 && std::uniform_real_distribution(0.0, 100.0)(random_) < percent;
}

[[gnu::noinline]] void Impairment::take(const Arrival& arrival, Nanoseconds now) {
  if (settings_.link_dead_after != 0 && ++packets_ > settings_.link_dead_after) return;
  if (happens(settings_.link_loss)) return;
  const u8* const start = arrival.payload - prefix_size(arrival.packet);
  for (u32 copies = happens(settings_.link_duplicate) ? 2 : 1; copies > 0; --copies) {
    if (held_.size() == max_held_packets) return;
    Nanoseconds due = now + std::chrono::microseconds(settings_.link_delay);
    if (happens(settings_.link_reorder)) due += Nanoseconds(1 + random_() % max_reordering_ns);
    held_.emplace(due, Held{arrival, {start, arrival.payload + arrival.packet.length}});
  }
}

}  // namespace softdpa::nic
