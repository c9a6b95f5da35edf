#include "check/suppressions.h"

#include <gmock/gmock.h>

#include "support/environment.h"

namespace softdpa::test {
namespace {

bool hides_a_lost_wakeup(std::string_view text) {
  const std::vector<SourceFrame> places{{"poll_ring", "/src/vendor/ring dev.c", 4}, {"ns::main"}};
  return check::Suppressions(text, "hide.txt").match(Rule::lost_wakeup, places);
}

TEST(Suppressions, AllOfSomeLineMustMatch) {
  for (const char* text : {"rule=lost-wakeup", "rule=lost-*", "function=poll_*",
                           "function=ns::main", "file=ring?dev.c", "file=vendor/*", "file=/src/*.c",
                           "rule=watchdog\nrule=lost-wakeup\tfile=*.c # why",
                           "\xef\xbb\xbfversion=1\r\n\r\n# why\r\n  function=poll_ring\r\n"}) {
    EXPECT_TRUE(hides_a_lost_wakeup(text)) << text;
  }
  for (const char* text : {"", "version=1", "# rule=lost-wakeup", "rule=watchdog", "function=poll",
                           "file=dev.c", "file=ndor/*", "rule=lost-wakeup function=other"}) {
    EXPECT_FALSE(hides_a_lost_wakeup(text)) << text;
  }
}

TEST(Suppressions, AMistakeIsNamedWithItsLine) {
  const auto complaint = [](std::string_view text) {
    return failure_of([&] { hides_a_lost_wakeup(text); });
  };
  EXPECT_EQ(complaint("\n\nrule=lost-wakup"),
            "hide.txt:3: no rule is called 'lost-wakup'; did you mean 'lost-wakeup'?");
  EXPECT_THAT(complaint("watchdog"), testing::HasSubstr("'watchdog' is not rule=PATTERN"));
  EXPECT_THAT(complaint("file="), testing::HasSubstr("'file=' is not"));
  EXPECT_THAT(complaint("file=a file=b"), testing::HasSubstr("file= comes twice"));
  EXPECT_THAT(complaint("version=2"), testing::HasSubstr("only version=1"));
  EXPECT_THAT(complaint({"r\0u\0", 4}), testing::HasSubstr("not UTF-8"));
}

}  // namespace
}  // namespace softdpa::test
