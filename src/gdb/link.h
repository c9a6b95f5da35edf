// How gdb's bytes reach a session, which runs inside the debugged program. gdb connects to
// dpa-gdbserver or to `softdpa debug`, and that relays between it and a packet socket.
//
//   dpa-gdbserver   sends the errand "debug TOKEN [SOCKET]" to the program's desk
//   (check/inquiry.h),
//                   and the program connects to that socket in SOFTDPA_HOME before it says
//                   `accepted`
//   softdpa debug   listens in a folder of its own; the program connects, and sends a Greeting
#pragma once

#include <string>

#include "base/clock.h"
#include "base/file.h"

namespace softdpa::gdb {

inline constexpr std::string_view errand_topic = "debug";

/// The answers to the errand.
namespace verdict {
inline constexpr std::string_view accepted = "accepted\n";
inline constexpr std::string_view unknown = "unknown\n";
inline constexpr std::string_view busy = "busy\n";
inline constexpr std::string_view ended = "ended\n";
}  // namespace verdict

/// Holds the folder of `softdpa debug`. It is not a setting, hence the underscore.
inline constexpr const char* launcher_variable = "_SOFTDPA_DEBUGGER";
inline constexpr const char* launcher_socket = "program";

/// The program has written its device executable to the launcher's folder.
struct Greeting {
  std::string elf_name;
  std::string kernel;  ///< The one that is about to start, unless it stopped at a finding.

  std::string to_text() const { return elf_name + "\n" + kernel; }
  static Greeting from_text(std::string_view text);
};

/// Where gdb connects. Only processes of our own user are let in.
class Door : Pinned {
 public:
  /// On 127.0.0.1. Port 0 is any that is free.
  explicit Door(u16 port);
  /// A Unix socket, which is removed with the door. It replaces nothing but one that is dead.
  explicit Door(const std::filesystem::path& path);
  ~Door();

  /// As `target remote` takes it.
  const std::string& address() const { return address_; }
  /// Waits for gdb, for at most `time`.
  Fd admit(Nanoseconds time) const;

 private:
  Fd listener_;
  std::string address_;
  u16 port_ = 0;
};

/// Until either closes, or `until` can be read. On return the program has been let go.
void relay(const Fd& gdb, const Fd& program, const Fd& until = {});

}  // namespace softdpa::gdb
