#pragma once

#include "base/clock.h"
#include "card/home.h"

namespace softdpa::gdb {

/// The host process that has a DPA process with a certain token.
class Program {
 public:
  /// Fails if no process that uses this home has it, or if that cannot be debugged now.
  Program(card::Home& home, u64 token);

  pid_t pid() const { return pid_; }
  bool lives() const;
  /// Stops its device code, and gives the socket of a session.
  Fd attach() const;

 private:
  std::string ask(pid_t process, std::string_view socket, Nanoseconds patience) const;
  void require_accepted(std::string_view answer) const;

  card::Home& home_;
  u64 token_;
  pid_t pid_ = 0;
};

}  // namespace softdpa::gdb
