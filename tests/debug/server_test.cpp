// dpa-gdbserver, on programs that are running.
#include <csignal>

#include "gdb.h"

namespace softdpa::test {
namespace {

Command with_token(const char* mode, const char* setting) {
  Command command = patient({debugged("O2"), mode});
  command.environment["SOFTDPA_DEBUG"] = setting;
  return command;
}

Command server_command(const Words& arguments) {
  return {Words{in_prefix("tools/dpa-gdbserver")} + arguments};
}

constexpr const char* token_pattern = "debug token (0x\\w+)[,\n]";
constexpr const char* address_pattern = "debugged at (.*)\n";

TEST(Server, AttachesInterruptsDetachesAndAttachesAgain) {
  const TempDir folder;
  const std::string elf = extracted_elf(folder, debugged("O2"));
  Subprocess program(with_token("spin", "token"));
  const std::string token = await_printed(program, token_pattern);
  await_printed(program, "(spinning)");
  Subprocess server(server_command({"mlx5_0", "-T", token, "-s", "0", "-E", "29"}));
  const std::string address = await_printed(server, address_pattern);
  EXPECT_THAT(address, testing::StartsWith("127.0.0.1:"));
  const std::string connect = "target extended-remote " + address;

  // gdb's log tells when it is waiting for a stop, and so is ready for Ctrl-C.
  Subprocess first(
      merged(gdb_command({elf}, {connect, "info threads", "set debug remote on", "continue",
                                 "set debug remote off", "backtrace", "detach"})));
  await_printed(first, "(wait: enter)");
  const Outcome second_server = run(server_command({"mlx5_0", "-T", token, "-s", "0"}));
  EXPECT_THAT(second_server.err, HasSubstr("has a debugger already"));
  kill(first.pid(), SIGINT);
  EXPECT_THAT(first.wait().out, says({"\"rank 0 of kernel spin\"", "\"rank 3 of kernel spin\"",
                                      "received signal SIGINT", "spin ()", "detached"}));

  // A gdb that dies leaves no breakpoint behind.
  run(gdb_command({elf}, {connect, "set breakpoint always-inserted on", "break get_total",
                          "shell kill -9 $PPID"}));

  const Outcome last = run(merged(gdb_command(
      {elf}, {connect, "set var gate = 2", "watch total", "continue", "delete", "continue"})));
  EXPECT_THAT(last.out, says({"Old value = 0", "New value = 2", "exited normally"}));
  const Outcome outcome = program.wait();
  EXPECT_THAT(outcome.out, HasSubstr("result 8\n"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(server.wait().status, 0);
}

TEST(Server, FindsAProgramThatWaitsForItOnlyByItsToken) {
  const TempDir folder;
  Subprocess program(with_token("sum", "kernel"));
  const std::string token = await_printed(program, token_pattern);
  for (const std::string& wrong :
       Words{"0", fmt::format("{:x}", std::stoull(token, nullptr, 16) ^ 1)}) {
    const Outcome refused = run(server_command({"mlx5_0", "-T", wrong, "-s", "0"}));
    EXPECT_THAT(refused.err, HasSubstr("no DPA process has that token"));
    EXPECT_EQ(refused.status, 1);
  }

  const std::string socket = folder / "socket";
  Subprocess server(server_command({"mlx5_0", "--token", token, "--unix", socket}));
  EXPECT_EQ(await_printed(server, address_pattern), socket);
  // If the program had yet to reach its kernel, the first stop is there.
  const Outcome outcome =
      run(merged(gdb_command({extracted_elf(folder, debugged("O2"))},
                             {"target remote " + socket, "break square", "continue", "continue"})));
  EXPECT_THAT(outcome.out, says({"Breakpoint 1, square", "detached"}));
  EXPECT_EQ(program.wait().out, "result 30\n");
  EXPECT_EQ(server.wait().status, 0);
  EXPECT_FALSE(std::filesystem::exists(socket));
}

TEST(Server, RefusesBadOptions) {
  const std::pair<Words, const char*> cases[] = {
      {{"mlx5_0"}, "the token with -T"},
      {{"-T", "1"}, "one device"},
      {{"mlx5_0", "-T", "0xfffffffffffffffff"}, "16 hex digits"},
      {{"mlx5_0", "-T", "1", "-s", "65536"}, "is no port"},
      {{"mlx5_0", "-T", "1", "-E", "256"}, "is no EU"},
      {{"mlx5_0", "-T", "1", "--host", "a"}, "cannot use '--host'"},
      {{"mlx5_0", "-T", "1", "-u", ""}, "path is empty"},
      {{"mlx5_99", "-T", "1"}, "mlx5_99"}};
  for (const auto& [arguments, complaint] : cases) {
    const Outcome outcome = run(server_command(arguments));
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
    EXPECT_NE(outcome.status, 0);
  }
  EXPECT_THAT(run(server_command({"--help"})).out, HasSubstr("Usage: dpa-gdbserver DEVICE -T"));
}

}  // namespace
}  // namespace softdpa::test
