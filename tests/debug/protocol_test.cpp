#include <gmock/gmock.h>

#include "base/random.h"
#include "untrusted_input.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string random_bytes(Random& random, u64 most) {
  std::string bytes(random.below(most + 1), '\0');
  for (char& byte : bytes)
    byte = random.one_in(4) ? random.pick({'$', '#', '}', '*', '\x03'}) : random.below(256);
  return bytes;
}

struct Protocol : testing::Test {
  std::string ask(std::string_view payload) {
    const std::vector<std::string> answers = payloads_of(session.receive(gdb::frame(payload)));
    return answers.empty() ? "(nothing)" : answers.back();
  }

  ToyTarget target;
  gdb::Session session{target, {.thread = 1}, false};
};

TEST_F(Protocol, AnyPayloadSurvivesFraming) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string first = random_bytes(random, 60);
    const std::string second = random_bytes(random, 60);
    ASSERT_THAT(payloads_of(gdb::frame(first) + "+" + gdb::frame(second)),
                ElementsAre(first, second));
  }
}

TEST_F(Protocol, WritesAgreeWithAModelHoweverTheyAreCut) {
  Random random(2);
  std::string model = target.memory;
  for (int round = 0; round < 300; ++round) {
    const std::string bytes = random_bytes(random, 40);
    const u64 offset = random.below(model.size() - bytes.size());
    const bool in_hex = random.one_in(2);
    const std::string packet =
        gdb::frame(fmt::format("{}{:x},{:x}:{}", in_hex ? 'M' : 'X', ToyTarget::base + offset,
                               bytes.size(), in_hex ? gdb::to_hex(bytes) : bytes));
    const size_t cut = random.below(packet.size());
    ASSERT_EQ(session.receive(packet.substr(0, cut)), "");
    ASSERT_EQ(session.receive(packet.substr(cut)), "+$OK#9a");
    model.replace(offset, bytes.size(), bytes);
  }
  EXPECT_EQ(ask("m1000,ffffffffffffffff"), gdb::to_hex(model));
}

TEST_F(Protocol, MangledPacketsBreakNoRule) {
  const std::vector<std::string> examples{"?",
                                          "g",
                                          "p20",
                                          "P5=0100000000000000",
                                          "G" + std::string(33 * 16, '1'),
                                          "Hg2",
                                          "T1",
                                          "m1000,40",
                                          "M1ffe,2:abcd",
                                          "X1000,1:a",
                                          "Z2,1000,8",
                                          "z0,1000,2",
                                          "vCont;S0b:1;c",
                                          "s",
                                          "qRcmd,6869",
                                          "qXfer:threads:read::0,20",
                                          "qXfer:features:read:target.xml:ffffffff,fff"};
  Random random(3);
  for (int round = 0; round < 400; ++round) {
    std::string input;
    for (int count = 0; count < 12; ++count) {
      std::string line = examples[random.below(examples.size())];
      if (random.one_in(2)) {
        line.replace(random.below(line.size()), random.below(4),
                     random.one_in(3) ? "ffffffffffffffff" : random_bytes(random, 3));
      }
      input += line + "\n";
    }
    EXPECT_NO_THROW(check_gdb_input(input)) << input;
  }
}

TEST_F(Protocol, ADamagedOrHugePacketIsAskedForAgain) {
  EXPECT_EQ(session.receive("$g#00"), "-");
  EXPECT_EQ(session.receive(gdb::frame(std::string(gdb::max_payload + 1, 'q'))), "-");
  EXPECT_EQ(session.receive("$?#3f"), "+" + gdb::frame("T05thread:1;"));
  EXPECT_EQ(session.receive("-"), gdb::frame("T05thread:1;"));
}

TEST_F(Protocol, ARequestFromABrowserEndsTheSession) {
  EXPECT_EQ(session.receive("POST / HTTP/1.1\r\n\r\n" + gdb::frame("M1000,1:ff")), "");
  EXPECT_TRUE(session.is_over());
  EXPECT_EQ(target.memory[0], '\0');
}

TEST_F(Protocol, BadRequestsAreRefused) {
  for (const char* const packet : {"Hg9", "T9", "p21", "P21=0000000000000000", "P1=00", "m0,1",
                                   "M1000,2:00", "Z0,zz,2", "vCont;", "vCont;t", "qRcmd,6"}) {
    EXPECT_EQ(ask(packet), "E01") << packet;
  }
  EXPECT_EQ(ask("vMustReplyEmpty"), "");
}

TEST_F(Protocol, NamesStayText) {
  EXPECT_THAT(ask("qXfer:threads:read::0,1000"),
              HasSubstr(R"(name="&#60;two &#38; &#34;2&#34;&#62;")"));
}

}  // namespace
}  // namespace softdpa::test
