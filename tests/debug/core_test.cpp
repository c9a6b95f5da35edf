#include "gdb.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

namespace fs = std::filesystem;

/// Gives the report.
std::string overflow_in(const TempDir& folder,
                        const std::map<std::string, std::string>& settings = {},
                        const Words& log = {}) {
  Command command = patient(Words{debugged("O0"), "overflow"} + log);
  command.environment["TMPDIR"] = folder.path();
  command.environment["SOFTDPA_CRASH_FILES"] = "on";
  for (const auto& [variable, value] : settings) command.environment[variable] = value;
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.err;
}

std::string core_named_in(const std::string& report) {
  return captured(report, "core file +(.*\\.core)");
}

TEST(Core, HoldsEveryThreadAndTheHeap) {
  const TempDir folder;
  // First, or gdb warns if the clock's second has changed since the core was written.
  const std::string elf = extracted_elf(folder, debugged("O0"));
  const std::string report = overflow_in(folder);
  const fs::path core = core_named_in(report);
  const fs::path crash = captured(report, "crash file +(.*)");
  EXPECT_EQ(core.parent_path(), folder.path());
  EXPECT_THAT(core.filename().string(), testing::MatchesRegex("doca_dpa_fatal\\.[0-9]+\\.core"));
  EXPECT_EQ(fs::status(core).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(read_file(crash),
              says({"version 1\nstatus: 0x1\n", "heap-overflow", marked("allocate", "host.c"),
                    "thread 1: rank 2 of kernel overflow", marked("put"), "thread 2: rank 0",
                    "thread 4: rank 3", "thread 5: DPA thread 0 (on_event), asleep"}));

  const Outcome outcome =
      run(merged(gdb_command({elf, core}, {"backtrace", "print *block@4", "print arrived",
                                           "thread 4", "print rank", "info threads"})));
  EXPECT_THAT(outcome.out, says({"signal SIGSEGV", "index=4) at ", marked("put"),
                                 "in overflow (block=", "$1 = {100, 101, 102, 103}", "$2 = 4",
                                 "$3 = 3", "LWP 5"}));
  EXPECT_THAT(outcome.out, Not(HasSubstr("warning")));
}

TEST(Core, FollowsTheLogFileAndTheSettings) {
  const TempDir folder;
  EXPECT_THAT(overflow_in(folder, {{"SOFTDPA_CRASH_FILES", "off"}}), Not(HasSubstr("core file")));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_THAT(core_named_in(overflow_in(folder, {}, {folder / "log"})),
              testing::StartsWith(folder / "log."));
  EXPECT_THAT(overflow_in(folder, {{"SOFTDPA_CRASH_BASE", folder / "none/base"}}),
              says({"heap-overflow", "cannot write", "No such file"}));

  const std::string report = overflow_in(folder, {{"SOFTDPA_CORE_LIMIT", "0"}});
  EXPECT_THAT(report, HasSubstr("bytes over core_limit"));
  EXPECT_THAT(run(merged(gdb_command({extracted_elf(folder, debugged("O0")), core_named_in(report)},
                                     {"print index", "print *block"})))
                  .out,
              says({"$1 = 4", "Cannot access memory"}));
}

/// The script runs first, with `$base` as the name that the files will start with.
std::string overflow_after(const TempDir& folder, const std::string& script) {
  Command command =
      patient({"sh", "-ec", "base=$TMPDIR/doca_dpa_fatal.$$; " + script + "; exec \"$0\" overflow",
               debugged("O0")});
  command.environment["TMPDIR"] = folder.path();
  command.environment["SOFTDPA_CRASH_FILES"] = "on";
  return run(command).err;
}

TEST(Core, PassesOverLinks) {
  const TempDir folder;
  const std::string report = overflow_after(
      folder,
      R"(ln -s target "$base.crash"; ln -s target "$base.2.core"; ln -s "$base.3.crash" "$base.3.crash")");
  EXPECT_THAT(core_named_in(report), testing::EndsWith(".4.core")) << report;
  EXPECT_FALSE(exists(folder / "target"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 5);
}

TEST(Core, AProcessKeepsTenAtMost) {
  const TempDir folder;
  EXPECT_THAT(
      overflow_after(folder, R"(for n in "" $(seq -f .%g 2 10); do : >"$base$n.crash"; done)"),
      says({"heap-overflow", "none, as all 10 names"}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 10);
}

TEST(Core, FlexIoWritesOneOnRequestAndNoCrashReplacesAnother) {
  UserProgram program;
  program.modules = {"libflexio", "libibverbs"};
  program.device("dev.c", R"(
#include <libflexio-dev/flexio_dev.h>
uint64_t last;
__dpa_rpc__ uint64_t load(uint64_t address) {
  last = address;
  return *(volatile uint64_t*)address;
})");
  program.host("host.c", R"(
#include <assert.h>
#include <libflexio/flexio.h>
#include <stdio.h>
#include <unistd.h>
extern struct flexio_app* app;
extern flexio_func_t load;
int main(void) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  struct ibv_context* context = ibv_open_device(devices[0]);
  uint64_t result, earlier = 0;
  char folder[4096], base[4200], name[4300];
  assert(getcwd(folder, sizeof folder) != NULL);
  snprintf(base, sizeof base, "%s/linked", folder);
  snprintf(name, sizeof name, "%s.%d.core", base, (int)getpid());
  assert(symlink("target", name) == 0);
  for (uint64_t address = 8; address <= 16; address += 8) {
    struct flexio_process* process;
    assert(flexio_process_create(context, app, NULL, &process) == FLEXIO_STATUS_SUCCESS);
    const uint64_t token = flexio_process_udbg_token_get(process);
    assert(token != 0 && token != earlier && token == flexio_process_udbg_token_get(process));
    earlier = token;
    assert(flexio_coredump_create(process, "early") == FLEXIO_STATUS_FAILED);
    assert(flexio_process_call(process, load, &result, address) == FLEXIO_STATUS_FATAL_ERR);
    assert(flexio_coredump_create(process, "asked") == FLEXIO_STATUS_SUCCESS);
    assert(flexio_coredump_create(process, base) == FLEXIO_STATUS_FAILED);
    flexio_process_destroy(process);
  }
  ibv_close_device(context);
  ibv_free_device_list(devices);
  return flexio_process_udbg_token_get(NULL) != 0;
})");
  Subprocess host(program.build().command({{"crash_files", "on"}, {"crash_base", "auto"}}));
  const pid_t pid = host.pid();
  const Outcome outcome = host.wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_FALSE(exists(program / fmt::format("early.{}.core", pid)));
  EXPECT_FALSE(exists(program / "target"));

  const TempDir folder;
  const std::string elf = extracted_elf(folder, program / "program");
  for (const auto& [name, value] : {std::pair{fmt::format("auto.{}.core", pid), "$1 = 8"},
                                    {fmt::format("auto.{}.2.core", pid), "$1 = 16"},
                                    {fmt::format("asked.{}.core", pid), "$1 = 16"}}) {
    EXPECT_THAT(run(gdb_command({elf, program / name}, {"print last"})).out,
                says({"load (address=", "dev.c:6", value}));
  }
}

}  // namespace
}  // namespace softdpa::test
