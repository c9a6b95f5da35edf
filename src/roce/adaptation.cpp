#include "roce/adaptation.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace softdpa::roce {
namespace {

using namespace std::chrono_literals;

/// The window may grow to a quarter of the peer's socket, within these. One holds the lesser under
/// Linux's usual limit, with room to spare.
constexpr u32 least_max_window = 256 * KiB;
constexpr u32 greatest_max_window = MiB;
constexpr u32 read_piece_bytes = 128 * KiB;
constexpr u32 min_window = 4;
constexpr u32 first_window = 16;

constexpr Nanoseconds first_timeout = 20ms;
constexpr Nanoseconds min_timeout = 2ms;
constexpr Nanoseconds max_timeout = 128ms;
constexpr u32 max_backoff = 10;
/// Programs choose their timeouts for cards, and this peer may be a process on a busy machine.
constexpr Nanoseconds min_patience = 500ms;

}  // namespace

Adaptation::Adaptation(u32 log_mtu, u32 capacity)
    : read_piece_(read_piece_bytes >> log_mtu),
      max_window_(std::clamp(capacity / 4, least_max_window, greatest_max_window) >> log_mtu),
      window_(first_window),
      threshold_(max_window_) {}

void Adaptation::adjust(RetryPolicy& policy, Requester::Limits& limits) {
  patience_ = std::max(policy.timeout, min_patience);
  const Nanoseconds usual =
      smoothed_ == 0ns ? first_timeout : std::max(min_timeout, smoothed_ + 4 * variation_);
  policy.timeout = std::min(usual * (1 << backoff_), std::max(usual, max_timeout));
  limits.window = window_;
  limits.packets_per_ack = std::bit_floor(window_ / 4);
  // A responder sends all that it is asked for at once.
  limits.read_piece = read_piece_;
}

void Adaptation::sending(const Marks& marks, Nanoseconds now) {
  if (marks.unacked == marks.highest) silent_since_ = now;
  if (marks.next != marks.highest) {
    timed_since_ = never;  // An answer could be to either copy.
  } else if (timed_since_ == never) {
    timed_ = marks.next;
    timed_since_ = now;
  }
}

void Adaptation::answered(const Marks& before, const Marks& after, Nanoseconds now) {
  if (after.unacked == before.unacked && after.next == before.next) return;  // Old news.
  silent_since_ = now;
  if (timed_since_ != never && after.unacked > timed_)
    measure(now - std::exchange(timed_since_, never));
  if (before_expiry_ && after.unacked > before.next) {
    window_ = before_expiry_->window;
    threshold_ = before_expiry_->threshold;
    before_expiry_.reset();
    calm_from_ = 0;
    return;
  }
  after.next < before.next ? congested(after) : grow(after.unacked - before.unacked);
}

void Adaptation::congested(const Marks& marks) {
  before_expiry_.reset();
  if (marks.unacked < calm_from_) return;
  calm_from_ = marks.highest;
  threshold_ = window_ = std::max(window_ / 2, min_window);
  credit_ = 0;
}

bool Adaptation::expired(const Marks& marks, Nanoseconds now) {
  const std::optional<Sizes> sizes =
      marks.unacked < calm_from_ ? before_expiry_ : Sizes{window_, threshold_};
  congested(marks);
  before_expiry_ = sizes;
  window_ = min_window;
  backoff_ = std::min(backoff_ + 1, max_backoff);
  if (now - silent_since_ < patience_) return false;
  silent_since_ = now;
  return true;
}

void Adaptation::measure(Nanoseconds round_trip) {
  round_trip = std::max(round_trip, 1ns);
  const bool first = smoothed_ == 0ns;
  variation_ = first ? round_trip / 2 : (3 * variation_ + abs(smoothed_ - round_trip)) / 4;
  smoothed_ = first ? round_trip : (7 * smoothed_ + round_trip) / 8;
  backoff_ = 0;
}

void Adaptation::grow(u64 packets) {
  if (window_ < threshold_) {
    window_ = std::min<u64>(window_ + packets, threshold_);
    return;
  }
  credit_ += packets;
  if (credit_ < window_) return;
  credit_ -= window_;
  window_ = std::min(window_ + 1, max_window_);
}

}  // namespace softdpa::roce
