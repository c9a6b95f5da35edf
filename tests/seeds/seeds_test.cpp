#include <regex>
#include <set>

#include "program.h"

namespace softdpa::test {
namespace {

Outcome run_seed(int seed, const Words& arguments) {
  return run_case({"run", "--seed", std::to_string(seed)}, arguments);
}

TEST(Seed, RepeatsOrderTimesAndKeysWhateverTheEngine) {
  std::set<std::string> orders;
  for (int seed = 1; seed <= 6; ++seed) {
    const Outcome first = run_seed(seed, {"take_tickets"});
    ASSERT_THAT(first, PassesInSilence());
    const Words options{"run", "--seed", std::to_string(seed), "--engine", "interpreter"};
    EXPECT_EQ(run_case(options, {"take_tickets"}).out, first.out);
    orders.insert(std::regex_replace(first.out, std::regex(" at .*|key .*"), ""));
  }
  EXPECT_GE(orders.size(), 5);
}

TEST(Seed, TheClockMovesWithTheInstructions) {
  EXPECT_THAT(run_seed(1, {"wait_for_clock"}), PassesInSilence());
}

TEST(Seed, SaysWhyARunMayNotRepeatAndFinishesIt) {
  const Outcome threaded = run_seed(1, {"second_thread", "fixed"});
  EXPECT_EQ(threaded.status, 0);
  EXPECT_THAT(threaded.err, HasSubstr("note: unrepeatable: seed 1 may not repeat this run: a "
                                      "second host thread"));

  // Some seeds have finished the kernel before the host starts to spin.
  std::string notes;
  for (int seed = 1; seed <= 4; ++seed) {
    const Outcome silent = run_seed(seed, {"silent_host", "fixed"});
    EXPECT_EQ(silent.status, 0);
    notes += silent.err;
  }
  EXPECT_THAT(notes, HasSubstr("with no library call"));
}

class PlantedBug : public testing::TestWithParam<const char*> {};

TEST_P(PlantedBug, IsFoundAndReplayedAndItsTwinPasses) {
  const Outcome found = run_case({"explore", "--runs", "24"}, {GetParam()});
  EXPECT_EQ(found.status, 66);
  EXPECT_THAT(found.out, AllOf(HasSubstr("went wrong"), HasSubstr("failed, in 1 way\n"),
                               Not(HasSubstr("24 of 24")), Not(HasSubstr("may not repeat"))));
  std::smatch replay;
  ASSERT_TRUE(
      std::regex_search(found.out, replay, std::regex("replay: softdpa run --seed (\\d+)")));
  for (int round = 0; round < 3; ++round)
    EXPECT_EQ(run_seed(std::stoi(replay[1]), {GetParam()}).status, 1);
  EXPECT_EQ(run_case({"explore", "--runs", "24"}, {GetParam(), "fixed"}).out, "24 seeds passed\n");
}

INSTANTIATE_TEST_SUITE_P(Five, PlantedBug,
                         testing::Values("lost_update", "early_flag", "unawaited_write",
                                         "early_signal", "unordered_window"),
                         [](const auto& bug) { return bug.param; });

TEST(Explore, GroupsFailuresAndQuotesTheCommand) {
  const std::string script = "echo \"it's $SOFTDPA_SEED\"; exit $((SOFTDPA_SEED % 3))";
  const Outcome outcome =
      run_softdpa({"explore", "--seed", "4", "--runs", "5", "--strict"}, {"sh", "-c", script});
  EXPECT_EQ(outcome.status, 66);
  const std::string command =
      R"( --set strict=on -- sh -c 'echo "it'\''s $SOFTDPA_SEED"; exit $((SOFTDPA_SEED % 3))')";
  EXPECT_EQ(outcome.out, fmt::format("exit status 1: 2 seeds (4, 7)\n    it's 4\n"
                                     "  replay: softdpa run --seed 4{0}\n\n"
                                     "exit status 2: 2 seeds (5, 8)\n    it's 5\n"
                                     "  replay: softdpa run --seed 5{0}\n\n"
                                     "4 of 5 seeds failed, in 2 ways\n",
                                     command));
}

TEST(Explore, EndsWhatARunLeavesBehind) {
  const TempDir folder;
  const Words holds_a_lock{"sh", "-c", "exec 9>\"$0\"; flock -n 9 || exit 1; sleep 20 &",
                           folder / "lock"};
  EXPECT_THAT(run_softdpa({"explore", "--runs", "2", "--jobs", "1"}, holds_a_lock),
              PassesInSilence());
}

TEST(Explore, EachRunHasACopyOfTheHome) {
  write_file(std::filesystem::path(std::getenv("SOFTDPA_HOME")) / "kept", "");
  EXPECT_THAT(run_softdpa({"explore", "--runs", "3"}, {"sh", "-c", "rm \"$SOFTDPA_HOME/kept\""}),
              PassesInSilence());
}

TEST(Explore, TheReplayHasInheritedSettingsAndSparesTheCapture) {
  const TempDir folder;
  const Outcome outcome = run({{in_prefix("bin/softdpa"), "explore", "--runs", "1", "--pcap",
                                folder / "all.pcap", "--", "false"},
                               {{"SOFTDPA_FAULT", "any"}}});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(" --set fault=any "), Not(HasSubstr("all.pcap"))));
}

TEST(Explore, AWarningFailsASeedAndGoesIntoTheReport) {
  const TempDir folder;
  const Outcome outcome = run_case(
      {"explore", "--runs", "2", "--races", "--report", folder / "found"}, {"lost_update"});
  EXPECT_EQ(outcome.status, 66);
  EXPECT_THAT(outcome.out, HasSubstr(fmt::format("data-race at {}: 2 seeds", marked("update"))));
  EXPECT_THAT(read_file(folder / "found"),
              AllOf(HasSubstr("\"seed\":1}"), HasSubstr("\"seed\":2}")));
}

TEST(Explore, KeepsWhatOthersAddToAnInheritedReport) {
  const TempDir folder;
  run({{in_prefix("bin/softdpa"), "explore", "--runs", "1", "--", "sh", "-c", "echo x >>\"$0\"",
        folder / "shared"},
       {{"SOFTDPA_REPORT", folder / "shared"}}});
  EXPECT_EQ(read_file(folder / "shared"), "x\n");
}

TEST(Explore, EndsAHangAndRefusesWhatCannotRun) {
  EXPECT_THAT(run_softdpa({"explore", "--runs", "1", "--timeout", "0.05"}, {"sleep", "600"}).out,
              AllOf(HasSubstr("timeout: 1 seed"), HasSubstr("--seed 1 --timeout 0.05 -- sleep")));
  EXPECT_EQ(run_softdpa({"explore"}, {"/no/such/program"}).status, 127);
  EXPECT_EQ(run_softdpa({"explore", "--runs", "0"}, {"true"}).status, 2);
  EXPECT_EQ(run_softdpa({"explore"}, {}).status, 2);
  EXPECT_EQ(run_softdpa({"explore", "--pcap-in", "/no/such"}, {"true"}).status, 2);
  EXPECT_THAT(
      run_softdpa({"explore", "--runs", "2", "-j1"}, {"sh", "-c", "exit $((SOFTDPA_SEED*128-1))"})
          .out,
      AllOf(HasSubstr("exit status 127: 1 seed"), HasSubstr("exit status 255: 1 seed")));
}

TEST(Fault, FailsTheNthCallAndNamesIt) {
  // The program exits at the first failure, so the seeds walk through its allocations.
  std::string notes;
  for (int seed = 1; seed <= 12; ++seed) {
    const Outcome outcome = run_case(
        {"run", "--seed", std::to_string(seed), "--set", "fault=allocation"}, {"lost_update"});
    EXPECT_EQ(outcome.status, 1);
    notes += outcome.err;
  }
  EXPECT_THAT(notes, AllOf(HasSubstr("injected-fault: seed 12 stands for fail_allocation=12"),
                           HasSubstr("injected-fault: doca_dpa_mem_alloc finds no memory"),
                           HasSubstr(marked("allocate", "host.c"))));
  EXPECT_THAT(run_case({"run", "--set", "fail_firmware=1"}, {"lost_update"}).err,
              HasSubstr("doca_dev_open is refused by the firmware, as fail_firmware=1 asks"));
  EXPECT_THAT(run_case({"run", "--set", "fail_firmware=1000"}, {"lost_update", "fixed"}),
              PassesInSilence());
}

TEST(Fault, RetriesOvercomeLossAndRnr) {
  for (const std::string setting : {"link_loss=10", "link_not_ready=50"}) {
    const TempDir folder;
    const auto traffic = [&](const std::string& chosen) {
      EXPECT_THAT(run_case({"run", "--seed", "2", "--pcap", folder / "sent", "--set", chosen},
                           {"send_many"}),
                  PassesInSilence());
      return std::filesystem::file_size(folder / "sent");
    };
    EXPECT_GT(traffic(setting), traffic("link_loss=0")) << setting;
  }
}

TEST(Fault, ADeadPeerEndsInAnErrorCompletion) {
  for (const char* const seed : {"0", "3"}) {
    const Outcome outcome =
        run_case({"run", "--seed", seed, "--set", "peer_dies_after=10"}, {"send_many"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("injected-fault: every peer"),
                                   HasSubstr("completion-error"), HasSubstr("retr")));
  }
}

}  // namespace
}  // namespace softdpa::test
