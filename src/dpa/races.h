// The happens-before detector behind `--races`, for the threads of one DPA process.
//
// Each activation has a vector clock, and each word its last few accesses. Order passes between
// threads in two ways:
//
// - Through a word. An atomic, or a store that follows a fence, leaves its thread's clock there,
// and
//   whoever loads the word takes it up. Atomics, and the first store after a fence, are flags, and
//   may race.
// - Through the outside: the library, the NIC and the host. We cannot follow what those pass on, so
//   they share one clock. A thread adds to it at its fences, at calls that others can notice and at
//   its end. It takes it up at its start, after such calls, and when it loads what no thread
//   stored.
//
// So it assumes more order than there may be, which can hide a race and cannot invent one.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/finding.h"
#include "engine/hart.h"

namespace softdpa::dpa {

class Process;
struct Job;

/// Safe from any thread.
class RaceDetector : Pinned {
 public:
  /// What it knows of one activation.
  struct Strand;

  explicit RaceDetector(Process& process) : process_(process) {}

  std::shared_ptr<Strand> begin(const Job& job, std::string name);
  /// Called before each instruction. Gives a finding, without its backtrace, if that one races.
  std::optional<Finding> observe(Strand& strand, const engine::Hart& hart);
  /// Called after each.
  void conclude(Strand& strand);
  void end(Strand& strand);

 private:
  using VectorClock = std::vector<u64>;
  using SharedClock = std::shared_ptr<const VectorClock>;
  struct Team;

  struct Access {
    std::shared_ptr<const std::string> name;
    u64 time;
    u64 pc;
    u32 strand;
    u8 bytes;  ///< A bit for each byte of the word.
    bool writes;
  };

  struct Word {
    u64 value = 0;  ///< As the last thread left it.
    u8 flag_bytes = 0;
    SharedClock published;
    std::vector<Access> accesses;
  };

  static void join(VectorClock& into, const VectorClock& other);
  static SharedClock joined(const SharedClock& a, const SharedClock& b);
  static void acquire(Strand& strand, const SharedClock& clock);
  /// Gives the clock as it was, and moves on.
  static SharedClock release(Strand& strand);

  void fence(Strand& strand, i32 bits);
  std::optional<Finding> access(Strand& strand, const Access& now, u64 address, isa::Kind kind);
  Word& word_at(u64 address);
  u64 value_at(u64 address) const;
  Finding describe(const Access& now, const Access& earlier, u64 address) const;

  Process& process_;
  std::mutex mutex_;
  SharedClock outside_ = std::make_shared<VectorClock>();
  u32 strands_ = 0;
  std::vector<u32> spare_strands_;  ///< The outside has seen their ends.
  std::unordered_map<const void*, std::shared_ptr<Team>> gathering_;  ///< By their arguments.
  std::unordered_map<u64, Word> words_;
};

}  // namespace softdpa::dpa
