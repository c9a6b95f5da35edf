// Device code's end of the NIC's work queues. The owner of a ring serialises the calls on it.
#pragma once

#include "base/watch.h"
#include "dpa/objects.h"
#include "dpa/unflushed.h"
#include "nic/queue_pair.h"

namespace softdpa::dpa {

/// The number of an entry that was posted: its index, modulo 2^16, plus 1.
using EntryNumber = u32;

class SendRing : Pinned {
 public:
  /// Why there is no room.
  enum class Congestion {
    none,
    in_flight,  ///< The NIC is at work. A card, being faster, might have made room already.
    stuck,      ///< Nothing was rung, or the peer is not ready.
  };

  /// `name` is a literal, for reports. `record` is the doorbell record, if programs can see one.
  SendRing(Machine& machine, const char* name, nic::QueuePair& qp, nic::Place ring, u32 blocks,
           std::optional<nic::Place> record = {});
  ~SendRing();

  nic::QueuePair& qp() const { return qp_; }
  nic::Place place() const { return ring_; }
  u32 size() const { return size_; }
  Unflushed& unrung() { return unrung_; }

  /// Whether `blocks` more fit. If not, it first runs the NIC.
  Congestion make_room(u32 blocks);
  /// How long it has been congested with no entry finishing.
  Nanoseconds stalled_for() const { return machine_.environment.clock.now() - stalled_since_; }
  bool has_rung_work() const { return rung_ != static_cast<u16>(qp_.finished_blocks()); }
  Finding overrun() const;

  /// These two need the room.
  EntryNumber post(const nic::SendRequest& request);
  EntryNumber post(std::span<const u8> entry);
  /// Captures the payloads too. False if the queue pair is in reset.
  bool ring();

 private:
  u32 used() const { return static_cast<u16>(producer_ - qp_.finished_blocks()); }
  /// Goes on from where someone else has put the record: a program that fills the ring itself, or a
  /// reset.
  void follow_record();
  void look(Survey& survey);

  Machine& machine_;
  const char* const name_;
  nic::QueuePair& qp_;
  const nic::Place ring_;
  const u32 size_;
  const std::optional<nic::Place> record_;
  const HostCall made_ = current_host_call();
  u16 producer_ = 0;
  u16 rung_ = 0;
  Unflushed unrung_{name_};
  std::optional<u32> stalled_at_;
  Nanoseconds stalled_since_{};
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

/// Entries are taken in turn even if they are linked, since the NIC copies each as it takes it.
class ReceiveRing : Pinned {
 public:
  /// `layout` is what `queue` was made with.
  ReceiveRing(nic::ReceiveQueue& queue, const nic::RqConfig& layout)
      : queue_(queue), layout_(layout) {}

  const nic::RqConfig& layout() const { return layout_; }
  u32 number() const { return queue_.number(); }
  u32 max_sges() const { return layout_.stride / nic::segment_size - (layout_.linked ? 1 : 0); }

  Unflushed& uncommitted() { return uncommitted_; }

  bool has_room(u64 entries);
  /// These need the room, and a list or an entry that fits the stride.
  EntryNumber post(std::span<const nic::Sge> sges);
  EntryNumber post(std::span<const u8> entry);
  /// Posts the ring's next entries as they stand.
  EntryNumber skip(u32 entries);
  /// Posts copies of the oldest entries that were used and not yet posted again. False if there are
  /// not so many, or there is no room.
  bool repost(u32 entries);
  void commit();
  /// The index of the first entry that the next commit hands over, and how many it does.
  std::pair<u16, u16> next_commit() const { return {committed_, posted_ - committed_}; }

 private:
  std::span<u8> entry_at(u16 index) const;

  nic::ReceiveQueue& queue_;
  const nic::RqConfig layout_;
  u16 posted_ = 0;
  u16 committed_ = 0;
  u16 taken_ = 0;  ///< As last seen.
  u16 reposted_ = 0;
  Unflushed uncommitted_{"receive"};
  Watch watch_{[this](Survey& survey) { uncommitted_.look(survey); }};
};

}  // namespace softdpa::dpa
