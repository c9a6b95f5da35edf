// Whole programs that hang, as their user meets them: by the monitor's own findings, by `softdpa
// explain`, and at a timeout.
#include <csignal>
#include <thread>

#include "base/subprocess.h"
#include "base/text.h"
#include "paths.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

/// Asks until the answer has `wanted`, and gives the last.
std::string await_text(const std::function<std::string()>& ask, const std::string& wanted) {
  std::string text = ask();
  for (int turn = 0; turn < 500 && text.find(wanted) == std::string::npos; ++turn, text = ask())
    std::this_thread::sleep_for(std::chrono::milliseconds(turn));
  return text;
}

Command stuck_command(std::vector<std::string> arguments, const char* stall_after) {
  arguments.insert(arguments.begin(), STUCK);
  return {.arguments = arguments,
          .environment = {{"SOFTDPA_STALL_AFTER", stall_after}, {"SOFTDPA_WATCHDOG", "86400"}}};
}

/// A program that has come as far as its wait.
class Stuck : public Subprocess {
 public:
  explicit Stuck(const std::vector<std::string>& arguments, const char* stall_after = "0.06")
      : Subprocess(stuck_command(arguments, stall_after)) {
    await_output("ready");
  }

  void await_output(const std::string& word) const {
    EXPECT_THAT(await_text([&] { return output().out; }, word), HasSubstr(word)) << output().err;
  }

  std::string await_finding(const std::string& rule) const {
    return await_text([&] { return output().err; }, rule);
  }
  Outcome explain(const std::vector<std::string>& options = {}) const {
    std::vector<std::string> arguments{in_prefix("bin/softdpa"), "explain", std::to_string(pid())};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run({arguments});
  }
  std::string await_explanation(const std::string& wanted) const {
    return await_text([&] { return explain().out; }, wanted);
  }
};

std::string host_line_of(const std::string& mark) {
  return line_of("programs/host.c", mark);
}

TEST(Hangs, AReceiverInAnotherProcessIsNamed) {
  const Stuck program({"send", "2", "stay"});
  EXPECT_THAT(program.await_finding("receiver-not-ready"),
              ContainsRegex("receiver +in process [0-9]+ .stuck.: QP .*receives 1 used, 0 left.*"
                            "receiver created +doca_rdma_export  " +
                            host_line_of("export")));
}

TEST(Hangs, ExplainShowsBothProcessesAndNoKey) {
  const Stuck program({"send", "2", "stay"}, "1000000");
  const std::string text = program.await_explanation("receiver-not-ready");
  EXPECT_THAT(text, ContainsRegex("^softdpa: warning: receiver-not-ready: .*receiver created.*"
                                  "\nsoftdpa: process [0-9]+ .stuck.\n.*"
                                  "\nsoftdpa: process [0-9]+ .stuck.\n"));
  for (const std::string& part : std::vector<std::string>{
           "doca_sync_event_wait_gt waits for a sync event to be above 99; it is 1",
           host_line_of("wait"), "DPA thread 0 (drain) sleeps until an event",
           line_of("device/stalls.c", "reschedule"), "1 produced, 1 read, 1 acked; armed",
           "2 posted, 2 rung, 1 completed", "RC, RTS", "8 bytes of device memory",
           host_line_of("register"), fmt::format("in process {}\n", program.pid())}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  const std::string out = program.output().out;
  const std::string json = program.explain({"--json"}).out;
  for (const size_t index : {1, 2})
    EXPECT_THAT(text + json, Not(HasSubstr(std::string(split(out, " \n")[index]))));
  EXPECT_THAT(split(json, "\n"),
              AllOf(testing::SizeIs(2),
                    testing::Each(testing::StartsWith(R"({"version":1,"type":"picture",)"))));
  EXPECT_EQ(program.output().err, "");
}

TEST(Hangs, ExplainSaysWhenThereIsNothingToAsk) {
  const Subprocess sleeper({{"sleep", "600"}});
  const Outcome outcome =
      run({{in_prefix("bin/softdpa"), "explain", std::to_string(sleeper.pid())}});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("neither process"));
  EXPECT_EQ(run({{in_prefix("bin/softdpa"), "explain", "-1"}}).status, 2);
}

TEST(Hangs, APeerThatDiesIsGoneAndOneThatExitsIsNot) {
  const Stuck left({"send", "1", "exit"});
  EXPECT_THAT(left.await_explanation("which has exited"),
              AllOf(HasSubstr("which has exited"), Not(HasSubstr("warning"))));
  const Stuck bereaved({"send", "1", "die"});
  EXPECT_THAT(bereaved.await_finding("peer-gone"),
              ContainsRegex("warning: peer-gone: .* in process [0-9]+, which died.*" +
                            host_line_of("export")));
  EXPECT_THAT(left.output().err, Not(HasSubstr("which")));
}

TEST(Hangs, TwoProcessesPinSpinningThreadsToOneEu) {
  Stuck holder({"pin"});
  holder.await_output("running");
  const Stuck starved({"pin"});
  EXPECT_THAT(
      starved.await_finding("eu-starved"),
      AllOf(HasSubstr(
                fmt::format("in process {} (stuck): DPA thread 0 (hold_eu) on EU 0", holder.pid())),
            HasSubstr(line_of("device/stalls.c", "hold")), HasSubstr(host_line_of("pinned"))));
  EXPECT_THAT(starved.explain().out, HasSubstr(fmt::format("softdpa: process {} ", holder.pid())));
  EXPECT_EQ(starved.output().out, "ready\n");
  EXPECT_EQ(holder.output().err, "");
  kill(holder.pid(), SIGKILL);
  holder.wait();
  starved.await_output("running");
}

/// Tries longer limits until the program gets as far as its wait, however slow the machine.
Outcome at_timeout(const char* sends, const std::string& wanted) {
  for (double seconds = 0.3;; seconds *= 3) {
    Command command = stuck_command({"send", sends, "stay"}, "1000000");
    command.arguments.insert(
        command.arguments.begin(),
        {in_prefix("bin/softdpa"), "run", "--timeout", std::to_string(seconds), "--"});
    Outcome outcome = run(command);
    const size_t first = outcome.err.find("queue pairs");
    const bool both = first != outcome.err.rfind("queue pairs");
    if ((both && outcome.err.find(wanted) != std::string::npos) || seconds > 30) return outcome;
  }
}

TEST(Hangs, ATimeoutGivesTheFindingsAndThenThePictureOfEachProcess) {
  const Outcome outcome = at_timeout("2", "receiver created");
  EXPECT_EQ(outcome.status, 124);
  EXPECT_THAT(
      outcome.err,
      ContainsRegex("warning: receiver-not-ready: .*blocked host calls.*summary: 1 warning\n$"));
  EXPECT_EQ(std::ranges::count(split(outcome.err, "\n"), "  queue pairs"), 2);
}

TEST(Hangs, AnIdleProgramHasNoFindingEvenAtATimeout) {
  EXPECT_THAT(at_timeout("1", "above 99").err,
              AllOf(HasSubstr("above 99"), Not(HasSubstr("warning")), Not(HasSubstr("summary"))));
}

}  // namespace
}  // namespace softdpa::test
