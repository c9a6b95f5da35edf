#include "debug/standstill.h"

#include <utility>

namespace softdpa::debug {

Standstill::Standstill(const Surroundings& surroundings) : surroundings_(surroundings) {
  renew();
}

Standstill::~Standstill() {
  postpone_run_until(HostClock().now());
}

void Standstill::renew() {
  // In advance, since a loaded machine may make the next call late. The end gives back the rest.
  postpone_run_until(HostClock().now() + std::chrono::seconds(5));
  if (!announcement_) announcement_ = card::announce(surroundings_.home, card::Debugging::stopped);
}

void Standstill::postpone_run_until(Nanoseconds time) {
  const Nanoseconds more = time - std::exchange(postponed_until_, time);
  if (surroundings_.tally != nullptr) surroundings_.tally->postpone_deadline(more);
}

}  // namespace softdpa::debug
