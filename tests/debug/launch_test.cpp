// `softdpa debug`.
#include "gdb.h"

namespace softdpa::test {
namespace {

Outcome debug(const Words& options, const Words& commands, const Words& program) {
  return run(merged(patient(Words{in_prefix("bin/softdpa"), "debug", "--batch"} + options +
                            each_after("--ex", commands) + Words{"--"} + program)));
}

TEST(Launch, BreaksStepsAndChangesLocals) {
  for (const char* const engine : {"auto", "interpreter"}) {
    const Outcome outcome =
        debug({"--engine", engine},
              {"break square if n == 3", "continue", "backtrace", "next", "info locals",
               "set var result = 1000", "finish", "print total", "print square(12)", "delete",
               "break " + marked("sum"), "step", "delete", "continue"},
              {debugged("O0"), "sum"});
    EXPECT_THAT(outcome.out, says({"Temporary breakpoint 1, sum_squares (count=4)",
                                   "Breakpoint 2, square (n=3)", "in sum_squares (count=4)",
                                   marked("sum"), "result = 9", "Value returned is $1 = 1000",
                                   "$2 = 5", "$3 = 144", "result 1021", "exited normally"}));
    EXPECT_EQ(outcome.status, 0);
  }
}

TEST(Launch, WatchesAndChangesRegistersInOptimisedCode) {
  const Outcome outcome =
      debug({},
            {"break *square if $a0 == 2", "continue", "set $a0 = 10", "stepi", "print $a0",
             "delete", "watch total if total > 100", "continue", "delete", "detach"},
            {debugged("O2"), "sum"});
  EXPECT_THAT(outcome.out, says({"Breakpoint 2, square (n=2)", "$1 = 100", "Hardware watchpoint 3",
                                 "New value = 1"}));
  EXPECT_THAT(outcome.out, HasSubstr("result 126"));
  EXPECT_EQ(outcome.status, 0);
}

TEST(Launch, SeesWindowsAndWhatALibraryCallWrites) {
  const Outcome outcome =
      debug({},
            {"rwatch total", "continue", "delete", "break " + marked("peek"), "continue",
             "print *word", "set var *word = 88", "watch seen", "continue", "delete", "continue"},
            {debugged("O0"), "window"});
  EXPECT_THAT(outcome.out, says({"Hardware read watchpoint 2", "Value = 0", marked("race"),
                                 "$1 = 77", "Old value = 0", "New value = 9", "result 88"}));
}

TEST(Launch, AThreadKeepsItsNumberWhileItSleeps) {
  const Outcome outcome =
      debug({},
            {"info threads", "break on_event thread 2", "break doca_dpa_dev_thread_reschedule",
             "continue", "continue", "continue", "print total", "delete", "continue"},
            {debugged("O0"), "events"});
  EXPECT_THAT(outcome.out, says({"\"RPC wake\" (running)", "\"DPA thread 0 (on_event)\" (asleep)",
                                 "Thread 2 \"DPA thread 0 (on_event)\" hit Breakpoint 2",
                                 "hit Breakpoint 3", "hit Breakpoint 2", "$1 = 5", "result 10"}));
}

TEST(Launch, RunsOneThreadAloneOnOneWorker) {
  const Outcome outcome = debug(
      {"--set", "workers=1"},
      {"set scheduler-locking on", "thread 4", "set var gate = 3", "tbreak " + marked("through"),
       "continue", "continue", "print total", "info threads", "detach"},
      {debugged("O0"), "spin"});
  EXPECT_THAT(outcome.out, says({"\"rank 3 of kernel spin\" hit Temporary breakpoint 2",
                                 "No unwaited-for children left", "$1 = 3", "rank 2"}));
  EXPECT_THAT(outcome.out, HasSubstr("result 12"));
}

TEST(Launch, AFatalErrorCanBeMendedOrLetThrough) {
  const Outcome mended =
      debug({"--at", "finding"},
            {"monitor address 0", "eval \"monitor address %lu\", (unsigned long)(block + index)",
             "set var index = 3", "jump " + marked("put")},
            {debugged("O0"), "overflow"});
  EXPECT_THAT(mended.out,
              says({"put (block=", "index=4)", "error: heap-overflow", "no block", "32 bytes at",
                    "offset    32", marked("allocate", "host.c"), "exited normally"}));
  EXPECT_EQ(mended.status, 0);

  const Outcome fatal = debug({}, {"continue", "continue"}, {debugged("O2"), "overflow"});
  EXPECT_THAT(fatal.out,
              says({"heap-overflow", "\"rank 2 of kernel overflow\" received signal SIGSEGV",
                    "Program terminated with signal"}));
  EXPECT_EQ(fatal.status, 66);
}

TEST(Launch, StopsTheThreadThatDrawsAWarning) {
  const Outcome outcome =
      debug({"--at", "finding", "--races"}, {"backtrace", "kill"}, {debugged("O0"), "race"});
  EXPECT_THAT(outcome.out, says({"warning: data-race", "#0 ", marked("race"), "killed"}));
  EXPECT_THAT(outcome.out, Not(HasSubstr("result ")));
  EXPECT_EQ(outcome.status, 128 + 9);
}

TEST(Launch, BreakpointsLeaveASeededRunAsItWas) {
  for (const char* const seed : {"3", "4"}) {
    const Words program{debugged("O2"), "race"};
    const Outcome plain =
        run(patient(Words{in_prefix("bin/softdpa"), "run", "--seed", seed, "--"} + program));
    const Outcome stopped =
        debug({"--seed", seed},
              {"shell sleep 0.2", "break square", "ignore 2 1000", "continue", "info breakpoints"},
              program);
    EXPECT_THAT(stopped.out, says({plain.out, "already hit 32 times"}));
    EXPECT_THAT(stopped.out, Not(HasSubstr("unrepeatable")));
  }
}

TEST(Launch, TheDevicesClockStandsStill) {
  const Outcome outcome = debug({}, {"break square", "continue", "shell sleep 0.3", "continue"},
                                {debugged("O0"), "clocks"});
  // That is how many microseconds more the host counted.
  EXPECT_GE(std::stoll("0" + captured(outcome.out, "result (\\d+)")), 300'000) << outcome.out;
}

TEST(Launch, GdbWaitsForASlowProgram) {
  EXPECT_THAT(debug({}, {"show remotetimeout", "continue"}, {debugged("O2"), "sum"}).out,
              says({"to respond is 600", "result 30"}));
}

TEST(Launch, RunsNothingIfGdbCouldNotConnect) {
  const TempDir folder;
  std::filesystem::create_directory(folder / "a:b");
  Command command = patient({in_prefix("bin/softdpa"), "debug", "--", debugged("O2"), "sum"});
  command.environment["TMPDIR"] = folder / "a:b";
  const Outcome outcome = run(command);
  EXPECT_THAT(outcome.err, HasSubstr("has a colon"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(outcome.status, 2);
}

TEST(Launch, SaysWhenThereIsNothingToDebugOrNoGdb) {
  for (const Words& options : {Words{"--at", "finding"}, Words{"--app", "other"}}) {
    const Outcome outcome = debug(options, {}, {debugged("O2"), "sum"});
    EXPECT_THAT(outcome.out, says({"result 30", "nothing for gdb to stop at"}));
    EXPECT_EQ(outcome.status, 0);
  }
  EXPECT_THAT(debug({"--gdb", "/nonexistent"}, {}, {"true"}).out,
              HasSubstr("install gdb-multiarch"));
  EXPECT_THAT(debug({"--gdb", "false"}, {}, {debugged("O2"), "sum"}).out,
              says({"false ended before it had connected", "result 30"}));
  EXPECT_EQ(debug({"--at", "noon"}, {}, {"true"}).status, 2);
  EXPECT_EQ(debug({"--set", "stall_after=never"}, {}, {"true"}).status, 2);
  EXPECT_EQ(debug({}, {}, {}).status, 2);
}

}  // namespace
}  // namespace softdpa::test
