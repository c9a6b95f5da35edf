#pragma once

#include "debug/controller.h"
#include "gdb/link.h"

namespace softdpa::debug {

/// Runs gdb's sessions with one DPA process, one at a time, on a thread of its own. Safe from any
/// thread.
class Attendant : public std::enable_shared_from_this<Attendant>, Pinned {
 public:
  /// It must be kept for as long as the process lives.
  Attendant(const std::shared_ptr<dpa::Process>& process, const Surroundings& surroundings)
      : process_(process), controller_(*process, surroundings) {}

  /// Has the process stop at its first finding, or sooner at its first kernel, and wait there for
  /// gdb: that of the `softdpa debug` whose folder is `launcher`, or else any.
  void arm(bool stops_at_kernel, std::filesystem::path launcher);
  /// Gives the verdict for dpa-gdbserver, whose token is right. With no socket it only asks.
  std::string_view answer(Fd socket);

  Controller& controller() { return controller_; }

 private:
  /// Needs the lock.
  bool start(bool stops_at_kernel);
  void attend(dpa::Process& process);
  /// Gives the first event, once `socket` leads to gdb. Nothing if there will be no session.
  std::optional<Event> await_gdb(dpa::Process& process, Fd& socket);
  Fd call_launcher(const dpa::Process& process, const Event& event) const;
  void converse(dpa::Process& process, const Fd& socket, const Event& first);

  const std::weak_ptr<dpa::Process> process_;
  Controller controller_;

  std::mutex mutex_;
  bool is_attending_ = false;
  bool has_gdb_ = false;
  Fd caller_;  ///< Until the thread takes it.
  std::filesystem::path launcher_;
};

}  // namespace softdpa::debug
