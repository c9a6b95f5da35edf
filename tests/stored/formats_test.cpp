// Each folder vN holds files of the formats' version N. They are never changed: a new version of a
// format adds a file.
#include <gmock/gmock.h>

#include "check/suppressions.h"
#include "doca/rdma/endpoint_blob.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string stored(const char* name) {
  return in_source("tests/stored") / name;
}

void expect_to_run(UserProgram& program) {
  const Outcome outcome = program.build().run();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("call 1\n"), HasSubstr("3001\n")));
}

TEST(Version1, ImageIsListed) {
  EXPECT_THAT(UserProgram().must({"dpacc-extract", stored("v1/program.a"), "--list-apps"}),
              AllOf(HasSubstr("sample_app"), HasSubstr("nv-dpa-bf3"),
                    HasSubstr("uint64_t weigh(uint8_t factor, uint64_t value)")));
}

#ifdef __x86_64__  // These files hold host code too.
TEST(Version1, ArchiveLinksAndRuns) {
  UserProgram program;
  expect_to_run(program.host(stored("host.c")).host(stored("v1/program.a")));
}

TEST(Version1, ObjectAndAttributesBuildAProgram) {
  UserProgram program;
  program.app_name = "sample_app";
  program.dpacc_options = {"--dpa-proc-attr=" + stored("v1/attributes.blob")};
  expect_to_run(program.host(stored("host.c")).device(stored("v1/kernels.dpa.o")));
}
#endif

TEST(Version1, CardSettingsApply) {
  const UserProgram user;
  copy(std::filesystem::path(stored("v1/card-settings")), getenv("SOFTDPA_HOME"));
  EXPECT_EQ(user.must({"softdpa", "port", "mlx5_1"}),
            "mlx5_1  speed 25G  queue 65536  ecn 1000,9000,50%\n");
  EXPECT_THAT(user.must({"mlxconfig", "-d", "mlx5_0", "q"}),
              testing::ContainsRegex("PCC_INT_EN +True"));
}

TEST(Version1, TracerEventsAreDecoded) {
  EXPECT_THAT(
      UserProgram().must({"doca_dpa_hl_tracer", "--input-file", stored("v1/tracer-events.bin")}),
      AllOf(testing::ContainsRegex("0.111144446 +1507  app_O2: rank 0 +activation begin +await"),
            HasSubstr("waits for a sync event operand=9\n"),
            HasSubstr("doca_dpa_dev_sync_event_get calls=2\n"), HasSubstr("process ends")));
}

TEST(Version1, ScenarioRuns) {
  EXPECT_THAT(UserProgram().must(
                  {"softdpa", "pcc", "sim", "none", "--scenario", stored("v1/scenario.yaml")}),
              testing::ContainsRegex("flows_completed +4\n"));
}

TEST(Version1, SuppressionsApply) {
  const auto suppressions = check::Suppressions::read(stored("v1/suppressions"));
  const SourceFrame polling[] = {{.function = "poll_ring", .file = "ring.c"}};
  EXPECT_TRUE(suppressions.match(Rule::lost_wakeup, polling));
  EXPECT_FALSE(suppressions.match(Rule::lost_wakeup, {}));
  EXPECT_TRUE(suppressions.match(Rule::heap_overflow, {}));
}

TEST(Version1, ConnectionDetailsAreRead) {
  const std::string bytes = read_file(stored("v1/connection.blob"));
  const softdpa_conn_info peer = doca::unpack_endpoint(std::vector<u8>(bytes.begin(), bytes.end()));
  EXPECT_EQ(std::tuple(peer.gid[1], peer.qpn, peer.psn, peer.mtu_bytes, peer.lid),
            std::tuple(0x80, 0x123456, 0xabcdef, 1024, 7));
}

TEST(Version2, CardSettingsApply) {
  copy(std::filesystem::path(stored("v2/card-settings")), getenv("SOFTDPA_HOME"));
  EXPECT_THAT(UserProgram().must({"softdpa", "card"}),
              testing::ContainsRegex(
                  "ConnectX-7.*28.44.1036.*mlx5_1 [^\n]*partition 1\npartitions +required\n"
                  ".*1: EUs 10-20, up to 2 groups\n +group +1 'rx 1': EUs 0-3\n"));
}

TEST(Version2, SignedArchiveIsAccepted) {
  UserProgram program;
  EXPECT_THAT(program.must({"softdpa", "inspect", stored("v2/signed.a")}),
              HasSubstr("signed by CN=sample"));
#ifdef __x86_64__
  program.must({"softdpa", "card", "trust", stored("v2/signer.pem")});
  program.must({"softdpa", "card", "set", "DPA_AUTHENTICATION=1"});
  expect_to_run(program.host(stored("host.c")).host(stored("v2/signed.a")));
#endif
}

}  // namespace
}  // namespace softdpa::test
