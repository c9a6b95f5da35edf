// The NIC does not see what is still in an EU's cache. Here it does, so that a program with a
// missing writeback runs on; but the stores are logged, and each raw doorbell is checked against
// the log.
#pragma once

#include <memory>

#include "engine/hart.h"
#include "nic/memory.h"
#include "nic/witness.h"

namespace softdpa::dpa {

class Activation;

/// One activation's stores, as the NIC would see them.
class Coherence final : public nic::DoorbellWitness, Pinned {
 public:
  Coherence(const Activation& owner, engine::Hart& hart) : owner_(owner), hart_(hart) {}

  /// Before each slice.
  void start();
  /// A library call has written the queue entry at `offset` on the caller's behalf.
  void note_entry(const nic::Place& ring, u64 offset);
  /// Whether the call that is being served rings with stores left in the cache.
  bool rings_dirty() const;
  /// For a doorbell whose entries the NIC reads only later: checks one of them.
  void check_queued(const nic::Place& ring, u64 offset, u64 size) const;

  bool on_entry(const nic::QpContext& qp, const nic::Work& work) override;

 private:
  bool is_own(const nic::Place& place) const;
  void check_entry(const nic::QpContext& qp, const nic::Work& work) const;
  /// Raises missing-writeback if a logged store is in the range.
  void check(const nic::Place& start, u64 offset, u64 size, const char* what) const;
  bool watch_source(const nic::QpContext& qp, const nic::Work& work) const;

  const Activation& owner_;
  engine::Hart& hart_;
  std::unique_ptr<engine::StoreLog::Entry[]> log_;
};

}  // namespace softdpa::dpa
