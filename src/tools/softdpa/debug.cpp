// `softdpa debug`: a run in a session of its own, so that Ctrl-C at gdb's prompt does not reach it,
// and gdb on the first DPA process that stops.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>

#include "base/status.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/unix_socket.h"
#include "commands.h"
#include "gdb/link.h"

namespace softdpa::tool {
namespace {

constexpr std::chrono::milliseconds look_for_end{50};

std::atomic<pid_t> debugged_run = 0;
std::atomic<pid_t> running_gdb = 0;

/// The terminal sends Ctrl-C to gdb itself, which stops the device code.
void pass_on_signal(int signal) {
  const pid_t gdb = running_gdb;
  if (gdb != 0 && signal == SIGINT) return;
  if (gdb != 0) kill(gdb, signal);
  kill(debugged_run, signal);
}

bool child_has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void require_gdb(const std::string& program) {
  try {
    run({{program, "--version"}});
  } catch (const Error& error) {
    fail(Status::not_found, "{}; install gdb-multiarch, or name another with --gdb", error.what());
  }
}

/// The child never returns, so the folder stays the parent's to remove.
pid_t start_debugged_run(const Options& options, Fd& listener) {
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child > 0) return child;
  listener = {};
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = failure_status;
  try {
    if (getppid() == parent) status = run_command(options);
  } catch (const std::exception& exception) {
    status = complain(exception);
  }
  std::fflush(nullptr);
  _exit(status);
}

/// Nothing if the run ends first.
Fd await_stopped_program(const Fd& listener, gdb::Greeting& greeting) {
  while (!child_has_ended(debugged_run)) {
    Fd program = await_input({&listener}, look_for_end) != nullptr ? accept_from(listener) : Fd();
    if (!program) continue;
    const bool speaks = await_input({&program}, std::chrono::minutes(1)) != nullptr;
    const std::string text = speaks ? receive_packet(program) : "";
    if (text.empty()) continue;
    greeting = gdb::Greeting::from_text(text);
    return program;
  }
  return {};
}

std::vector<std::string> first_commands(const gdb::Door& door, const std::string& kernel) {
  const std::string connect = "target remote " + door.address();
  if (kernel.empty()) return {connect, "monitor finding"};
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!std::ranges::all_of(kernel, is_plain)) return {connect};
  // The thread is in the kernel's thunk, or at the breakpoint, which `continue` would pass.
  return {connect, "tbreak -function " + kernel, "jump *$pc"};
}

void open_gdb(const Options& options, const gdb::Door& door, const TempDir& folder,
              const gdb::Greeting& greeting, const Fd& program) {
  // By default gdb repeats a request after 2 s, and then takes each answer for that of the next.
  Command command{{options.gdb, "-q", "-iex", "set remotetimeout 600", folder / greeting.elf_name},
                  {},
                  {},
                  false};
  if (options.batch) command.arguments.emplace_back("-batch");
  for (const auto& lines : {first_commands(door, greeting.kernel), options.gdb_commands}) {
    for (const std::string& line : lines)
      command.arguments.insert(command.arguments.end(), {"-ex", line});
  }
  Subprocess debugger(command);
  running_gdb = debugger.pid();
  Fd connection;
  while (!connection && !child_has_ended(debugger.pid())) connection = door.admit(look_for_end);
  if (connection) {
    gdb::relay(connection, program);
    connection = {};
  } else {
    fmt::print(stderr, "softdpa: {} ended before it had connected, so the program runs on\n",
               printable(options.gdb));
  }
  siginfo_t info{};
  TEMP_FAILURE_RETRY(waitid(P_PID, debugger.pid(), &info, WEXITED | WNOWAIT));
  running_gdb = 0;
}

}  // namespace

int debug_command(const Options& given) {
  Options options = given;
  if (!options.names("debug")) options.settings.emplace_back("debug", "kernel");
  require_gdb(options.gdb);
  const TempDir folder;
  const gdb::Door door(folder / "gdb");  // First, as it checks that the folder will do.
  Fd listener = listen_at(folder / gdb::launcher_socket);
  setenv(gdb::launcher_variable, absolute(folder.path()).c_str(), 1);
  debugged_run = start_debugged_run(options, listener);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) std::signal(signal, pass_on_signal);

  gdb::Greeting greeting;
  if (const Fd program = await_stopped_program(listener, greeting)) {
    listener = {};  // Any other runs on.
    open_gdb(options, door, folder, greeting, program);
  } else {
    fmt::print(stderr, "softdpa: the command ended with nothing for gdb to stop at\n");
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(debugged_run, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace softdpa::tool
