#include <gmock/gmock.h>

#include <cstdlib>

#include "base/file.h"
#include "base/settings.h"

// Every test starts from the default settings, in a home of its own, and leaves no core files.
int main(int argc, char** argv) {
  for (const softdpa::SettingInfo& setting : softdpa::all_settings()) {
    unsetenv(setting.variable().c_str());
  }
  unsetenv("DOCA_LOG_LEVEL");
  const softdpa::TempDir home;
  setenv("SOFTDPA_HOME", home.path().c_str(), 1);
  setenv("SOFTDPA_CRASH_FILES", "off", 1);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
