#include "support/network.h"

#include <fcntl.h>
#include <link.h>
#include <net/if.h>
#include <sched.h>
#include <unistd.h>

#include <thread>

#include "base/status.h"
#include "base/text.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

constexpr const char* switch_name = "switch";

void run_or_fail(const Command& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0)
    fail(Status::operating_system, "cannot set up the network: {}", outcome.err);
}

Machine::Words ip_command(const std::string& words) {
  Machine::Words command{"ip"};
  for (const std::string_view word : split(words, " ")) command.emplace_back(word);
  return command;
}

Fd current_namespace() {
  return Fd::checked(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "no namespace");
}

}  // namespace

bool enter_private_network(bool unprivileged) {
  const std::string user = fmt::format("0 {} 1", geteuid());
  const std::string group = fmt::format("0 {} 1", getegid());
  if (unprivileged || unshare(CLONE_NEWNET) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", user);
    write_file("/proc/self/gid_map", group);
  }
  ip("link set lo up");
  return true;
}

void ip(const std::string& words) {
  run_or_fail({ip_command(words)});
}

std::string sanitizer_runtime() {
  std::string found;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* result) {
        const std::string name = std::filesystem::path(module->dlpi_name).filename();
        if (name.starts_with("libasan") || name.starts_with("libtsan"))
          *static_cast<std::string*>(result) = module->dlpi_name;
        return 0;
      },
      &found);
  // ASan looks for the C++ library once, at the start, and Python would load it only later.
  return found.empty() ? found : found + " libstdc++.so.6";
}

Machine::Machine(u32 number, u32 mtu) : number_(number) {
  if (if_nametoindex(switch_name) == 0) {
    ip(fmt::format("link add name {} up type bridge", switch_name));
    ip(fmt::format("address add 10.0.0.254/24 dev {}", switch_name));
  }
  const Fd outer = current_namespace();
  if (unshare(CLONE_NEWNET) != 0) fail_errno("cannot make a network namespace");
  namespace_ = current_namespace();
  if (setns(outer.get(), CLONE_NEWNET) != 0) fail_errno("cannot leave a network namespace");

  ip(fmt::format("link add name {0} mtu {1} type veth peer name eth0 mtu {1}", port(), mtu));
  ip("link set eth0 netns " + namespace_path());
  ip(fmt::format("link set {} up", port()));
  set_plugged(true);
  for (const std::string& words :
       Words{"link set lo up", "link set eth0 up", "address add " + address() + "/24 dev eth0",
             "address add " + ipv6_address() + "/64 dev eth0 nodad"}) {
    run_or_fail(plain(ip_command(words)));
  }
}

std::string Machine::address() const {
  return fmt::format("10.0.0.{}", number_);
}

std::string Machine::ipv6_address() const {
  return fmt::format("fd00::{}", number_);
}

std::string Machine::port() const {
  return fmt::format("port{}", number_);
}

std::string Machine::namespace_path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), namespace_.get());
}

// The machine keeps its carrier, so only the silence tells.
void Machine::set_plugged(bool plugged) const {
  ip(plugged ? fmt::format("link set {} master {}", port(), switch_name)
             : fmt::format("link set {} nomaster", port()));
}

Command Machine::plain(const Words& words) const {
  Command command{{"nsenter", "--net=" + namespace_path()}, {{"SOFTDPA_HOME", home()}}};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  return command;
}

Command Machine::softdpa(const Words& words, const Words& options) const {
  Words all{in_prefix("bin/softdpa"), "run", "--timeout", "200", "--address", "auto"};
  all.insert(all.end(), options.begin(), options.end());
  all.insert(all.end(), {"--", "env", "LD_PRELOAD=" + sanitizer_runtime()});
  all.insert(all.end(), words.begin(), words.end());
  Command command = plain(all);
  command.environment["ASAN_OPTIONS"] = "detect_leaks=0";
  return command;
}

void Machine::await_listener() const {
  const std::filesystem::path listeners = home() / "cm-listeners.v1";
  for (u32 turn = 0; turn < 6000; ++turn) {
    std::error_code absent;
    if ((file_size(listeners, absent) > 0 && !absent) || !run(plain({"ss", "-Hltn"})).out.empty())
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  fail(Status::timed_out, "nothing listens on {}", address());
}

u64 Machine::datagrams_sent() const {
  const std::string table = run(plain({"cat", "/proc/net/snmp"})).out;
  const std::string line = table.substr(table.rfind("Udp: "));
  return std::stoull(std::string(split(line, " ").at(4)));
}

std::string converse_through_trouble(const Machine& server, const Machine::Words& serving,
                                     const Machine& client, const Machine::Words& asking) {
  server.set_plugged(false);
  const u64 before = client.datagrams_sent();
  Subprocess served(server.softdpa(serving, bad_network));
  Subprocess asked(client.softdpa(asking, bad_network));
  for (u32 turn = 0; turn < 3000 && client.datagrams_sent() < before + 3; ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  server.set_plugged(true);
  const Outcome outcome = asked.wait();
  if (outcome.status != 0 || served.wait().status != 0)
    fail(Status::io_failed, "{} against {}: {}{}", asking[0], serving[0], outcome.err,
         served.output().err);
  return outcome.out;
}

}  // namespace softdpa::test
