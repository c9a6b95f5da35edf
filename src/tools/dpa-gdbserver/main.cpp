#include <getopt.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"
#include "base/version.h"
#include "card/card.h"
#include "gdb/link.h"
#include "gdb/packets.h"
#include "program.h"

namespace softdpa::gdb {
namespace {

constexpr const char* usage = R"(Let gdb debug the device code of a running program.
Usage: dpa-gdbserver DEVICE -T TOKEN [OPTIONS]

Options:
  -T, --token TOKEN   From flexio_process_udbg_token_get, or printed with SOFTDPA_DEBUG=token
  -s, --port PORT     Listen on this port of 127.0.0.1; 1981 by default, and 0 is any free one
  -u, --unix PATH     Listen on a Unix socket instead
  -E, --eu EU         Checked, and not used: this server occupies no EU
  -h, --help
  -v, --version

Then: gdb-multiarch DEVICE_ELF -ex 'target extended-remote 127.0.0.1:1981'
dpacc-extract gives the ELF file. The server ends with the program, or at Ctrl-C.
)";

struct ServerOptions {
  std::string device;
  std::optional<u64> token;
  u16 port = 1981;
  std::string path;
  std::string message;  ///< To print in place of serving.
};

u64 number_up_to(u64 most, const char* what, const char* text) {
  const std::optional<u64> number = parse_size(text);
  if (!number || *number > most)
    fail(Status::invalid_value, "'{}' is no {}", printable(text), what);
  return *number;
}

u64 token_from(std::string_view text) {
  const std::optional<u64> token = parse_whole(text, 16);
  if (!token)
    fail(Status::invalid_value, "a token is up to 16 hex digits, not '{}'", printable(text));
  return *token;
}

std::string socket_path_from(std::string_view text) {
  if (text.empty()) fail(Status::invalid_value, "the socket's path is empty");
  return std::string(text);
}

ServerOptions parse_server_options(int argc, char** argv) {
  constexpr option known[] = {{"token", required_argument, nullptr, 'T'},
                              {"port", required_argument, nullptr, 's'},
                              {"unix", required_argument, nullptr, 'u'},
                              {"eu", required_argument, nullptr, 'E'},
                              {"help", no_argument, nullptr, 'h'},
                              {"version", no_argument, nullptr, 'v'},
                              {}};
  ServerOptions options;
  opterr = 0;
  for (int letter = 0; (letter = getopt_long(argc, argv, "-T:s:u:E:hv", known, nullptr)) != -1;) {
    if (letter == 'h') return {.message = usage};
    if (letter == 'v') return {.message = fmt::format("dpa-gdbserver (softdpa {})\n", version())};
    if (letter == '?' || (letter == 1 && !options.device.empty())) {
      fail(Status::invalid_value, "cannot use '{}'; try --help",
           printable(argv[std::max(optind - 1, 1)]));
    }
    if (letter == 1) options.device = optarg;
    if (letter == 'T') options.token = token_from(optarg);
    if (letter == 's') options.port = number_up_to(UINT16_MAX, "port", optarg);
    if (letter == 'u') options.path = socket_path_from(optarg);
    if (letter == 'E') number_up_to(card::max_eus - 1, "EU", optarg);
  }
  if (optind != argc || options.device.empty() || !options.token)
    fail(Status::invalid_value, "give one device, and the token with -T; try --help");
  return options;
}

/// Readable once we are asked to end.
Fd ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Fd::checked(signalfd(-1, &signals, SFD_CLOEXEC), "signalfd");
}

void serve(const ServerOptions& options) {
  const Settings settings = settings_of_tool();
  card::Card(settings).function(options.device);
  card::Home home(settings);
  const Program program(home, *options.token);
  const Fd ending = ending_signals();
  const Door door =
      options.path.empty() ? Door(options.port) : Door(std::filesystem::path(options.path));
  fmt::print("dpa-gdbserver: process {} can be debugged at {}\n", program.pid(), door.address());
  std::fflush(stdout);
  while (await_input({&ending}, {}) == nullptr && program.lives()) {
    const Fd gdb = door.admit(std::chrono::milliseconds(200));
    if (!gdb) continue;
    try {
      relay(gdb, program.attach(), ending);
    } catch (const Error& error) {
      fmt::print(stderr, "dpa-gdbserver: {}\n", error.what());
    }
  }
}

}  // namespace
}  // namespace softdpa::gdb

int main(int argc, char** argv) {
  using namespace softdpa;
  try {
    const gdb::ServerOptions options = gdb::parse_server_options(argc, argv);
    options.message.empty() ? gdb::serve(options) : fmt::print("{}", options.message);
    return 0;
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "dpa-gdbserver: %s\n", exception.what());
    const auto* error = dynamic_cast<const Error*>(&exception);
    return error != nullptr && error->status() == Status::invalid_value ? 2 : 1;
  }
}
