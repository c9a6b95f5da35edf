#pragma once

#include <gmock/gmock.h>

#include <thread>

#include "base/subprocess.h"
#include "support/paths.h"

namespace softdpa::test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A user at a shell, in a folder of their own, with the prefix on the search paths. $PROGRAM is
/// programs/host.c, and $ARCHIVE its device code.
class Desk : public testing::Test {
 protected:
  Command command(const std::string& script) const {
    const std::string path =
        in_prefix("bin").string() + ":" + in_prefix("tools").string() + ":" + std::getenv("PATH");
    return {.arguments = {"sh", "-ec", script},
            .environment = {{"PATH", path},
                            {"PREFIX", in_prefix()},
                            {"PROGRAM", REHEARSE},
                            {"ARCHIVE", REHEARSAL_ARCHIVE}},
            .directory = folder.path()};
  }

  Outcome type(const std::string& script) const { return run(command(script)); }

  std::string must(const std::string& script) const {
    const Outcome outcome = type(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.out << outcome.err;
    return outcome.out;
  }

  void expect_refusal(const std::string& script, const std::string& reason) const {
    const Outcome outcome = type(script);
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << script;
    EXPECT_THAT(outcome.err, HasSubstr(reason)) << script;
  }

  /// `answer` is the line that the program prints. With no reason, stderr stays empty.
  void expect_run(const std::string& script, const std::string& answer,
                  const std::string& reason = "") const {
    const Outcome outcome = type(script);
    EXPECT_EQ(outcome.out, answer + "\n") << script << "\n" << outcome.err;
    EXPECT_EQ(outcome.err.empty(), reason.empty()) << script << "\n" << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(reason)) << script;
  }

  /// Returns once it has printed something.
  std::unique_ptr<Subprocess> start(const std::string& script) const {
    auto process = std::make_unique<Subprocess>(command("exec " + script));
    while (process->output().out.empty() && process->output().err.empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return process;
  }

  static std::filesystem::path settings_file() {
    return std::filesystem::path(std::getenv("SOFTDPA_HOME")) / "card-settings";
  }

  const TempDir folder;
};

}  // namespace softdpa::test
