#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "base/survey.h"

namespace softdpa::dpa {

class Activation;
class Process;

/// Counts the requests of a queue that device code has posted, and those of them that it has
/// flushed, committed or rung. The queue's owner serialises the calls that count.
class Unflushed : Pinned {
 public:
  /// `queue` is a literal, for reports.
  explicit Unflushed(const char* queue) : queue_(queue) {}

  void add(u64 requests = 1) { posted_.store(posted() + requests, std::memory_order_relaxed); }
  /// For a post that is not flushed at once.
  void note_poster(const Activation& poster);
  void flush() { flushed_.store(posted(), std::memory_order_relaxed); }

  u64 posted() const { return posted_.load(std::memory_order_relaxed); }
  u64 flushed() const { return flushed_.load(std::memory_order_relaxed); }

  /// Both raise unflushed-post, but not for the same requests.
  void look(Survey& survey);
  void report_at_end(FindingSink& findings);

 private:
  Finding finding(u64 count);

  const char* const queue_;
  const HostCall made_ = current_host_call();
  std::atomic<u64> posted_ = 0;
  std::atomic<u64> flushed_ = 0;
  std::atomic<u64> reported_ = 0;  ///< What `posted_` was then.
  std::atomic<u64> return_address_ = 0;
  std::mutex mutex_;  ///< For the next.
  std::weak_ptr<Process> process_;
};

}  // namespace softdpa::dpa
