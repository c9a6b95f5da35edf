// Reading capture files, and replaying and recording them.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <random>

#include "base/status.h"
#include "base/subprocess.h"
#include "ether/capture_reader.h"
#include "rig.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

constexpr MacAddress port_mac{2, 0, 0, 0, 0, 2};

class Captures : public InRun {
 protected:
  struct Reading {
    std::vector<Bytes> frames;
    std::vector<double> times;
    std::string error;
  };

  static Reading read(const std::string& path) {
    Reading reading;
    try {
      ether::CaptureReader reader(path, port_mac);
      while (const auto packet = reader.next()) {
        reading.frames.emplace_back(packet->frame.begin(), packet->frame.end());
        reading.times.push_back(packet->seconds);
      }
    } catch (const Error& error) {
      reading.error = error.what();
    }
    return reading;
  }

  static Bytes pcap_of(const std::vector<Bytes>& frames) {
    PcapFile file;
    for (const Bytes& frame : frames) file.packet(frame, 250000);
    return file.bytes;
  }

  Outcome shell(const std::string& script) const {
    return run({{"sh", "-ec", script, "sh", in_prefix("bin/softdpa")}, {}, folder.path()});
  }

  static void replay(const std::string& path) { setenv("SOFTDPA_PCAP_IN", path.c_str(), 1); }
};

TEST_F(Captures, WhatWiresharksToolsWriteIsRead) {
  const std::vector<Bytes> frames = numbered_frames(4000);  // More than the reader's window.
  save(pcap_of(frames));
  const Outcome made = shell(
      "for f in nsecpcap modpcap pcapng; do editcap -F $f in.pcap $f; done; gzip -k in.pcap pcapng;"
      "editcap -F pcapng -a 1:remark --capture-comment hello nsecpcap nsecpcapng;"
      "(head -c 1001 in.pcap | gzip; tail -c +1002 in.pcap | gzip) >joined.gz");
  ASSERT_EQ(made.status, 0) << made.err;
  for (const char* name : {"in.pcap", "nsecpcap", "modpcap", "pcapng", "in.pcap.gz", "pcapng.gz",
                           "nsecpcapng", "joined.gz"}) {
    const Reading reading = read(folder / name);
    EXPECT_EQ(reading.error, "") << name;
    ASSERT_EQ(reading.frames, frames) << name;
    EXPECT_DOUBLE_EQ(reading.times.back(), 1000.25) << name;
  }
}

TEST_F(Captures, ByteOrdersSectionsAndInterfacesMayDiffer) {
  const Bytes frame = Packet().frame();
  const Bytes ip(frame.begin() + 14, frame.end());
  const Bytes cooked = Writer()
                           .put(0, 2)
                           .put(1, 2)
                           .put(6, 2)
                           .add(Packet().from_mac)
                           .put(0, 2)
                           .put(0x0800, 2)
                           .add(ip)
                           .bytes;
  const Bytes cooked2 = Writer()
                            .put(0x0800, 2)
                            .put(0, 2)
                            .put(3, 4)
                            .put(1, 2)
                            .put(1, 1)
                            .put(6, 1)
                            .add(Packet().from_mac)
                            .put(0, 2)
                            .add(ip)
                            .bytes;
  const Bytes broadcast = Packet{.to_mac = {255, 255, 255, 255, 255, 255}}.frame();

  EXPECT_THAT(read(save(PcapFile(113, true).packet(cooked).bytes)).frames, ElementsAre(frame));
  EXPECT_THAT(read(save(PcapFile(1, true, 0xa1b23c4d).packet(frame, 5e8).bytes)).times,
              ElementsAre(1000.5));
  const Bytes with_check = Writer().add(frame).put(0, 4).bytes;
  EXPECT_THAT(read(save(PcapFile(0x24000001).packet(with_check).bytes)).frames, ElementsAre(frame));

  PcapngFile file;
  file.section(true)
      .interface(1, 9)
      .interface(276, 0x82)
      .packet(1, cooked2, 6)
      .packet(0, frame, 2e9);
  file.block(10, Writer().add(Bytes(MiB))).section(false).interface(113).packet(0, cooked, 3e6);
  file.block(3, Writer{false}.put(cooked.size(), 4).add(cooked));
  const Reading reading = read(save(file.bytes));
  EXPECT_EQ(reading.error, "");
  EXPECT_THAT(reading.frames, ElementsAre(broadcast, frame, frame, frame));
  EXPECT_THAT(reading.times, ElementsAre(1.5, 2, 3, 3));
}

TEST_F(Captures, AFileThatIsCutOffOrDamagedSaysSo) {
  const std::vector<Bytes> frames = numbered_frames(3);
  PcapngFile next_generation;
  next_generation.section(false).interface(1);
  for (const Bytes& frame : frames) next_generation.packet(0, frame);
  save(next_generation.bytes);
  const std::string packed = shell("gzip -c in.pcap").out;

  std::minstd_rand random(1);
  for (const Bytes& whole :
       {pcap_of(frames), next_generation.bytes, Bytes(packed.begin(), packed.end())}) {
    u32 clean_ends = 0;
    for (size_t size = 1; size < whole.size(); ++size) {
      const Reading reading = read(save({whole.begin(), whole.begin() + size}));
      EXPECT_TRUE(std::equal(reading.frames.begin(), reading.frames.end(), frames.begin()));
      clean_ends += reading.error.empty();
      if (reading.error.empty()) continue;
      EXPECT_EQ(reading.error,
                fmt::format("it is cut off, after {} packets", reading.frames.size()));
    }
    EXPECT_EQ(clean_ends, whole[0] == 0x1f ? 0 : whole[0] == 0x0a ? 4 : 3);  // Between records.
    for (int turn = 0; turn < 300; ++turn) {
      Bytes damaged = whole;
      for (int i = 0; i < 3; ++i) damaged[random() % damaged.size()] = random();
      for (const Bytes& frame : read(save(damaged)).frames) EXPECT_LT(frame.size(), 1000U);
    }
  }
}

TEST_F(Captures, TheToolRefusesWhatCannotBeReplayedBeforeItRunsAnything) {
  const std::pair<Bytes, const char*> cases[] = {
      {{}, "it is empty"},
      {Bytes(100, 'x'), "it is not a pcap or pcapng file"},
      {{0x28, 0xb5, 0x2f, 0xfd, 0}, "compressed with zstd"},
      {PcapFile(101).bytes, "link type 101 (raw IP)"},
      {PcapngFile().section(false).interface(127).packet(0, {1}).bytes, "link type 127 (802.11"},
      {PcapngFile().section(false).packet(0, {1}).bytes, "an interface that is not described"}};
  for (const auto& [bytes, cause] : cases) {
    save(bytes);
    const Outcome outcome = shell(R"("$1" run --pcap-in in.pcap -- echo ran)");
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("in.pcap: "), HasSubstr(cause)));
  }
  EXPECT_THAT(shell(R"(mkfifo pipe; "$1" run --pcap pipe -- true)").err, HasSubstr("the pipe"));
  EXPECT_THAT(shell(R"("$1" run --pcap-in absent -- true)").err, HasSubstr("No such file"));
  EXPECT_THAT(shell(R"("$1" run --set cable1=eth0 -- true)").err, HasSubstr("tap:NAME"));
  const std::string path = save(pcap_of(numbered_frames(1)));
  EXPECT_THAT(shell(R"("$1" run --pcap-in in.pcap --pcap ./in.pcap -- true)").err,
              HasSubstr("both replayed and recorded"));
  EXPECT_THAT(shell(R"("$1" run --pcap-in in.pcap --report in.pcap -- true)").err,
              HasSubstr("both replayed and written"));
  EXPECT_THAT(shell(R"("$1" run --pcap in.pcap -- true)").err, HasSubstr("is not a capture of"));
  EXPECT_EQ(read(path).frames.size(), 1U);
}

TEST_F(Captures, ReplayWaitsForBuffersAndRulesAndIsRecorded) {
  std::vector<Bytes> frames = numbered_frames(300);
  const Bytes early = Packet{.protocol = IPPROTO_TCP}.frame();
  frames.insert(frames.begin() + 1, early);
  replay(save(pcap_of(frames)));
  setenv("SOFTDPA_PCAP", (folder / "out.pcap").c_str(), 1);
  setenv("SOFTDPA_REPLAY_SETTLE", "1000000", 1);
  Adapter adapter(0);
  RawQp udp(adapter, 2), tcp(adapter);
  udp.flow({}, ibv_flow_spec_tcp_udp{.type = IBV_FLOW_SPEC_UDP});
  EXPECT_THAT(udp.await(1), ElementsAre(frames[0]));
  tcp.flow({.priority = 1});
  EXPECT_THAT(udp.await(299), ElementsAreArray(&frames[2], 299));
  EXPECT_THAT(tcp.take(), ElementsAre(early));
  udp.send(frames.emplace_back(early));
  EXPECT_THAT(drops(), IsEmpty());
  EXPECT_EQ(read(folder / "out.pcap").frames, frames);
}

TEST_F(Captures, ReplayCanDropInsteadAndSaysWhatItLeavesOut) {
  const Bytes frame = Packet().frame();
  PcapngFile file;
  file.section(false).interface(1).interface(101).packet(1, frame).packet(0, Bytes(200000));
  file.block(6, Writer{false}.put(0, 4).put(0, 8).put(20, 4).put(99, 4).add(Bytes(20)));
  for (int i = 0; i < 5; ++i) file.packet(0, frame);
  file.packet(0, Packet{.protocol = IPPROTO_TCP}.frame()).put(6, 4);
  replay(save(file.bytes));
  setenv("SOFTDPA_REPLAY_WAIT", "off", 1);
  setenv("SOFTDPA_REPLAY_SETTLE", "0", 1);
  testing::internal::CaptureStderr();
  Adapter adapter(0);
  RawQp receiver(adapter, 2);
  receiver.flow({}, ibv_flow_spec_tcp_udp{.type = IBV_FLOW_SPEC_UDP});
  // The replay's last act is to say that it is over.
  eventually(
      [] { return read_file("/proc/self/fd/2").find("softdpa: replayed") != std::string::npos; });
  EXPECT_EQ(receiver.take().size(), 2U);
  EXPECT_EQ(drops(),
            (Drops{{"no buffer", 3}, {"no rule", 1}, {"not captured", 2}, {"too long", 1}}));
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::AllOf(HasSubstr("warning: bad-capture: "), HasSubstr("packet 1 has link type 101"),
                     HasSubstr("packet 3 is truncated: 20 of its 99 bytes"),
                     HasSubstr("it is cut off, after 9 packets"), HasSubstr("replayed 9 frames")));
}

TEST_F(Captures, AReplayThatGetsNoBufferSaysWhere) {
  replay(save(pcap_of(numbered_frames(3))));
  const std::string report = folder / "report";
  setenv("SOFTDPA_REPORT", report.c_str(), 1);
  setenv("SOFTDPA_STALL_AFTER", "0.01", 1);
  write_file(report, "");
  Adapter adapter(0);
  RawQp receiver(adapter, 2);
  receiver.flow();
  eventually([&] { return read_file(report).ends_with('\n'); });
  EXPECT_THAT(read_file(report), HasSubstr(fmt::format("held up at packet 3: Ethernet queue {:#x}",
                                                       receiver.qp->qp_num)));
  EXPECT_EQ(receiver.await(3), numbered_frames(3));
}

TEST_F(Captures, ReplayWaitsForRoomInTheCompletionQueue) {
  replay(save(pcap_of(numbered_frames(40))));
  Adapter adapter(0);
  RawQp receiver(adapter, 16);
  ASSERT_EQ(ibv_resize_cq(receiver.receive_cq, 2), 0);
  receiver.flow();
  EXPECT_EQ(receiver.await(40), numbered_frames(40));
}

TEST_F(Captures, ReplayKeepsTheTimingIfAsked) {
  const Bytes frame = Packet().frame();
  replay(save(PcapFile().packet(frame).packet(frame, 400000).bytes));
  setenv("SOFTDPA_REPLAY_SPEED", "2", 1);
  Adapter adapter(0);
  RawQp receiver(adapter);
  const auto start = std::chrono::steady_clock::now();
  receiver.flow().await(2);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(200));
}

TEST_F(Captures, APipeIsReplayedAsItFills) {
  const std::string path = folder / "pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  replay(path);
  Adapter adapter(0);
  RawQp receiver(adapter);
  receiver.flow();
  EXPECT_THAT(receiver.take(), IsEmpty());
  const Fd pipe(open(path.c_str(), O_WRONLY));
  PcapFile file;
  for (const Bytes& frame : numbered_frames(3)) {
    for (const u8 byte : std::exchange(file.packet(frame).bytes, {}))
      write_all(pipe.get(), path, std::string(1, byte));
    EXPECT_THAT(receiver.await(1), ElementsAre(frame));
  }
}

}  // namespace
}  // namespace softdpa::test
