#include "profile/crowd.h"

#include <algorithm>
#include <utility>

namespace softdpa::profile {
namespace {

/// A thread whose clock lags must not make us remember all that ever ran.
constexpr size_t most_ended_seats = 512;

/// Adds up the users of each unit, as one thread sees them.
class Census {
 public:
  Census(const Crowd::Seat& self, const std::optional<Crowd::Appetite>& appetite)
      : self_(self), appetite_(appetite.value_or(Crowd::Appetite{})), first_id_(self.id) {
    users_.fill(1);
    among_ranks_.fill(1);
  }

  /// `presence` is for how much of the time in question it is there.
  void count(const Crowd::Seat& other, double presence) {
    const bool is_fellow_rank = other.launch == self_.launch;
    const bool shares_core = other.eu / eus_per_core == self_.eu / eus_per_core;
    if (is_fellow_rank && other.appetite) ++seen_ranks_;
    if (presence <= 0) return;
    first_id_ = std::min(first_id_, other.id);
    for (size_t unit = 0; unit < users_.size(); ++unit) {
      const bool meets = shares_core || static_cast<Unit>(unit) != Unit::core;
      if (is_fellow_rank && !other.appetite) {
        unseen_ranks_[unit] += meets ? 1 : 0;
        continue;
      }
      const double weight =
          presence * (other.appetite ? relative((*other.appetite)[unit], unit) : 1);
      if (meets) users_[unit] += weight;
      if (is_fellow_rank) among_ranks_[unit] += weight;
    }
  }

  Crowd::Company result() const {
    Crowd::Company company{users_, first_id_};
    for (size_t unit = 0; unit < users_.size(); ++unit)
      company.users[unit] += unseen_ranks_[unit] * among_ranks_[unit] / seen_ranks_;
    return company;
  }

 private:
  /// A unit is shared fairly, so a heavier user takes no more of it than we do.
  double relative(double theirs, size_t unit) const {
    if (theirs <= 0) return 0;
    return theirs >= appetite_[unit] ? 1 : theirs / appetite_[unit];
  }

  const Crowd::Seat& self_;
  const Crowd::Appetite appetite_;
  Each<Unit, double> users_{};
  Each<Unit, double> among_ranks_{};  ///< Over the ranks of our launch that have run, on any core.
  Each<Unit, double> unseen_ranks_{};
  double seen_ranks_ = 1;
  u32 first_id_;
};

/// Of a thread that has ended, or sleeps.
double presence_of(const Crowd::Seat& ended, u64 from, u64 span) {
  const u64 begin = std::max(from, ended.start);
  const u64 end = std::min(from + span, ended.time);
  return end > begin ? static_cast<double>(end - begin) / static_cast<double>(span) : 0;
}

}  // namespace

Crowd::Seat& Crowd::take_seat(const void* kernel, u32 rank, u32 ranks, std::optional<u32> eu) {
  const std::lock_guard lock(mutex_);
  if (rank != 0) {
    const auto kept = std::ranges::find_if(
        seats_, [&](const Seat& seat) { return seat.awaited == kernel && seat.rank == rank; });
    if (kept == seats_.end()) return add_seat(eu);
    kept->awaited = nullptr;
    return *kept;
  }
  Seat& first = add_seat(eu);
  for (u32 later = 1; later < ranks; ++later) {
    Seat& kept = add_seat(std::nullopt);
    kept.launch = first.id;
    kept.awaited = kernel;
    kept.rank = later;
  }
  return first;
}

Crowd::Seat& Crowd::add_seat(std::optional<u32> eu) {
  if (!eu) {
    const auto end = sitters_.begin() + eus_;
    auto emptiest = std::find(sitters_.begin(), end, 0);
    if (emptiest == end) emptiest = std::min_element(sitters_.begin(), end);
    eu = emptiest - sitters_.begin();
  }
  ++sitters_.at(*eu);
  const u32 id = next_id_++;
  return seats_.emplace_back(Seat{.id = id, .eu = *eu, .launch = id, .start = now_, .time = now_});
}

Crowd::Company Crowd::look(Seat& seat, const std::optional<Appetite>& appetite, u64 from,
                           u64 span) {
  const std::lock_guard lock(mutex_);
  seat.appetite = appetite;
  Census census(seat, appetite);
  for (const Seat& other : seats_) {
    if (&other != &seat) census.count(other, other.sleeps ? presence_of(other, from, span) : 1);
  }
  for (const Seat& other : ended_) census.count(other, presence_of(other, from, span));
  return census.result();
}

void Crowd::pause(Seat& seat, u64 time, bool sleeps) {
  const std::lock_guard lock(mutex_);
  seat.time = time;
  seat.sleeps = sleeps;
  now_ = std::max(now_, time);
}

u64 Crowd::catch_up(Seat& seat) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(seat.sleeps, false)) {
    ended_.push_back(seat);
    forget_the_past();
    seat.start = now_;
  }
  return seat.time = now_;
}

void Crowd::leave(const Seat& seat) {
  const std::lock_guard lock(mutex_);
  --sitters_[seat.eu];
  if (seat.appetite) ended_.push_back(seat);
  seats_.erase(std::ranges::find(seats_, seat.id, &Seat::id));
  forget_the_past();
}

void Crowd::forget_the_past() {
  u64 earliest = now_;
  for (const Seat& seat : seats_) {
    if (!seat.sleeps) earliest = std::min(earliest, seat.time);
  }
  while (!ended_.empty() && (ended_.front().time <= earliest || ended_.size() > most_ended_seats))
    ended_.pop_front();
}

}  // namespace softdpa::profile
