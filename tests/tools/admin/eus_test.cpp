#include <csignal>
#include <nlohmann/json.hpp>

#include "desk.h"

namespace softdpa::test {
namespace {

using Eus = Desk;

TEST_F(Eus, AGroupOutlivesTheToolAndServesPrograms) {
  expect_run("\"$PROGRAM\" 0 group 1", "doca_dpa_thread_start: DOCA_ERROR_DRIVER", "no EU group 1");
  const std::string record =
      "EU group ID: 1\nEU group name: a \"b\" 5%\nMember EUs are: 6,7,8,16\n";
  EXPECT_EQ(must("dpaeumgmt eu_group create -d mlx5_0 -n 'a \"b\" 5%' -r 6-8,16"), record);
  EXPECT_EQ(must("dpaeumgmt eu_group query --dpa_device 03:00.1 -n 'a \"b\" 5%'"), record);
  expect_run("\"$PROGRAM\" 0 group 1", "ok on 190 EUs");
  expect_refusal("dpaeumgmt eu_group create -r 16-17", "share EUs 16");
  expect_refusal("dpaeumgmt eu_group create -r 1 -n 0123456789abcdef", "longer than 15");
  expect_refusal("dpaeumgmt eu_group destroy", "-g ID or -n NAME");
  expect_refusal("dpaeumgmt eu_group destroy -g 2", "there is no EU group 2");

  must("dpaeumgmt eu_group create -r 1; dpaeumgmt eu_group destroy -g 1");
  EXPECT_EQ(must("dpaeumgmt eu_group query"),
            "1) EU group ID: 2\nEU group name: \nMember EUs are: 1\n\nEU groups in total: 1\n");
  expect_run("\"$PROGRAM\" 0 group 1", "doca_dpa_thread_start: DOCA_ERROR_DRIVER", "no EU group 1");
  expect_run("SOFTDPA_EU_GROUPS=4-5 \"$PROGRAM\" 0 group 1", "ok on 190 EUs");
}

TEST_F(Eus, AFileOfGroupsReadsTheSameHoweverItWasSaved) {
  const std::string expected =
      R"([{"id":1,"name":"rx","range":"2-4"},{"id":2,"name":"","range":"9"}])";
  for (const char* const text :
       {R"({"eu_groups":[{"name":"rx","range":"2-4"},{"range":9}]})",
        "\xef\xbb\xbf{\r\n\t\"eu_groups\" : [ // ours\r\n{\"range\": \" 2 - 3 , 4\", \"name\": "
        "\"rx\"},\r\n\r\n{\"range\":\"9\"} ] }\r\n"}) {
    write_file(folder / "groups.json", text);
    must("dpaeumgmt eu_group create -r 100; dpaeumgmt eu_group apply --file_groups groups.json");
    const std::string listed =
        must("dpaeumgmt eu_group query --json >listed; dpaeumgmt eu_group apply -f listed --json");
    EXPECT_EQ(nlohmann::json::parse(listed)["eu_groups"].dump(), expected);
  }
  const std::string stored = read_file(settings_file());
  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"{\"eu_groups\": [\n{\"range\": \"1\"},\n]}", "groups.json: parse error at line 3"},
           {"[]", "an object with a list \"eu_groups\""},
           {R"({"eu_groups":[{"range":"1"},{"rnage":"2"}]})", "group 2: there is no key 'rnage'"},
           {R"({"eu_groups":[{"range":"1","range":"2"}]})", ":1: \"range\" is given twice"},
           {R"({"eu_groups":[{"range":-1}]})", "group 1: it needs a \"range\""},
           {R"({"eu_groups":[{"range":"1"},{"range":"0-1"}]})", "groups 1 and 2 share EUs 1"},
           {std::string(100000, '['), "nested too deeply"}}) {
    write_file(folder / "groups.json", text);
    expect_refusal("dpaeumgmt eu_group apply -f groups.json", reason);
  }
  EXPECT_EQ(read_file(settings_file()), stored);
}

TEST_F(Eus, AFunctionWithNoPartitionCannotStart) {
  must("softdpa card set partitions=required");
  expect_run("\"$PROGRAM\" 0", "doca_dpa_start: DOCA_ERROR_DRIVER",
             "mlx5_0 (vHCA 0) has no EU partition");
  expect_run("\"$PROGRAM\" 0 flexio", "flexio_process_create: failed", "has no EU partition");
  expect_run("SOFTDPA_SIDE=dpu \"$PROGRAM\" 0", "ok on 190 EUs");
  must("dpaeumgmt partition create -d mlx5_0 -v 0 -r 0-15; softdpa card set partitions=");
  expect_run("\"$PROGRAM\" 0", "ok on 16 EUs");
  expect_run("\"$PROGRAM\" 1", "doca_dpa_start: DOCA_ERROR_DRIVER", "-v 1 -r RANGE");
  expect_run("SOFTDPA_SIDE=dpu \"$PROGRAM\" 0", "ok on 174 EUs");
  must("dpaeumgmt partition destroy -p 1");
  expect_run("\"$PROGRAM\" 1", "ok on 190 EUs");
}

TEST_F(Eus, AnEuOutsideThePartitionIsRefused) {
  EXPECT_EQ(must("dpaeumgmt partition create -v 0-1 -r 10-12 -m 1"),
            "EU Partition ID: 1\nMaximal number of groups: 1\nAssociated VHCA IDs: 0,1\n"
            "Partition's member EUs are: 10,11,12\n");
  expect_run("\"$PROGRAM\" 0 eu 2", "ok on 3 EUs");
  expect_run("\"$PROGRAM\" 0 eu 10", "doca_dpa_thread_start: DOCA_ERROR_DRIVER",
             "partition 1 offers 0-2, which are its numbers for the card's EUs 10-12");
  expect_run("SOFTDPA_SIDE=dpu \"$PROGRAM\" 0 eu 10", "doca_dpa_thread_start: DOCA_ERROR_DRIVER",
             "the default partition offers 0-9,13-189");
  must("dpaeumgmt eu_group create -r 1-2");
  expect_refusal("dpaeumgmt eu_group create -r 0", "room for 1 EU groups");
  expect_run("\"$PROGRAM\" 1 group 1", "ok on 3 EUs");
  EXPECT_THAT(must("doca_caps --lib dpa -p mlx5_1"),
              ContainsRegex("eu_partition +1\n +num_eus_available +3\n +eu_group_1 +1-2\n"));
  EXPECT_THAT(must("dpaeumgmt partition info"), HasSubstr("EU groups: 13\n"));
  EXPECT_THAT(must("SOFTDPA_SIDE=dpu dpaeumgmt eu_group query"), HasSubstr("in total: 0"));
}

TEST_F(Eus, NumbersAreDecimalAndNeverEmpty) {
  EXPECT_THAT(must("dpaeumgmt partition create -v 0 -r 10-12 -m 010"), HasSubstr("groups: 10\n"));
  expect_refusal("dpaeumgmt partition destroy -p ''", "'' is not a number");
  expect_refusal("dpaeumgmt partition destroy -p 4294967297", "is not a number");
  expect_refusal("dpaeumgmt eu_group query -g ''", "'' is not a number");
  EXPECT_THAT(must("dpaeumgmt partition query"), HasSubstr("in total: 1"));
}

TEST_F(Eus, NothingChangesUnderALiveDpaProcess) {
  const auto stopped = start("\"$PROGRAM\" 0 stopped");
  must("dpaeumgmt eu_group create -r 1");
  const auto running = start("\"$PROGRAM\" 0 hold");
  for (const char* const change :
       {"dpaeumgmt eu_group destroy -g 1", "dpaeumgmt partition create -v 0 -r 5",
        "softdpa card set model=cx7", "softdpa card reset"}) {
    expect_refusal(change, "process " + std::to_string(running->pid()) + " has a DPA process");
  }
  kill(running->pid(), SIGKILL);
  running->wait();
  must("dpaeumgmt eu_group destroy -g 1");
}

TEST_F(Eus, RivalsAndKilledWritersLoseNothing) {
  must(R"sh(
    for eu in 1 2 3 4 5 6 7 8; do dpaeumgmt eu_group create -r $eu & rivals="$rivals $!"; done
    for delay in 0.001 0.002 0.004 0.008 0.016 0.032; do
      timeout -s KILL $delay softdpa card set firmware=32.40.1000 || true
    done
    for rival in $rivals; do wait $rival; done)sh");
  EXPECT_THAT(must("dpaeumgmt eu_group query"), HasSubstr("in total: 8"));
}

}  // namespace
}  // namespace softdpa::test
