#include "program.h"

namespace softdpa::test {
namespace {

/// The engine, and how the device code was optimised.
class Coherency : public testing::TestWithParam<std::tuple<const char*, const char*>> {
 protected:
  /// Checks the twin, and gives the run with the bug.
  static Outcome run_twins(const std::string& name) {
    const auto [engine, level] = GetParam();
    EXPECT_THAT(run_case({"run", "--engine", engine}, {name, level, "fixed"}), PassesInSilence());
    return run_case({"run", "--engine", engine}, {name, level});
  }

  static auto names(const std::string& label, const std::string& mark) {
    return testing::ContainsRegex(fmt::format("\n  {} [^\n]*{}\n", label, marked(mark)));
  }
};

TEST_P(Coherency, MissingWritebackOfAPayloadNamesTheStore) {
  const Outcome outcome = run_twins("unwritten_payload");
  EXPECT_EQ(outcome.status, 66);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: missing-writeback"), HasSubstr("for a payload"),
                                 names("stored", "fill"), HasSubstr(marked("ring"))));
}

TEST_P(Coherency, MissingWritebackOfAnEntryNamesThePost) {
  EXPECT_THAT(run_twins("unwritten_entry").err,
              AllOf(HasSubstr("for a queue entry"), names("stored", "post")));
  EXPECT_THAT(run_twins("unwritten_receive").err,
              AllOf(HasSubstr("for a queue entry"), names("stored", "receive")));
}

TEST_P(Coherency, BufferInFlightIsANote) {
  const Outcome outcome = run_twins("reused_source");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("note: buffer-in-flight"), names("started", "start")));
}

INSTANTIATE_TEST_SUITE_P(On, Coherency,
                         testing::Combine(testing::Values("interpreter", "auto"),
                                          testing::Values("O0", "O2")),
                         [](const auto& build) {
                           return fmt::format("{}_{}", std::get<0>(build.param),
                                              std::get<1>(build.param));
                         });

class Races : public testing::TestWithParam<const char*> {};

TEST_P(Races, BothAccessesAndTheAllocationAreNamed) {
  EXPECT_THAT(run_case({"run", "--races"}, {"lost_update", GetParam()}).err,
              AllOf(HasSubstr("warning: data-race: rank "),
                    testing::ContainsRegex("at .*" + marked("update") + "\n.*(read|written) .*" +
                                           marked("update")),
                    HasSubstr(marked("allocate", "host.c"))));
  EXPECT_THAT(run_case({"run", "--races"}, {"early_flag", GetParam()}).err, HasSubstr("data-race"));
  EXPECT_EQ(run_case({"run", "--seed", "1"}, {"lost_update", GetParam()}).err, "");
}

TEST_P(Races, AtomicsFencesLocksAndEventsOrder) {
  for (const char* const name :
       {"lost_update", "early_flag", "share_under_lock", "share_by_event", "share_a_word"}) {
    EXPECT_EQ(run_case({"explore", "--races", "--runs", "4"}, {name, "fixed", GetParam()}).out,
              "4 seeds passed\n")
        << name;
  }
}

INSTANTIATE_TEST_SUITE_P(At, Races, testing::Values("O0", "O2"),
                         [](const auto& level) { return level.param; });

}  // namespace
}  // namespace softdpa::test
