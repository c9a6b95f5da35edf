#pragma once

#include <utility>

#include "base/types.h"

namespace softdpa::nic {

class QpContext;
struct Work;

/// Sees what the NIC reads at the doorbells that this host thread rings with Payload::at_doorbell,
/// which is how device code rings.
class DoorbellWitness {
 public:
  /// Called under the NIC's lock, for each entry. Returning true asks for Memory::completed() on
  /// the memory of the ring.
  virtual bool on_entry(const QpContext& qp, const Work& work) = 0;

  /// May be null.
  static DoorbellWitness*& current();

 protected:
  ~DoorbellWitness() = default;
};

/// Makes a witness the current one for a scope.
class Witnessing : Pinned {
 public:
  explicit Witnessing(DoorbellWitness& witness) : outer_(std::exchange(current_, &witness)) {}
  ~Witnessing() { current_ = outer_; }

 private:
  DoorbellWitness*& current_ = DoorbellWitness::current();
  DoorbellWitness* const outer_;
};

}  // namespace softdpa::nic
