// The simulator's future: a wheel with a list for each of the next nanoseconds, and a heap for the
// rest. Adding and taking are a few stores each, which is most of why the simulator is fast.
//
// Things happen on whole nanoseconds, in the order in which they joined the wheel. Ports and rate
// limiters keep their own times in picoseconds, so the rounding never adds up.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <queue>
#include <utility>
#include <vector>

#include "fabric/units.h"

namespace softdpa::fabric {

/// In nanoseconds.
using Tick = u64;

struct Port;

/// A packet or a timer. It is in one list at a time: the calendar's, a queue, or the spares.
struct alignas(32) Item {
  enum class Kind : u8 {
    // Packets that queue, and that PFC holds back.
    data,
    probe,
    // Packets that go first.
    acknowledgement,
    cnp,
    probe_response,
    // For a port.
    pause,
    resume,
    port_free,
    // For a flow.
    start,
    stop,
    paced,
    timeout,
    event,
    rtt_event,
  };

  Item* next = nullptr;
  union {
    Port* const* hop = nullptr;  ///< A packet's next port, in a list that ends with null.
    Port* port;
  };
  u32 flow = 0;
  u32 number = 0;  ///< A PSN, or a probe's record.
  u16 bytes = 0;   ///< On the wire.
  u16 payload = 0;
  Kind kind = Kind::data;
  u8 code = 0;  ///< The opcode of data, the syndrome of an answer, or the type of an event.
  u8 flags = 0;
  bool marked = false;
};
static_assert(sizeof(Item) == 32);

/// First in, first out, linked through the elements' `next`.
template <class T>
class Chain : Pinned {
 public:
  bool empty() const { return head_ == nullptr; }

  void push(T* element) {
    element->next = nullptr;
    *std::exchange(tail_, &element->next) = element;
  }
  T* pop() {
    T* const first = head_;
    head_ = first->next;
    if (head_ == nullptr) tail_ = &head_;
    return first;
  }
  T* take_all() {
    tail_ = &head_;
    return std::exchange(head_, nullptr);
  }

 private:
  T* head_ = nullptr;
  T** tail_ = &head_;
};

class Calendar : Pinned {
 public:
  Tick now() const { return now_; }
  Picoseconds time() const { return now_ * nanosecond; }
  /// Whether `when` has come, or comes within this tick.
  bool has_come(Picoseconds when) const { return when < time() + nanosecond; }

  Item* make(Item::Kind kind, u32 flow = 0) {
    if (spares_ == nullptr) [[unlikely]] {
      grow();
    }
    Item* const item = std::exchange(spares_, spares_->next);
    *item = {.flow = flow, .kind = kind};
    return item;
  }
  void recycle(Item* item) { item->next = std::exchange(spares_, item); }

  /// `when` is now or later.
  void add(Item* item, Tick when) {
    if (when - now_ >= slots) [[unlikely]] {
      return add_far(item, when);
    }
    wheel_[when % slots].push(item);
    occupied_[when % slots / 64] |= u64{1} << when % 64;
  }

  bool empty() const { return next_tick(never) == never; }

  /// Hands `handle` each item that is due before `end`, and moves on to `end`.
  template <class Handler>
  void run_until(Tick end, Handler&& handle) {
    while (now_ < end) {
      for (; next_far_ == now_; next_far_ = far_.empty() ? never : far_.top().when) {
        add(far_.top().item, now_);
        far_.pop();
      }
      Chain<Item>& due = wheel_[now_ % slots];
      while (Item* item = due.take_all()) {
        do {
          Item* const next = item->next;
          __builtin_prefetch(next);
          handle(item);
          item = next;
        } while (item != nullptr);
      }
      occupied_[now_ % slots / 64] &= ~(u64{1} << now_ % 64);
      now_ = next_tick(end);
    }
  }

 private:
  static constexpr u64 slots = 8192;
  static constexpr Tick never = ~Tick{0};

  struct Far {
    Tick when = 0;
    u64 order = 0;
    Item* item = nullptr;

    bool operator<(const Far& other) const {
      return when != other.when ? when > other.when : order > other.order;
    }
  };

  Tick next_tick(Tick end) const {
    end = std::min(end, next_far_);
    for (Tick at = now_; at < std::min(end, now_ + slots); at = (at | 63) + 1) {
      const u64 later = occupied_[at % slots / 64] >> at % 64;
      if (later != 0) return std::min(end, at + std::countr_zero(later));
    }
    return end;
  }

  void add_far(Item* item, Tick when);
  void grow();

  Tick now_ = 0;
  Tick next_far_ = never;
  Item* spares_ = nullptr;
  std::array<u64, slots / 64> occupied_{};
  std::array<Chain<Item>, slots> wheel_;
  std::priority_queue<Far> far_;
  u64 far_count_ = 0;
  std::vector<std::unique_ptr<Item[]>> blocks_;
};

}  // namespace softdpa::fabric
