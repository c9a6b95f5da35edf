// Unmodified programs on two machines.
#include "base/text.h"
#include "site.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;
using Words = Machine::Words;

Words words_of(const std::string& line) {
  const std::vector<std::string_view> words = split(line, " ");
  return {words.begin(), words.end()};
}

class Machines : public OnLoopback {
 protected:
  void SetUp() override {
    OnLoopback::SetUp();
    if (IsSkipped()) return;
    server_.emplace(1);
    client_.emplace(2);
  }

  void start_server(const std::string& line, const Words& options = {}) {
    std::filesystem::remove(server_->home() / "cm-listeners.v1");
    serving_.emplace(server_->softdpa(words_of(line), options));
    server_->await_listener();
  }

  /// Returns what the client printed.
  std::string finish(const Outcome& client) {
    EXPECT_EQ(client.status, 0) << client.out << client.err << serving_->output().err;
    if (client.status != 0) return {};
    const Outcome served = serving_->wait();
    EXPECT_EQ(served.status, 0) << served.out << served.err;
    EXPECT_THAT(client.err + served.err,
                testing::Not(testing::ContainsRegex("softdpa: (error|warning)")));
    return client.out;
  }

  std::string pair(const std::string& line, const Words& options = {}) {
    SCOPED_TRACE(line);
    start_server(line, options);
    return finish(run(client_->softdpa(words_of(line + " " + server_->address()), options)));
  }

  void rping(const std::string& address, const Words& options, const Words& client_options) {
    start_server("rping -s -V -S 5000 -C 50 -a " + address, options);
    const std::string line = "rping -c -v -V -S 5000 -C 50 -a " + address;
    EXPECT_THAT(finish(run(client_->softdpa(words_of(line), client_options))),
                HasSubstr("rdma-ping-49"));
  }

  /// The bytes that the client has sent so far.
  u64 client_traffic() const {
    const std::string text = run({{"ip", "-s", "-j", "link", "show", client_->port()}}).out;
    return std::stoull(text.substr(text.find("\"bytes\":") + 8));
  }

  std::optional<Machine> server_;
  std::optional<Machine> client_;
  std::optional<Subprocess> serving_;
};

TEST_F(Machines, RunPerftest) {
  for (const char* test : {"send_lat", "read_lat", "write_bw -R", "atomic_bw", "send_lat -c UD"})
    EXPECT_THAT(pair(fmt::format("ib_{} -F -n 200", test)), HasSubstr(" 200 "));
}

TEST_F(Machines, RunPerftestOnABadNetwork) {
  for (const char* test : {"send_bw", "read_bw", "write_bw"})
    EXPECT_THAT(pair(fmt::format("ib_{} -F -s 9000 -n 200", test), bad_network),
                HasSubstr(" 200 "));
}

TEST_F(Machines, RunRpingWithItsDataChecked) {
  rping(server_->address(), {}, {});
  rping(server_->ipv6_address(), {"--address", server_->ipv6_address()},
        {"--address", client_->ipv6_address()});
  rping(server_->address(), bad_network, bad_network);
}

TEST_F(Machines, APartitionThatHealsLosesNothing) {
  start_server("rping -s -V -S 5000 -C 2000 -a " + server_->address());
  Subprocess client(
      client_->softdpa(words_of("rping -c -V -S 5000 -C 2000 -a " + server_->address())));
  await([&] { return client_traffic() > 100'000; });
  server_->set_plugged(false);
  std::this_thread::sleep_for(300ms);
  server_->set_plugged(true);
  finish(client.wait());
}

TEST_F(Machines, APartitionThatLastsEndsInRetryExceeded) {
  const std::string line = "ib_write_bw -F -s 4096 -D 1000";
  start_server(line);
  Subprocess client(client_->softdpa(words_of(line + " " + server_->address())));
  await([&] { return client_traffic() > 1'000'000; });
  server_->set_plugged(false);
  await([&] { return client.output().err.find("Failed status 12") != std::string::npos; });
  EXPECT_THAT(client.output().err, HasSubstr("no answer came over the network"));
}

TEST_F(Machines, ScapyAgreesWithEveryCrcAndTsharkWithEveryPacket) {
  // The capture is to see packets as a wire would, so the kernel must cut them up first.
  for (const Machine* machine : {&*server_, &*client_})
    ASSERT_EQ(run(machine->plain(words_of("ip link set eth0 gso_max_segs 1"))).status, 0);
  const TempDir folder;
  const std::string file = folder / "wire.pcapng";
  Subprocess capture({{"dumpcap", "-q", "-i", server_->port(), "-f", "udp port 4791", "-w", file}});
  await([&] { return capture.output().err.find("File:") != std::string::npos; });
  pair("ib_atomic_lat -F -n 5");
  pair("ib_send_lat -F -n 5 -c UD -s 33");
  rping(server_->address(), {}, {});
  const auto shown = [&](const char* filter) {
    // It would guess at protocols within the payloads, which are noise.
    return run({{"tshark", "-r", file, "--disable-protocol", "rpcordma", "--disable-protocol",
                 "smb_direct", "-Y", filter}})
        .out;
  };
  await([&] { return !shown("infiniband.mad.attributeid == 0x15").empty(); });
  kill(capture.pid(), SIGTERM);
  capture.wait();

  EXPECT_EQ(shown("_ws.malformed or not infiniband"), "");
  EXPECT_NE(shown("ip.id > 0"), "") << "some left as one message";
  const Outcome checked = run({{"/usr/bin/python3", in_source("tests/wire/check_crc.py"), file}});
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  EXPECT_GT(std::stoi(checked.out), 500);
}

}  // namespace
}  // namespace softdpa::test
