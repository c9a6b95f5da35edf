#include "card/stored_settings.h"
#include "fixture.h"

namespace softdpa::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

void expect_refusal(const std::string& line, const std::string& reason) {
  const Outcome outcome = tool(line);
  EXPECT_NE(outcome.status, 0) << line;
  EXPECT_THAT(outcome.err, HasSubstr(reason)) << line;
}

TEST(PccTools, MlxconfigKeepsAChangePendingUntilAReset) {
  const std::string query = "bin/mlxconfig -d mlx5_0 -e q user_programmable_cc";
  EXPECT_THAT(must_run("bin/mlxconfig q"),
              ContainsRegex("\n +USER_PROGRAMMABLE_CC +True\\(1\\)\n"));
  expect_refusal("bin/mlxconfig -d mlx5_0 s USER_PROGRAMMABLE_CC=0", "Aborted by user");
  expect_refusal("bin/mlxconfig -d mlx5_0 -y s USER_PROGRAMMABLE_CC=0 PCC_INT_EN=2",
                 "False(0), True(1)");
  expect_refusal("bin/mlxconfig -d mlx5_0 -y s PCC_INT_E=1", "did you mean 'PCC_INT_EN'");
  expect_refusal("bin/mlxconfig -d mlx5_9 q", "there is no device");
  EXPECT_THAT(must_run(query), ContainsRegex("\n +USER_PROGRAMMABLE_CC( +True\\(1\\)){3}\n"));

  must_run("bin/mlxconfig -y -d mlx5_0 set USER_PROGRAMMABLE_CC=false");
  EXPECT_THAT(must_run(query), ContainsRegex("\\* +USER_PROGRAMMABLE_CC( +True\\(1\\)){2} +False"));
  expect_refusal("bin/mlxfwreset -d mlx5_0 reset", "Aborted by user");
  must_run("bin/mlxfwreset -d mlx5_0 -l 3 --sync 1 -y reset");
  EXPECT_THAT(must_run(query), ContainsRegex("True\\(1\\)( +False\\(0\\)){2}\n"));
}

TEST(PccTools, StoredSettingsSurviveRivalsStrangersAndDamage) {
  const std::filesystem::path file = runtime::home().path() / "card-settings";
  write_file(file,
             "softdpa-card-settings 1\r\nnext.OF_A_LATER_RELEASE 7\r\n\r\nport1.speed 25000000000");
  write_file(file.string() + ".new", "what a crash left");
  std::vector<std::unique_ptr<Subprocess>> rivals;
  rivals.reserve(4);
  for (int i = 0; i < 4; ++i) {
    rivals.push_back(std::make_unique<Subprocess>(
        Command{{in_prefix("bin/mlxfwreset"), "-d", "mlx5_0", "-y", "r"}}));
  }
  for (const auto& rival : rivals) EXPECT_EQ(rival->wait().status, 0);
  EXPECT_EQ(read_file(file),
            "softdpa-card-settings 1\ncard.resets 4\nnext.OF_A_LATER_RELEASE 7\nport1.speed "
            "25000000000\n");

  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"softdpa-card-settings 3\n", "a later softdpa"},
           {"card.resets 1\n", "damaged at 'card.resets 1'"},
           {"softdpa-card-settings 1\ncard.resets -1\n", "damaged"}}) {
    write_file(file, text);
    expect_refusal("bin/mlxconfig -d mlx5_0 -y s PCC_INT_EN=1", reason);
    EXPECT_EQ(read_file(file), text);
  }
}

TEST(PccTools, APortsSettingsAreCheckedAndShown) {
  EXPECT_EQ(must_run("bin/softdpa port mlx5_1 --speed 2.5Gbps --queue 0x10000 --ecn 10%"),
            "mlx5_1  speed 2.5G  queue 65536  ecn 10%\n");
  expect_refusal("bin/softdpa port --queue 1M --speed 1000", "--speed is from 10M to 800G");
  expect_refusal("bin/softdpa port --reset -- mlx5_0", "port cannot use 'mlx5_0' after --");
  expect_refusal("bin/softdpa port --speed nanG", "--speed is from");
  expect_refusal("bin/softdpa port --ecn 101%", "0% to 100%");
  expect_refusal("bin/softdpa port --ecn 2K,1K,5%", "MAX takes from 2048");
  EXPECT_EQ(must_run("bin/softdpa port"),
            "mlx5_0  speed 200G  queue 1048576  ecn 5000,200000,1%\n"
            "mlx5_1  speed 2.5G  queue 65536  ecn 10%\n");
  EXPECT_EQ(must_run("bin/softdpa port mlx5_1 --reset --ecn off"),
            "mlx5_1  speed 200G  queue 1048576  ecn off\n");

  const card::PortSettings port{.ecn_min = 100, .ecn_max = 300, .ecn_chance = 500'000};
  EXPECT_EQ(port.chance_of_mark(100), 0);
  EXPECT_EQ(port.chance_of_mark(200), 0.25);
  EXPECT_EQ(port.chance_of_mark(301), 1);
}

TEST_F(PccHost, MlxregReadsAndWritesParameters) {
  const std::string mlxreg =
      "bin/mlxreg -d mlx5_0 -y --reg_name PPCC --indexes "
      "local_port=1,pnat=0,lp_msb=0,algo_slot=0,algo_param_index=";
  expect_refusal(mlxreg + "0 --get --op cmd_type=6", "no PCC reaction point is active");
  start();
  const auto value_of = [&](int id) {
    return must_run(mlxreg + std::to_string(id) + " --get --op cmd_type=6");
  };
  must_run(mlxreg + "0 --set cmd_type=8,value=10");
  must_run(mlxreg + "0 --set cmd_type=8,value=0");
  EXPECT_THAT(value_of(RATE), ContainsRegex("\nvalue +\\| 0x0000000a\n"));
  EXPECT_EQ(ppcc({{"cmd_type", 6}}, 1).get("value"), 1 << 20);
  must_run(mlxreg + "0 --set cmd_type=0xb,text_length=8,text[0]=77,text[1]=0");
  EXPECT_THAT(value_of(RATE), ContainsRegex("\nvalue +\\| 0x0000004d\n"));
  EXPECT_THAT(must_run(mlxreg + "0 --get --op cmd_type=5"),
              ContainsRegex("text\\[0\\] +\\| 0x52415445\n"));
  EXPECT_EQ(take_reports(), "");

  must_run(mlxreg + "4 --set cmd_type=8,value=3");
  EXPECT_THAT(value_of(DROPPED), ContainsRegex("\nvalue +\\| 0x00000003\n"));
  EXPECT_THAT(take_reports(), HasSubstr("note: pcc-param-ignored: parameter 4 of slot 0"));

  expect_refusal(mlxreg + "5 --get --op cmd_type=6", "slot 0 has 5 parameters");
  expect_refusal(mlxreg + "0 --get --op cmd_type=9", "no cmd_type 0x9");
  expect_refusal(mlxreg + "0 --set algo_slot=16", "up to 4 bits");
  expect_refusal(mlxreg + "0 --set valu=1", "no field 'valu'");
  expect_refusal("bin/mlxreg -d mlx5_0 --reg_name PAOS --get", "only the register PPCC");
}

TEST_F(PccHost, PpccDescribesSlotsAndHistograms) {
  start();
  constexpr u32 text = pcc::Ppcc::text_word;
  EXPECT_EQ(ppcc({{"cmd_type", 0}}).get("value"), 0xabcd);
  EXPECT_EQ(ppcc({{"cmd_type", 0}, {"algo_slot", 1}}).get("value"), 0);
  EXPECT_EQ(ppcc({{"cmd_type", 0x10}}).words[text], 0xabcd'0102);
  EXPECT_EQ(ppcc({{"cmd_type", 4}}).get("value"), PARAMETER_COUNT);
  EXPECT_EQ(ppcc({{"cmd_type", 0xe}}).get("value"), COUNTER_COUNT);
  EXPECT_EQ(ppcc({{"cmd_type", 0xf}, {"algo_param_index", BYTES}}).get("prm"), 2);
  EXPECT_EQ(ppcc({{"cmd_type", 5}, {"algo_param_index", FIXED}}).get("param_value3"), 9);
  EXPECT_EQ(ppcc({{"cmd_type", 0xa}}).words[text + FIXED], 7);
  ppcc({{"cmd_type", 2}});
  EXPECT_EQ(ppcc({{"cmd_type", 3}}).get("value"), 0);
  ppcc({{"cmd_type", 1}, {"counter_en", 1}});
  EXPECT_EQ(ppcc({{"cmd_type", 3}}).get("counter_en"), 1);

  EXPECT_EQ(ppcc({{"cmd_type", 0x13}, {"algo_slot", 1}}).words[text], 0x52'54'54'00);
  ppcc({{"cmd_type", 0x15}, {"algo_slot", 1}, {"value", 0}});
  const pcc::Ppcc histogram = ppcc({{"cmd_type", 0x14}, {"algo_slot", 1}});
  EXPECT_EQ(histogram.get("value"), 4);
  EXPECT_EQ(histogram.get("param_value1"), 0);
  EXPECT_EQ(histogram.words[text + 3], 100000);
  EXPECT_THAT(failure_of([] { ppcc({{"cmd_type", 0x15}, {"algo_slot", 1}, {"value", 3}}); }),
              HasSubstr("rising"));
}

TEST(PccTools, TheCounterScriptRefusesAsTheCardsDoes) {
  expect_refusal("tools/pcc_counters.sh query /dev/mst/none", "ERROR: Bad Device");
  expect_refusal("tools/doca_pcc_counter show mlx5_0", "Bad Request: choose 'set' or 'query'");
}

}  // namespace
}  // namespace softdpa::test
