#pragma once

#include "base/survey.h"
#include "nic/formats.h"
#include "nic/memory.h"
#include "nic/sinks.h"

namespace softdpa::nic {

class Core;
class Nic;

inline constexpr u32 max_completions = 1 << 22;

struct CqConfig {
  Place ring;  ///< Prepared with clear_completions().
  /// Entries: a power of two. All of them can be in use at once. With 0 there is no ring and no
  /// doorbell, and the sink takes each entry.
  u32 size = 0;
  Place doorbell;  ///< A DoorbellRecord, whose first word counts the entries freed, in 24 bits.
  bool ignore_overrun = false;
  bool stays_armed = false;  ///< Once it is armed, every entry gives a wake().
  bool timestamps = false;   ///< Nanoseconds of the NIC's clock. Without it they may be old.
  CompletionSink* sink = nullptr;
  EventSink* events = nullptr;
};

/// The NIC's end of a completion ring. The owner reads it with completion_at(), and publishes what
/// it has finished with. One that overruns is broken for good, and fails the queue pairs that use
/// it, which it must outlive.
class CompletionQueue : Pinned {
 public:
  CompletionQueue(Nic& nic, const CqConfig& config);
  ~CompletionQueue();

  u32 number() const { return number_; }
  bool has_ring() const { return config_.size != 0; }

  /// Asks for one wake() when there is an entry from number `consumer` on: at once, if there is one
  /// already. With `solicited_only`, only an error or a solicited receive counts. A queue starts
  /// unarmed. Before sleeping on it, see Nic::stop_polling().
  void arm(u32 consumer, bool solicited_only = false);

  struct Counts {
    u64 produced = 0;
    bool armed = false;
    bool broken = false;
  };
  Counts counts() const;

  /// Moves the entries from number `consumer` on to another ring. Fails if they do not fit.
  void resize(Place ring, u32 size, u32 consumer);

  // For the rest of nic/, under the lock.

  /// Returns false if the queue is broken.
  bool push(Core& core, Cqe& entry);
  /// The same, but it keeps the entry's timestamp.
  bool append(Core& core, const Cqe& entry);
  /// Entries that a ring can still take.
  u32 room() const;
  void draw(Survey& survey) const;
  u64 produced() const { return produced_; }

 private:
  enum class Armed : u8 { no, for_solicited, for_any };

  bool has_room(Core& core);
  void report_overrun(Core& core, u32 freed) const;
  void break_down();
  void fire();

  Nic& nic_;
  CqConfig config_;
  HostCall made_at_ = current_host_call();
  u32 number_;
  u64 produced_ = 0;
  u64 solicited_end_ = 0;  ///< Just after the last entry that was.
  Armed armed_ = Armed::no;
  bool broken_ = false;
};

}  // namespace softdpa::nic
