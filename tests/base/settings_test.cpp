#include "base/settings.h"

#include <gmock/gmock.h>

#include <array>

#include "support/environment.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Settings, EveryDefaultIsAnAcceptedValue) {
  for (const SettingInfo& info : all_settings()) {
    Settings settings;
    EXPECT_TRUE(info.parse(settings, info.initial)) << info.key;
  }
}

TEST(Settings, SpellingIsForgiving) {
  Settings settings;
  settings.set("Heap-Size", " 64 MiB ");
  settings.set("strict", "YES");
  settings.set("engine", "Interpreter");
  settings.set("timeout", "0.5");
  EXPECT_EQ(settings.heap_size, 64 * MiB);
  EXPECT_TRUE(settings.strict);
  EXPECT_EQ(settings.engine, "interpreter");
  EXPECT_EQ(settings.timeout, 0.5);
}

TEST(Settings, MistakesAreNamed) {
  Settings settings;
  EXPECT_EQ(failure_of([&] { settings.set("engin", "auto"); }),
            "there is no setting 'engin'; did you mean 'engine'?");
  EXPECT_EQ(failure_of([&] { settings.set("heap_size", "2G"); }),
            "heap_size takes 1M to 1G, not '2G'");
  for (const char* bad : {"", "-1", "nan", "1x"}) {
    EXPECT_THAT(failure_of([&] { settings.set("timeout", bad); }), HasSubstr("timeout takes"));
  }
  EXPECT_THAT(failure_of([&] { settings.set("workers", "17179869184G"); }), HasSubstr("takes"));
}

TEST(Settings, ComeFromTheEnvironment) {
  Settings settings;
  const std::array<const char*, 5> entries{"PATH=/bin", "SOFTDPA_WORKERS=3",
                                           "SOFTDPA_ENGINE=", "SOFTDPA_STRIKT=1", nullptr};
  EXPECT_THAT(settings.read_environment(entries.data()),
              ElementsAre(HasSubstr("SOFTDPA_STRIKT is ignored")));
  EXPECT_EQ(settings.workers, 3U);
  EXPECT_EQ(settings.engine, "auto");
}

}  // namespace
}  // namespace softdpa::test
