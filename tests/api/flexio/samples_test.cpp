// The installed samples, built with their own meson files.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "base/text.h"
#include "support/network.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

struct FlexIoSample : UserProgram {
  explicit FlexIoSample(const std::string& name) {
    must({"meson", "setup", "--werror", "build", in_prefix("samples/flexio") / name});
    must({"ninja", "-C", "build"});
  }
};

TEST(FlexIoSamples, TheEchoAnswersAnOrdinarySocket) {
  const FlexIoSample sample("udp_echo");
  if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  for (const char* const words :
       {"link add near type veth peer name far", "address add 10.7.0.1/24 dev near",
        "link set near up", "link set far up"})
    ip(words);
  Subprocess server({{sample / "build/flexio_udp_echo", "mlx5_0", "10.7.0.2", "7"},
                     {{"SOFTDPA_CABLE0", "interface:far"}}});
  while (server.output().out.empty() && server.output().err.empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  ASSERT_EQ(server.output().out, "Echoing on 10.7.0.2:7\n") << server.output().err;

  const Fd client(socket(AF_INET, SOCK_DGRAM, 0));
  const sockaddr_in peer{AF_INET, htons(7), {inet_addr("10.7.0.2")}};
  ASSERT_EQ(connect(client.get(), reinterpret_cast<const sockaddr*>(&peer), sizeof peer), 0);
  for (size_t round = 0; round < 600; ++round) {  // More than two laps of the rings.
    const std::string sent(round * 37 % 1473, static_cast<char>(round));
    std::string received(2000, '\0');
    ASSERT_EQ(send(client.get(), sent.data(), sent.size(), 0), std::ssize(sent));
    received.resize(std::max<ssize_t>(0, recv(client.get(), received.data(), received.size(), 0)));
    ASSERT_EQ(received, sent);
  }
  kill(server.pid(), SIGINT);
  const Outcome outcome = server.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::EndsWith("Echoed 600 datagrams\n"));
  EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("softdpa: (error|warning)")));
}

std::string bytes_of(u64 value, int count) {
  std::string bytes;
  while (count-- > 0) bytes += static_cast<char>(count < 8 ? value >> 8 * count : 0);
  return bytes;
}

/// Flow `flow` is IPv4 or IPv6, TCP, UDP or neither, tagged or not; or else it is not IP.
std::string frame_of(u32 flow, u32 payload) {
  const bool ipv6 = flow % 2 == 1;
  const u8 protocol = std::array<u8, 3>{6, 17, 253}[flow % 3];
  std::string body = bytes_of(20000 + flow, 2) + bytes_of(40000 + flow % 7, 2);
  body += protocol == 17 ? bytes_of(8 + payload, 2) + bytes_of(0, 2)
                         : bytes_of(0, 8) + bytes_of(0x5010ffff00000000, 8);
  body.append(payload, 'x');
  std::string frame = bytes_of(0x020000000001, 6) + bytes_of(0x020000000002, 6);
  if (flow % 5 == 0) frame += bytes_of(0x81000007, 4);
  if (flow % 41 == 0) return frame + bytes_of(0x88b5, 2) + body;
  if (ipv6) {
    return frame + bytes_of(0x86dd60000000, 6) +
           bytes_of(body.size() << 16 | protocol << 8 | 64, 4) + bytes_of(0xfd00, 2) +
           bytes_of(1 + flow / 4, 14) + bytes_of(0xfd01, 2) + bytes_of(1, 14) + body;
  }
  return frame + bytes_of(0x08004500, 4) + bytes_of(20 + body.size(), 2) + bytes_of(0, 4) +
         bytes_of(0x4000 | protocol, 2) + bytes_of(0, 2) + bytes_of(0x0a000001 + flow / 4, 4) +
         bytes_of(0x0a010001, 4) + body;
}

/// A big-endian pcap file.
std::string capture_of(u32 frames) {
  std::mt19937 random(5);
  std::string file = bytes_of(0xa1b2c3d400020004, 8) + bytes_of(0xffff00000001, 16);
  for (u32 number = 0; number < frames; ++number) {
    const u32 flow = random() % 400;
    const std::string frame = frame_of(flow, 40 + random() % (number % 100 == 0 ? 8000 : 300));
    file += bytes_of(number, 8) + bytes_of(frame.size(), 4) + bytes_of(frame.size(), 4) + frame;
  }
  return file;
}

/// The counter's lines without their threads, from tshark's line for each frame.
std::multiset<std::string> totals_by_tshark(const UserProgram& folder, const std::string& file) {
  UserProgram::Arguments command{"tshark", "-n", "-r", file, "-T", "fields", "-E", "separator=/s"};
  for (const char* field : {"frame.len", "ip.proto", "ipv6.nxt", "ip.src", "ipv6.src", "ip.dst",
                            "ipv6.dst", "tcp.srcport", "udp.srcport", "tcp.dstport", "udp.dstport"})
    command.insert(command.end(), {"-e", field});
  const std::string listing = folder.must(command);
  std::map<std::string, std::pair<u64, u64>> totals;
  for (const std::string_view line : split(listing, "\n")) {
    std::vector<std::string_view> words = split(line, " ");
    const bool is_ip = words.size() > 1;
    words.resize(6, "0");
    for (const std::string& name :
         {is_ip ? fmt::format("{} {} {} {} {}", words[1], words[2], words[4], words[3], words[5])
                : "Not IP:",
          std::string("Total:")}) {
      totals[name].first += 1;
      totals[name].second += std::stoul(std::string(words[0]));
    }
  }
  std::multiset<std::string> lines;
  for (const auto& [name, total] : totals) {
    lines.insert(name.ends_with(':')
                     ? fmt::format("{} {} frames, {} bytes", name, total.first, total.second)
                     : fmt::format("{} {} {}", name, total.first, total.second));
  }
  return lines;
}

TEST(FlexIoSamples, TheFlowCountersTotalsAreTsharks) {
  FlexIoSample sample("flow_counter");
  sample.write("in.pcap", capture_of(6000));
  const Outcome outcome = sample.execute({"softdpa", "run", "--pcap-in", "in.pcap", "--",
                                          "build/flexio_flow_counter", "mlx5_0", "6000"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("error|warning|dropped")));

  std::multiset<std::string> lines;
  std::set<std::string_view> threads;
  for (std::string_view line : split(outcome.out, "\n")) {
    if (line.starts_with("thread")) continue;
    if (std::isdigit(line[0]) != 0) {
      threads.insert(line.substr(0, line.find(' ')));
      line.remove_prefix(line.find(' ') + 1);
    }
    lines.emplace(line);
  }
  EXPECT_EQ(lines, totals_by_tshark(sample, "in.pcap"));
  EXPECT_GT(lines.size(), 300U);
  EXPECT_EQ(threads.size(), 16U);
}

}  // namespace
}  // namespace softdpa::test
