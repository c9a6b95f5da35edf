#include <nlohmann/json.hpp>

#include "desk.h"

namespace softdpa::test {
namespace {

using Doctor = Desk;

TEST_F(Doctor, PassesASoundInstallationAndWarnsOfARehearsal) {
  must("softdpa card set DPA_AUTHENTICATION=1");
  const auto report = nlohmann::json::parse(must("SOFTDPA_STRIKT=1 softdpa doctor --json"));
  std::map<std::string, std::string> verdicts;
  for (const nlohmann::json& check : report["checks"]) verdicts[check["name"]] = check["verdict"];
  EXPECT_THAT(verdicts,
              testing::IsSupersetOf(std::map<std::string, std::string>{{"prefix", "ok"},
                                                                       {"program", "ok"},
                                                                       {"signing", "ok"},
                                                                       {"home", "ok"},
                                                                       {"settings", "warning"},
                                                                       {"card", "warning"}}));
  EXPECT_THAT(report.dump(), ContainsRegex("did you mean 'strict'.*the card trusts nobody"));
}

TEST_F(Doctor, SaysHowToMendABrokenOne) {
  write_file(settings_file(), "junk\n");
  const Outcome outcome = type(R"sh(
    cp -a "$PREFIX" broken
    rm -r broken/lib/libdoca_gpi.so* broken/lib/softdpa/verifier.so broken/include/doca_dpa_dev.h
    SOFTDPA_EUS=many broken/bin/softdpa doctor)sh");
  EXPECT_EQ(outcome.status, 1);
  for (const char* const line :
       {"problem +prefix +[^\n]* lacks lib/libdoca_gpi.so\n +to mend: install softdpa again",
        "problem +program +dpacc cannot build.*doca_dpa_dev.h", "problem +signing",
        "problem +settings +SOFTDPA_EUS takes", "problem +card +[^\n]*softdpa card reset"}) {
    EXPECT_THAT(outcome.out, ContainsRegex(line));
  }
}

}  // namespace
}  // namespace softdpa::test
