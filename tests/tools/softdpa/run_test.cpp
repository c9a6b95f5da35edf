#include <sys/shm.h>

#include <csignal>

#include "base/text.h"
#include "tool.h"

namespace softdpa::test {
namespace {

TEST(Run, GivesTheCommandsStatusAndAddsNothing) {
  const Outcome outcome =
      softdpa({"run", "--", "sh", "-c", "echo \"$1\"; exit 7", "--", "--strict"});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "--strict\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(softdpa({"run", "echo", "--strict", "--", "x"}).out, "--strict -- x\n");
  EXPECT_EQ(softdpa({"run", "sh", "-c", "kill -KILL $$"}).status, 128 + SIGKILL);
  EXPECT_EQ(softdpa({"run", "--", "/no/such"}).status, 127);
  EXPECT_EQ(softdpa({"run", "--", "/dev/null"}).status, 126);
}

TEST(Run, PassesOnInputAndSetsThePaths) {
  const Outcome outcome =
      softdpa({"run", "sh", "-c", "echo in | softdpa run cat; echo $LD_LIBRARY_PATH"});
  EXPECT_THAT(outcome.out, testing::StartsWith("in\n" + canonical(in_prefix("lib")).string()));
}

TEST(Run, AnErrorInAnyDescendantGives66) {
  const Outcome outcome =
      softdpa({"run", "sh", "-c", "(cd / && \"$RAISE\" note note fork error); true"});
  EXPECT_EQ(outcome.status, 66);
  EXPECT_EQ(outcome.err,
            "softdpa: note: lifecycle: planted\n"
            "softdpa: error: bad-free: planted\n"
            "softdpa: repeated 1 more time: lifecycle: planted\n"
            "softdpa: summary: 1 error, 1 note\n");
  EXPECT_EQ(softdpa({"run", "sh", "-c", "softdpa run \"$RAISE\" error; true"}).status, 66);
  EXPECT_EQ(softdpa({"run", "sh", "-c", "\"$RAISE\" error; exit 3"}).status, 3);
}

TEST(Run, WarningsOnlyCountWhenStrict) {
  EXPECT_EQ(softdpa({"run", RAISE_FINDING, "warning"}).status, 0);
  EXPECT_EQ(softdpa({"run", "--strict", RAISE_FINDING, "warning"}).status, 66);
  EXPECT_EQ(softdpa({"run", "--strict", RAISE_FINDING, "note"}).status, 0);
  EXPECT_EQ(softdpa({"run", "--strict", "--set", "strict=off", RAISE_FINDING, "warning"}).status,
            0);
}

TEST(Run, ManyProcessesShareAFreshReport) {
  const TempDir folder;
  write_file(folder / "a report", "from an earlier run\n");
  Command command =
      softdpa_command({"run", "--report", "a report", "sh", "-c",
                       "cd /; for i in 1 2 3 4; do \"$RAISE\" error note & done; wait"});
  command.directory = folder.path();
  EXPECT_EQ(run(command).status, 66);
  const std::string report = read_file(folder / "a report");
  EXPECT_THAT(split(report, "\n"), testing::SizeIs(8));
  EXPECT_THAT(split(report, "\n"),
              testing::Each(testing::MatchesRegex(R"(\{"version":1,[^{]*\})")));
}

TEST(Run, MistakesAreNamedBeforeAnythingRuns) {
  const auto complaint = [](std::vector<std::string> options, int status = 2) {
    options.insert(options.begin(), "run");
    options.insert(options.end(), {"--", "echo", "ran"});
    const Outcome outcome = softdpa(options);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  EXPECT_THAT(complaint({"--timeout", "soon"}), HasSubstr("timeout takes"));
  EXPECT_THAT(complaint({"--set", "engin=auto"}), HasSubstr("did you mean 'engine'?"));
  EXPECT_THAT(complaint({"--set", "strict"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(complaint({"--set", "eu_groups=1;1"}), HasSubstr("share EUs 1"));
  EXPECT_THAT(complaint({"--bogus"}), HasSubstr("there is no option --bogus"));
  EXPECT_THAT(complaint({"--report", "/no/such/file"}, 125), HasSubstr("cannot write /no/such"));
  EXPECT_EQ(softdpa({"run"}).status, 2);
  EXPECT_EQ(softdpa({}).status, 2);
}

TEST(Run, TheTimeoutEndsEvenStubbornOrphans) {
  const Outcome outcome =
      softdpa({"run", "--timeout", "0.5", "sh", "-c",
               "trap '' TERM; (setsid sleep 600 & echo $!); sleep 600; echo after"});
  EXPECT_EQ(outcome.status, 124);
  EXPECT_THAT(outcome.err, HasSubstr("softdpa: timeout: ending the run after 0.5 s\n"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("after")));
  for (const std::string_view pid : split(outcome.out, "\n")) {
    EXPECT_NE(kill(static_cast<pid_t>(*parse_size(pid)), 0), 0);
  }
}

/// Tries longer limits until the program gets as far as its hang, however slow the machine.
Outcome outcome_of_hang(Command command) {
  for (double seconds = 0.2;; seconds *= 3) {
    command.environment["SOFTDPA_TIMEOUT"] = std::to_string(seconds);
    Outcome outcome = run(command);
    const bool hung = !outcome.out.empty() && outcome.err.find("stuck") != std::string::npos;
    if (outcome.status != 124 || hung || seconds > 30) return outcome;
  }
}

TEST(Run, ProcessesExplainThemselvesAtTheTimeout) {
  const Outcome outcome =
      outcome_of_hang(softdpa_command({"run", "sh", "-c", "\"$RAISE\" hang; echo after"}));
  EXPECT_EQ(outcome.status, 124);
  EXPECT_EQ(outcome.out, "left in the buffer\n");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("softdpa: warning: launch-never-ready: stuck\n"
                                                 "softdpa: timeout: .*summary: 1 warning\n"));
}

TEST(Run, TheTimeoutWorksWithoutIt) {
  const Outcome outcome = outcome_of_hang({.arguments = {RAISE_FINDING, "hang"}});
  EXPECT_EQ(outcome.status, 124);
  EXPECT_EQ(outcome.out, "left in the buffer\n");
  EXPECT_THAT(outcome.err, HasSubstr("stuck\nsoftdpa: timeout: ending raise_finding after"));
}

TEST(Run, ForwardsSignals) {
  Subprocess process(softdpa_command(
      {"run", "sh", "-c", "trap 'exit 9' TERM; echo; while :; do sleep 0.05; done"}));
  await_line(process);
  kill(process.pid(), SIGTERM);
  EXPECT_EQ(process.wait().status, 9);
}

TEST(Run, LeavesNothingBehindWhenKilled) {
  Subprocess process(softdpa_command({"run", "sh", "-c", "echo $_SOFTDPA_RUN; exec sleep 600"}));
  const int segment = std::stoi(await_line(process));
  shmid_ds status{};
  EXPECT_EQ(shmctl(segment, IPC_STAT, &status), 0);
  kill(process.pid(), SIGKILL);
  process.wait();
  EXPECT_NE(shmctl(segment, IPC_STAT, &status), 0);
  EXPECT_TRUE(std::filesystem::is_empty(std::getenv("SOFTDPA_HOME")));
}

}  // namespace
}  // namespace softdpa::test
