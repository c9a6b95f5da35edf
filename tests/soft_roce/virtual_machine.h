#pragma once

#include <optional>

#include "support/network.h"

namespace softdpa::test {

/// Debian's kernel under QEMU, with Soft-RoCE on a tap of the private network's switch. It sees
/// this machine's files, read-only. A wait that takes minutes fails, with all that the console
/// showed.
class VirtualMachine : Pinned {
 public:
  static constexpr const char* address = "10.0.0.100";

  /// Returns while it boots.
  VirtualMachine();

  /// Starts a shell command, and returns its number.
  u32 start(const std::string& line);
  /// Gives that command's status.
  int wait(u32 command) const;
  /// Returns the rest of the console's line that has `text`.
  std::string await(const std::string& text) const;
  std::string console() const;

 private:
  void make_initramfs() const;

  TempDir folder_;
  Fd commands_;
  u32 started_ = 0;
  std::optional<Subprocess> qemu_;
};

}  // namespace softdpa::test
