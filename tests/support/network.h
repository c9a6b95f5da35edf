// Networks of a test's own. Nothing here reaches the machine's.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/subprocess.h"

namespace softdpa::test {

/// Moves this process, which must have one thread, to a network with only a loopback, where it may
/// make interfaces. With `unprivileged`, even root gives up its powers over the machine. False if
/// the system does not allow it.
bool enter_private_network(bool unprivileged = true);
inline constexpr const char* no_namespaces = "this system does not allow user namespaces";

/// Runs `ip` with these words, and fails if it does.
void ip(const std::string& words);

/// For LD_PRELOAD: a program that was not built with the sanitizer needs its runtime before our
/// libraries. Empty in other builds.
std::string sanitizer_runtime();

/// A network namespace with a home of its own, plugged into the private network's switch. Machine
/// N has 10.0.0.N and fd00::N on eth0; the test itself has 10.0.0.254.
class Machine : Pinned {
 public:
  using Words = std::vector<std::string>;

  explicit Machine(u32 number, u32 mtu = 1500);

  std::string address() const;
  std::string ipv6_address() const;
  /// The switch's end of its cable.
  std::string port() const;
  void set_plugged(bool plugged) const;
  std::filesystem::path home() const { return folder_ / "home"; }

  /// A command that runs there.
  Command plain(const Words& words) const;
  /// The same under `softdpa run --address auto OPTIONS`.
  Command softdpa(const Words& words, const Words& options = {}) const;
  /// Waits until a program there listens on a TCP port or through the connection manager.
  void await_listener() const;
  u64 datagrams_sent() const;

 private:
  std::string namespace_path() const;

  const u32 number_;
  Fd namespace_;
  TempDir folder_;
};

/// Options that lose and reorder 5 % of the packets.
inline const Machine::Words bad_network{"--set", "link_loss=5", "--set", "link_reorder=5"};

/// Runs a server and a client that meet through a file. Their RDMA crosses a bad network, which is
/// also cut until a few packets have been lost to that. Fails unless both succeed, and returns what
/// the client printed.
std::string converse_through_trouble(const Machine& server, const Machine::Words& serving,
                                     const Machine& client, const Machine::Words& asking);

}  // namespace softdpa::test
