#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/finding.h"
#include "nic/event_queue.h"

namespace softdpa::dpa {

/// How a process ended, as Flex IO tells the host. Safe from any thread.
class Fate : Pinned {
 public:
  /// Those below 64 are a card's firmware's, whose values are not published: these are ours.
  enum Code : u8 {
    alive = 0,
    bad_access = 1,
    illegal_instruction = 2,
    stack_overflow = 3,
    bad_window_access = 4,
    overdue = 5,
    other_fault = 6,
    finished = 0x40,
    illegal_user_code = 0x42,
    first_user_code = 128,
  };

  u8 code() const { return code_; }
  /// What that would be after such a fatal error.
  u8 code_of(Rule rule) const {
    return rule == Rule::device_error ? announced_.load() : u8{kind_of(rule)};
  }
  static Code kind_of(Rule rule);
  /// Nothing while the process lives, or if it finished by itself.
  std::optional<Finding> cause() const;
  /// Readable once the process has ended.
  int descriptor();

  /// Gives the code of the device-error finding that is about to end the process.
  void announce(u8 code);
  /// For Process, which calls it once.
  void seal(std::optional<Finding> cause);

 private:
  std::atomic<u8> code_ = alive;
  std::atomic<u8> announced_ = alive;
  mutable std::mutex mutex_;
  std::optional<Finding> cause_;
  std::optional<nic::ReadyFlag> ended_;
};

}  // namespace softdpa::dpa
