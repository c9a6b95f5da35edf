#pragma once

#include <map>
#include <optional>
#include <set>

#include "dpa/process.h"
#include "gdb/target.h"

namespace softdpa::debug {

/// The breakpoints and watchpoints of a process. Its code is never changed: a thread asks before
/// each instruction. Any number of threads may ask at once.
class Points {
 public:
  explicit Points(const dpa::Process& process) : process_(process) {}

  bool empty() const { return breakpoints_.empty() && watchpoints_.empty(); }
  void set(const gdb::Point& point, bool inserted);
  void clear();
  /// Notes what watched memory holds. A later difference counts as a write, which catches those of
  /// library calls, the host and the NIC.
  void remember_contents();

  bool breaks_at(u64 pc) const;
  /// What keeps the thread from its next instruction. A watchpoint's address is that of the first
  /// byte that is concerned.
  std::optional<gdb::Point> hit(const engine::Hart& hart) const;

 private:
  std::string contents_of(const gdb::Point& point) const;

  const dpa::Process& process_;
  std::set<gdb::Point> breakpoints_;
  std::map<gdb::Point, std::string> watchpoints_;  ///< With their contents.
};

}  // namespace softdpa::debug
