#pragma once

#include <functional>
#include <mutex>

#include "dpa/output.h"
#include "pcc/guest.h"

namespace softdpa::pcc {

/// What a handler of traces gets. Programs cast DOCA's opaque record to this, as of release 3.4.
struct TraceRecord {
  u32 format;
  u32 sequence;
  u64 rank;
  u64 timestamp;
  std::array<u64, 5> arguments;
};
static_assert(sizeof(TraceRecord) == 64);

/// Takes a program's traces to wherever the host wants them. Safe from any thread.
class Tracer : Pinned {
 public:
  using Handler = std::function<void(std::span<TraceRecord>)>;

  void set_formats(std::vector<std::string> formats);
  // The last of these three decides. At first it is stdout.
  void write_to(dpa::Stream stream);
  /// Text is added for as long as it fits, with a final zero.
  void write_to(std::span<char> buffer);
  void hand_to(Handler handler);

  void set_active(bool active) { active_ = active; }
  /// Keeps a trace until deliver(), or drops it if very many are kept.
  void add(const Trace& trace, Nanoseconds now);
  /// The caller holds no lock that the handler might need.
  void deliver();

 private:
  std::string text_of(const TraceRecord& record) const;

  std::atomic<bool> active_ = true;
  std::recursive_mutex delivering_;  ///< Guards the destinations, and keeps batches in order.
  std::vector<std::string> formats_;
  dpa::Stream stream_;
  std::span<char> buffer_;  ///< What is left of it.
  Handler handler_;

  std::mutex mutex_;
  std::vector<TraceRecord> kept_;
  u32 sequence_ = 0;
};

}  // namespace softdpa::pcc
