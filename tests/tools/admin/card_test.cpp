#include <nlohmann/json.hpp>

#include "desk.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using Cards = Desk;

TEST_F(Cards, EveryToolSeesTheStoredModel) {
  must("softdpa card set firmware=40.45.1020 model=CX8 pcc_int_en=true");
  EXPECT_THAT(must("flint -d /dev/mst/mt4131_pciconf0 q"),
              ContainsRegex("FS5\nFW Version: +40.45.1020\n.*Base MAC: +02da7f000001 .*PSID: "
                            "+MT_0000001222\n"));
  EXPECT_THAT(must("mlxconfig q"), ContainsRegex("type: +ConnectX8\n.*PCC_INT_EN +True"));
  EXPECT_THAT(must("softdpa port"), HasSubstr("speed 400G"));
  EXPECT_THAT(must("softdpa card"), ContainsRegex("cx8 .ConnectX-8.\n.*setting +PCC_INT_EN=1\n"));
  EXPECT_THAT(must("SOFTDPA_MODEL=cx7 flint -device mlx5_1 query full"), HasSubstr("28.48.1000"));
  expect_refusal("SOFTDPA_SIDE=dpu doca_caps", "a ConnectX-8 has no Arm side");
  expect_refusal("flint -d mlx5_0 burn", "only the query command");

  expect_refusal("softdpa card set model=cx7 modle=bf2", "did you mean 'model'");
  expect_refusal("softdpa card set model=bf4", "there are bf3, cx7, cx8, bf2");
  expect_refusal("softdpa card set firmware=1..2.3", "not a version");
  expect_refusal("softdpa card set DPA_AUTHENTICATON=1", "did you mean 'DPA_AUTHENTICATION'");
  const auto card = nlohmann::json::parse(must("softdpa card show --json"));
  EXPECT_EQ(card["model"], "cx8");
  EXPECT_EQ(card["functions"].size(), 2);
  EXPECT_THAT(must("softdpa card set model=bf2; softdpa card"), HasSubstr("24.48.1000"));
  must("softdpa card reset");
  EXPECT_EQ(read_file(settings_file()), "softdpa-card-settings 1\n");
}

TEST_F(Cards, DamagedSettingsNameTheLineAndCanBeReset) {
  write_file(settings_file(), "\xef\xbb\xbfsoftdpa-card-settings 2\r\n\r\n card.model\t\"bf2\" ");
  EXPECT_THAT(must("softdpa card"), HasSubstr("BlueField-2, which has no DPA"));
  write_file(settings_file(), "softdpa-card-settings 2\n\ncard.model \"bf%2\"\n");
  expect_refusal("softdpa card", "in line 3; mend it");
  expect_run("\"$PROGRAM\" 0", "doca_devinfo_create_list: DOCA_ERROR_BAD_CONFIG", "in line 3");
  must("softdpa card reset");
  expect_run("\"$PROGRAM\" 0", "ok on 190 EUs");
}

TEST_F(Cards, ABlueField2HasNoDpa) {
  must("softdpa card set model=bf2");
  const std::string reason = "a BlueField-2, which has no DPA";
  expect_run("\"$PROGRAM\" 0 ask", "doca_dpa_cap_is_supported: DOCA_ERROR_NOT_SUPPORTED", reason);
  expect_run("\"$PROGRAM\" 0", "doca_dpa_create: DOCA_ERROR_NOT_SUPPORTED", reason);
  expect_run("\"$PROGRAM\" 0 flexio", "flexio_process_create: failed", reason);
  expect_refusal("dpaeumgmt eu_group info", reason);
  const auto device = nlohmann::json::parse(must("doca_caps --json -p mlx5_0"))["devices"][0];
  EXPECT_EQ(device["dpa"].dump(), R"({"dpa":false})");
  EXPECT_EQ(device["pcc"]["pcc"], false);
  EXPECT_EQ(device["gpi"]["gpu_datapath"], false);
  EXPECT_EQ(device["rdma"]["task_write"], true);
  expect_run("SOFTDPA_MODEL=bf3 \"$PROGRAM\" 0", "ok on 190 EUs");
}

TEST_F(Cards, AConnectXHasPccButNoComch) {
  const auto device =
      nlohmann::json::parse(must("SOFTDPA_MODEL=cx7 doca_caps --list-devs --json"))["devices"][1];
  EXPECT_EQ(device["pcc"]["pcc"], true);
  EXPECT_EQ(device["comch"]["client"], false);
  EXPECT_THAT(must("softdpa card set model=cx8 firmware=40.37.1000; doca_caps --lib pcc"),
              ContainsRegex(" pcc +unsupported"));
  expect_run("\"$PROGRAM\" 0", "doca_dpa_start: DOCA_ERROR_DRIVER",
             "built for nv-dpa-bf3, and the card is nv-dpa-cx8");
}

TEST_F(Cards, AnIntrinsicOfALaterModelDoesNotCompile) {
  write_file(
      folder / "flush.c",
      "#include <dpaintrin.h>\n__dpa_global__ void flush(void) { __dpa_thread_l1_flush(); }\n");
  expect_refusal("dpacc flush.c --app-name=app", "needs -mcpu=nv-dpa-cx8 or later");
  must("dpacc flush.c --app-name=app -mcpu=nv-dpa-cx8");
}

TEST_F(Cards, AnAppOfAnotherSdkIsRefused) {
  expect_run("SOFTDPA_SDK=3.2.0 \"$PROGRAM\" 0", "doca_dpa_start: DOCA_ERROR_DRIVER",
             "version-skew: app rehearsal was built for DOCA 3.5.0, and this is 3.2.0");
  EXPECT_THAT(must("SOFTDPA_SDK=3.2.0 doca_caps --version"), HasSubstr("3.2.0"));
  EXPECT_THAT(must("SOFTDPA_SDK=3.2.0 doca_caps --list-libs"),
              ContainsRegex("rdmi +not installed"));
}

TEST_F(Cards, AnOlderSdkLacksLaterCalls) {
  setenv("SOFTDPA_SDK", "3.1.0", 1);
  UserProgram older;
  older.app_name = "rehearsal";
  older.modules = {"doca-dpa", "libflexio"};
  older.host(in_source("tests/tools/admin/programs/host.c"))
      .device(in_source("tests/tools/admin/programs/device.c"))
      .build();
  setenv("OLDER", (older / "program").c_str(), 1);
  expect_run("\"$OLDER\" 0 eu 1", "ok on 190 EUs");
  expect_run("\"$OLDER\" 0 group 1", "doca_dpa_eu_group_affinity_create: DOCA_ERROR_NOT_SUPPORTED",
             "needs DOCA 3.5.0 or later, and the sdk setting is 3.1.0");
  expect_run("SOFTDPA_SDK=3.5.0 \"$OLDER\" 0", "doca_dpa_start: DOCA_ERROR_DRIVER",
             "built for DOCA 3.1.0, and this is 3.5.0");
  expect_run("SOFTDPA_SDK= \"$OLDER\" 0", "ok on 190 EUs");

  older.device(
      "later.c",
      "#include <doca_dpa_dev_verbs.h>\n"
      "__dpa_global__ void ring(uint64_t qp) { doca_dpa_dev_verbs_qp_commit_send(qp); }\n");
  older.build();
  expect_run("\"$OLDER\" 0", "doca_dpa_start: DOCA_ERROR_NOT_SUPPORTED",
             "doca_dpa_dev_verbs_qp_commit_send needs DOCA 3.2.0");
}

TEST_F(Cards, DocaCapsListsLoggersAndRepresentors) {
  EXPECT_EQ(must("doca_caps --list-loggers"), "softdpa\n");
  const auto listed =
      nlohmann::json::parse(must("SOFTDPA_SIDE=dpu doca_caps --json --list-rep-devs --list-libs"));
  EXPECT_EQ(listed["libraries"]["dpa"], "installed");
  EXPECT_EQ(listed["representors"][1]["representors"][0]["iface_name"], "pf1hpf");
  EXPECT_EQ(listed["representors"][1]["representors"][0]["pf_index"], 1);
  EXPECT_FALSE(listed.contains("devices"));
}

TEST_F(Cards, NothingIsLostInSilence) {
  expect_refusal("dpaeumgmt eu_group query --json >/dev/full", "cannot write the output");
  EXPECT_THAT(type("SOFTDPA_MODLE=bf2 softdpa card").err, HasSubstr("did you mean 'model'"));
  EXPECT_THAT(type("softdpa card set ROCE_CC_TX_EVENT_ACK=1").err, HasSubstr("has no effect"));
  write_file(settings_file(), "softdpa-card-settings 2\ntrust.ab \"junk\"\n");
  expect_refusal("softdpa card", "card-settings has a damaged certificate at trust.ab; mend it");
}

TEST_F(Cards, EveryCommandHasHelp) {
  for (const std::string line :
       {"softdpa card", "softdpa card set", "softdpa sign", "softdpa inspect", "softdpa doctor",
        "dpaeumgmt", "dpaeumgmt partition create", "flint"}) {
    EXPECT_THAT(must(line + " --help"), HasSubstr("sage: " + line));
  }
  EXPECT_THAT(must("dpaeumgmt help"), ContainsRegex("--file_groups.*--vhca_list"));
  EXPECT_THAT(must("dpaeumgmt version"), HasSubstr("DOCA 3.5.0"));
  EXPECT_EQ(type("dpaeumgmt eu_group").status, 2);
}

}  // namespace
}  // namespace softdpa::test
