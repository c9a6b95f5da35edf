// Jobs under Open MPI's mpirun, with a daemon of its own on each machine.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <list>

#include "base/text.h"
#include "support/network.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;

class Jobs : public testing::Test {
 protected:
  using Words = Machine::Words;

  void SetUp() override {
    if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);  // Open MPI's.
  }

  /// Stands in for ssh. A machine shares no home, temporary folder or System V memory.
  void make_machines(u32 count) {
    std::string script = "#!/bin/sh\nhost=$1\nshift\ncase $host in\n";
    std::string hosts;
    for (u32 number = 1; number <= count; ++number) {
      const Machine& machine = machines_.emplace_back(number);
      script += fmt::format(
          "{}) SOFTDPA_HOME='{}' TMPDIR='{}' exec nsenter {} unshare --uts --ipc "
          "sh -c \"hostname machine{}; $*\" ;;\n",
          machine.address(), machine.home().string(), machine.home().parent_path().string(),
          machine.plain({}).arguments[1], number);
      hosts += fmt::format(",{}:2", machine.address());
    }
    folder_.write("agent", script + "esac\n").must({"chmod", "+x", "agent"});
    placement_ = {"--host", hosts.substr(1),         "--mca", "plm_rsh_agent", folder_ / "agent",
                  "--mca",  "plm_rsh_no_tree_spawn", "1"};
  }

  Outcome mpirun(const Words& words) const {
    Words all{"env", "TMPDIR=" + (folder_ / "").string(), "timeout", "250", "mpirun"};
    for (const std::string_view word :
         split("--allow-run-as-root --oversubscribe --bind-to none --mca rtc ^hwloc --mca pml ob1 "
               "--mca btl self,tcp --mca mpi_yield_when_idle 1",
               " ")) {
      all.emplace_back(word);
    }
    all.insert(all.end(), placement_.begin(), placement_.end());
    all.insert(all.end(), words.begin(), words.end());
    return folder_.execute(all);
  }

  /// Four ranks, each of which runs its branch of a shell's `case`. `raise` plants findings.
  Outcome run_cases(const std::string& cases, const Words& options = {}) const {
    Words words{"-np", "4", softdpa_, "run"};
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(),
                 {"--", "sh", "-c",
                  fmt::format("raise() {{ '{}' \"$@\"; }}; case $PMIX_RANK in {} ;; esac",
                              RAISE_FINDING, cases)});
    return mpirun(words);
  }

  static std::vector<std::string> summary_in(const Outcome& outcome) {
    constexpr std::string_view start = "softdpa: summary: ";
    std::vector<std::string> lines;
    for (const std::string_view line : split(outcome.err, "\n")) {
      if (line.starts_with(start)) lines.emplace_back(line.substr(start.size()));
    }
    return lines;
  }

  const std::string softdpa_ = in_prefix("bin/softdpa");
  UserProgram folder_;

 private:
  std::list<Machine> machines_;
  Words placement_;
};

TEST_F(Jobs, TheAllToAllPassesOnEightRanksInFourNamespaces) {
  folder_.must(
      {"meson", "setup", "--werror", "build", in_prefix("samples/doca_dpa/dpa_all_to_all")});
  folder_.must({"ninja", "-C", "build"});
  make_machines(4);
  // The shell raises a note after MPI has done, so that there is a summary.
  const Outcome outcome = mpirun(
      {"-np", "8", softdpa_, "run", "--address", "auto", "--", "sh", "-c",
       R"(build/doca_dpa_all_to_all && { [ $PMIX_RANK != 7 ] || "$0" note; })", RAISE_FINDING});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "8 ranks exchanged blocks of 4096 words 3 times; 0 words were wrong\n");
  EXPECT_THAT(summary_in(outcome), testing::IsSupersetOf({"8 ranks: 1 note", "  rank 7: 1 note"}))
      << outcome.err;
}

TEST_F(Jobs, RanksOnSeveralMachinesEndInOneSummary) {
  make_machines(2);
  const Outcome outcome = run_cases("1) raise error note figure ;; 3) raise error warning figure",
                                    {"--address", "auto"});
  EXPECT_EQ(outcome.status, 66) << outcome.err;
  EXPECT_THAT(summary_in(outcome),
              ElementsAre("4 ranks: 2 errors, 1 warning, 1 note", "4 ranks: frames dropped: 4",
                          "  rank 1: 1 error, 1 note", "  rank 3: 1 error, 1 warning"));
}

TEST_F(Jobs, AFailingRankEndsAJobThatWouldWaitForIt) {
  const Outcome outcome = run_cases("2) raise warning; exit 3 ;; *) exec sleep 1000");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  EXPECT_THAT(summary_in(outcome),
              ElementsAre("1 of 4 ranks: 1 warning", "  rank 2: 1 warning, status 3",
                          "  the others are still running"));
}

TEST_F(Jobs, AJobWithNothingToTellIsSilent) {
  const Outcome outcome = run_cases("*) true");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST_F(Jobs, ARankAmongOtherProgramsKeepsToItself) {
  const Outcome outcome =
      mpirun({"-np", "1", softdpa_, "run", "--", RAISE_FINDING, "note", ":", "-np", "1", "true"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(summary_in(outcome), ElementsAre("1 note"));
}

TEST_F(Jobs, EachCommandOfAScriptHasItsOwnSummary) {
  const Outcome outcome = mpirun(
      {"-np", "2", "sh", "-c", R"("$0" run --job -- "$1" note && "$0" run --job -- "$1" warning)",
       softdpa_, RAISE_FINDING});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(summary_in(outcome),
              testing::IsSupersetOf({"2 ranks: 2 notes", "2 ranks: 2 warnings"}));
}

}  // namespace
}  // namespace softdpa::test
