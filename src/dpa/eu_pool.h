#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "card/execution_units.h"

namespace softdpa::dpa {

/// Gives each EU to one activation at a time, in the order of asking. Only threads with an affinity
/// ask: the others are never kept from running for want of an EU.
class EuPool : Pinned {
 public:
  using Grant = std::function<void(u32 eu)>;

  /// Calls back, with no lock held, as soon as one of `eus` is free.
  void acquire(const card::EuSet& eus, Grant grant);
  void release(u32 eu);

 private:
  struct Request {
    card::EuSet eus;
    Grant grant;
  };

  std::mutex mutex_;
  card::EuSet held_;
  std::list<Request> requests_;
};

}  // namespace softdpa::dpa
