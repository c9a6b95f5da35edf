// A one-way packet ring, with one writer and one reader, that may be in different processes.
//
// Each packet takes one slot, whose sequence number is written last, so a small message crosses in
// one cache line and nobody polls an index. A payload too large for its slot goes in the bulk area,
// at a place that both ends work out alike. Each end trusts only its own copy of every position:
// whatever the other writes here is at worst a bad packet.
#pragma once

#include <atomic>

#include "nic/link.h"

namespace softdpa::nic {

struct RingMemory {
  /// Of this layout and the packets in it. Processes that disagree do not connect.
  static constexpr u32 version = 2;
  static constexpr u32 slot_count = 1024;
  static constexpr u32 bulk_size = 512 * KiB;
  /// A packet's last two fields are only for those with no payload, which lies over them.
  static constexpr u32 header_size = offsetof(roce::Packet, operand);

  struct alignas(128) Slot {
    std::atomic<u32> sequence;
    u32 function;
    u8 bytes[120];
  };
  static constexpr u32 small_size = sizeof(Slot::bytes) - header_size;

  /// For a packet's number, from 0. The step grows by one each time, which visits every slot and
  /// which no CPU can follow: it would fetch lines for the reader that the writer is about to need.
  Slot& slot(u64 packet) {
    const u32 turn = packet % slot_count;
    return slots[turn * (turn + 1) / 2 % slot_count];
  }

  alignas(128) std::atomic<u64> consumed;
  std::atomic<u64> answered;  ///< Packets to which all responses have been sent.
  std::atomic<u32> goodbye;   ///< Set by the reader as its process exits.
  /// Set by an end before it sleeps, and cleared by the other as it wakes it.
  alignas(128) std::atomic<u32> wake_reader;
  alignas(128) std::atomic<u32> wake_writer;
  /// Only a hint of which slots are worth prefetching.
  alignas(128) std::atomic<u64> produced;
  Slot slots[slot_count];
  u8 bulk[bulk_size];
};

struct RingUnmapper {
  void operator()(RingMemory* memory) const;
};
using RingMapping = std::unique_ptr<RingMemory, RingUnmapper>;

/// Maps a file of the right size, or fresh private memory if `fd` is negative.
RingMapping map_ring(int fd);

class RingWriter {
 public:
  explicit RingWriter(RingMemory& memory) : memory_(memory) {}

  u8* reserve(const roce::Packet& packet);
  void send(const roce::Packet& packet, u32 function);
  /// For a stream: takes the lines of the next few slots from the reader's cache ahead of time.
  void prefetch();
  bool has_room();
  u64 consumed() const { return memory_.consumed.load(std::memory_order_acquire); }

 private:
  bool fits(u32 slots, u64 bulk_end);

  RingMemory& memory_;
  u64 produced_ = 0;
  u64 prefetched_ = 0;
  u64 freed_ = 0;
  u64 bulk_end_ = 0;
  u64 bulk_freed_ = 0;
  u64 reserved_end_ = 0;
  /// For each packet with bulk data: its number, and where that data ends.
  Fifo<std::pair<u64, u64>> bulk_users_;
  /// A small payload is put together here, so that the line the reader polls is written in one go.
  std::array<u8, RingMemory::small_size> staged_{};
};

class RingReader {
 public:
  explicit RingReader(RingMemory& memory) : memory_(memory) {}

  bool has_packet() const {
    return slot().sequence.load(std::memory_order_acquire) == u32(consumed_ + 1) && !broken_;
  }
  /// For a stream: starts to fetch up to `most` slots at once, and returns how many. It takes only
  /// those that are written, since the writer would have to take any others back.
  u32 prefetch(u32 most) const;
  /// The payload stays in place until pop(). An impossible length ends the ring for good.
  bool peek(Arrival& arrival);
  void pop();
  /// Gives the room back. Returns false if there was nothing new to tell.
  bool publish(bool answered);

 private:
  const RingMemory::Slot& slot() const { return memory_.slot(consumed_); }

  RingMemory& memory_;
  u64 consumed_ = 0;
  u64 published_ = 0;
  u64 answered_ = 0;
  u64 bulk_end_ = 0;
  bool in_bulk_ = false;
  bool broken_ = false;
};

}  // namespace softdpa::nic
