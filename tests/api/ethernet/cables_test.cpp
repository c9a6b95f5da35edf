// Ports that are cabled to Linux, in a user and network namespace of the test's own.
#include <sys/socket.h>
#include <unistd.h>

#include "rig.h"
#include "support/network.h"

namespace softdpa::test {
namespace {

class Cables : public InRun {
 protected:
  /// Linux is 10.0.0.2 on `name`, and we are 10.0.0.1.
  static void exchange_datagrams(RawQp& qp, const std::string& name) {
    ip("link set " + name + " address 02:00:00:00:00:02 up");
    ip("address add 10.0.0.2/24 dev " + name);
    ip("neighbour add 10.0.0.1 lladdr 02:00:00:00:00:01 dev " + name);
    qp.flow({}, ibv_flow_spec_ipv4{.type = IBV_FLOW_SPEC_IPV4});
    const Fd udp(socket(AF_INET, SOCK_DGRAM, 0));
    sockaddr_in address{AF_INET, htons(2000)};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    ASSERT_EQ(bind(udp.get(), generic, size), 0);

    std::string text(100, 0);
    eventually([&] {  // An interface takes a moment to come up.
      qp.send(Packet{.checksums = false}.frame(), IBV_SEND_IP_CSUM);
      return recvfrom(udp.get(), text.data(), text.size(), MSG_DONTWAIT, generic, &size) > 0;
    });
    EXPECT_STREQ(text.c_str(), "an odd length");
    std::vector<Bytes> answers;
    eventually([&] {
      sendto(udp.get(), "pong", 4, 0, generic, size);
      return !(answers = qp.take()).empty();
    });
    EXPECT_EQ(std::string(answers[0].begin() + 42, answers[0].end()), "pong");
    EXPECT_EQ(qp.last.wc_flags, IBV_WC_IP_CSUM_OK);
  }
};

TEST_F(Cables, ASocketTalksToATap) {
  if (access("/dev/net/tun", R_OK | W_OK) != 0 || !enter_private_network())
    GTEST_SKIP() << "this system has no TAP devices for users";
  setenv("SOFTDPA_CABLE0", "tap:dpa0", 1);
  Adapter adapter(0);
  RawQp qp(adapter);
  qp.send(Packet().frame());
  EXPECT_EQ(drops(), (Drops{{"link down", 1}}));
  exchange_datagrams(qp, "dpa0");
}

TEST_F(Cables, ASocketTalksToAVethAndTagsSurviveIt) {
  if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  ip("link add near type veth peer name far");
  ip("link set near up");
  setenv("SOFTDPA_CABLE0", "interface:near", 1);
  setenv("SOFTDPA_CABLE1", "interface:far", 1);
  Adapter adapter(0), far_adapter(1);
  RawQp qp(adapter), tagged(adapter), far(far_adapter);
  exchange_datagrams(qp, "far");
  tagged.flow({}, ibv_flow_spec_eth{.type = IBV_FLOW_SPEC_ETH,
                                    .val = {.ether_type = htons(0x86dd), .vlan_tag = htons(7)},
                                    .mask = {.ether_type = 0xffff, .vlan_tag = 0xffff}});
  const Bytes frame = Packet{.vlan = 7, .from = "::1", .to = "::2"}.frame();
  far.send(frame);
  EXPECT_THAT(tagged.await(1), ElementsAre(frame));
}

TEST_F(Cables, AMissingInterfaceIsNamedAndALoopbackReturnsFrames) {
  if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  setenv("SOFTDPA_CABLE0", "loopback", 1);
  setenv("SOFTDPA_CABLE1", "interface:absent", 1);
  Adapter adapter(0), far_adapter(1);
  RawQp qp(adapter);
  qp.flow().send(Packet().frame());
  EXPECT_THAT(qp.take(), ElementsAre(Packet().frame()));
  testing::internal::CaptureStderr();
  EXPECT_ANY_THROW(RawQp{far_adapter});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("there is no network interface absent"));
}

}  // namespace
}  // namespace softdpa::test
