// Debian's own binaries and rdma-core's own tests, unmodified, under `softdpa run`.
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "base/subprocess.h"
#include "base/text.h"
#include "support/network.h"
#include "support/paths.h"

#include <fmt/core.h>

namespace softdpa::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

u16 free_tcp_port() {
  const Fd probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

class Debian : public testing::Test {
 protected:
  static constexpr uid_t nobody = 65534;

  /// Root's tests become nobody's, with a copy of the prefix that nobody can reach.
  void SetUp() override {
    enter_private_network(false);  // The tools' servers listen on every address.
    if (geteuid() != 0 || chown(folder_.path().c_str(), nobody, nobody) != 0) return;
    as_user_ = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    prefix_ = folder_ / "prefix";
    for (const char* file : {"bin/softdpa", "lib/libsoftdpa.so.0", "lib/libibverbs.so.1",
                             "lib/librdmacm.so.1", "lib/libmlx5.so.1", "lib/libefa.so.1"}) {
      fs::create_directories((prefix_ / file).parent_path());
      fs::copy_file(in_prefix(file), prefix_ / file);
    }
    ASSERT_EQ(run({{"chown", "-R", "65534", prefix_}}).status, 0);
  }

  Command command(const std::string& line, const Words& options = {}) const {
    Command result{
        as_user_, {{"SOFTDPA_HOME", home_}, {"ASAN_OPTIONS", "detect_leaks=0"}}, folder_.path()};
    Words& words = result.arguments;
    words.insert(words.end(), {prefix_ / "bin/softdpa", "run", "--timeout", "200"});
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"--", "env", "LD_PRELOAD=" + sanitizer_runtime()});
    for (const std::string_view word : split(line, " ")) words.emplace_back(word);
    return result;
  }

  /// Runs a server and then its client, and returns what the client printed.
  std::string pair(const std::string& server_line, const std::string& client_line,
                   const Words& options = {}) {
    SCOPED_TRACE(client_line);
    const u16 port = free_tcp_port();
    const std::string port_option = fmt::format(" -p {} ", port);
    const fs::path listeners = home_ / "cm-listeners.v1";
    fs::remove(listeners);
    Subprocess server(command(server_line + port_option, options));
    const auto listening = [&] {
      std::error_code absent;
      return read_file("/proc/net/tcp").find(fmt::format(":{:04X} 00000000:0000 0A", port)) !=
                 std::string::npos ||
             (fs::file_size(listeners, absent) > 0 && !absent);
    };
    for (u32 turn = 0; turn < 10'000 && !listening(); ++turn)
      std::this_thread::sleep_for(std::chrono::milliseconds(3));

    const size_t name_end = client_line.find(' ');
    const Outcome client = run(command(
        client_line.substr(0, name_end) + port_option + client_line.substr(name_end), options));
    EXPECT_EQ(client.status, 0) << client.out << client.err << server.output().err;
    if (client.status != 0) return {};
    const Outcome served = server.wait();
    EXPECT_EQ(served.status, 0) << served.out << served.err;
    EXPECT_THAT(client.err + served.err, testing::Not(HasSubstr("softdpa")));
    return client.out;
  }
  std::string pair(const std::string& line) { return pair(line, line + " 127.0.0.1"); }

  TempDir folder_;
  fs::path home_ = folder_ / "home";
  fs::path prefix_ = in_prefix();
  Words as_user_;
};

TEST_F(Debian, DevinfoAndOurOwnToolsShowThePorts) {
  const Outcome outcome = run(command("ibv_devinfo -v"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* text :
       {"mlx5_0", "mlx5_1", "41692", "PORT_ACTIVE", "Ethernet", "::ffff:127.0.0.2, RoCE v2"}) {
    EXPECT_THAT(outcome.out, HasSubstr(text));
  }
  EXPECT_THAT(run({{in_prefix("bin/show_gids"), "mlx5_1"}}).out,
              testing::ContainsRegex(
                  "\nmlx5_1\t1\t3\t[0:]*ffff:7f00:0002\t127.0.0.2 *\tv2\t.*\nn_gids_found=4\n"));
  EXPECT_THAT(run({{in_prefix("bin/ibdev2netdev")}}).out,
              testing::MatchesRegex("(mlx5_[01] port 1 ==> [a-z0-9]+ \\(Up\\)\n){2}"));
}

TEST_F(Debian, Pingpongs) {
  for (const char* kind : {"rc", "uc", "ud", "srq"}) {
    for (const char* events : {"", " -e"}) {
      EXPECT_THAT(pair(fmt::format("ibv_{}_pingpong -g 0 -c -n 100{}", kind, events)),
                  HasSubstr("100 iters in"));
    }
  }
}

TEST_F(Debian, RpingAndUcmatose) {
  EXPECT_THAT(pair("rping -s -V -C 20", "rping -c -V -v -C 20 -a 127.0.0.1"),
              HasSubstr("rdma-ping-19"));
  EXPECT_THAT(pair("ucmatose -c 8", "ucmatose -c 8 -s 127.0.0.1"), HasSubstr("return status 0"));
}

class Perftest : public Debian, public testing::WithParamInterface<const char*> {};

TEST_P(Perftest, RunsWithAndWithoutTheConnectionManager) {
  for (const char* measure : {"bw", "lat"}) {
    for (const char* manager : {"", " -R"}) {
      EXPECT_THAT(pair(fmt::format("ib_{}_{} -F -n 200{}", GetParam(), measure, manager)),
                  testing::ContainsRegex("\n *[0-9]+ +200 "));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Debian, Perftest, testing::Values("write", "read", "send", "atomic"),
                         [](const auto& each) { return each.param; });

TEST_F(Debian, WiresharkDecodesACapture) {
  const fs::path capture = folder_ / "rping.pcap";
  ASSERT_EQ(setenv("SOFTDPA_PCAP", capture.c_str(), 1), 0);
  pair("rping -s -V -C 1 -S 10000", "rping -c -V -C 1 -S 10000 -a 127.0.0.1");
  unsetenv("SOFTDPA_PCAP");
  const Outcome decoded = run({{"tshark", "-n", "-r", capture, "--disable-protocol", "rpcordma"}});
  for (const char* text :
       {"ConnectRequest", "ConnectReply", "ReadyToUse", "RC Send Only", "RC RDMA Read Request",
        "RC RDMA Read Response Middle", "RC RDMA Write First", "RC RDMA Write Last",
        "RC Acknowledge", "DisconnectRequest"}) {
    EXPECT_THAT(decoded.out, HasSubstr(text)) << decoded.err;
  }
  EXPECT_THAT(decoded.out, testing::Not(HasSubstr("Malformed")));

  EXPECT_EQ(run(command("true", {"--pcap", capture})).status, 0);
  EXPECT_EQ(fs::file_size(capture), 0);
}

TEST_F(Debian, RdmaCoresOwnTestsPass) {
  if (!fs::exists("/usr/share/doc/rdma-core/tests"))
    GTEST_SKIP() << "this system leaves out /usr/share/doc";
  const fs::path script = folder_ / "pyverbs.sh";
  fs::copy_file(in_source("tests/api/verbs/pyverbs.sh"), script);
  fs::permissions(script, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  const Outcome outcome =
      run(command("./pyverbs.sh . device pd mr cq cqex cq_events qp qpex addr atomic rdmacm"));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.err, testing::ContainsRegex("Ran 1[0-9][0-9] tests"));

  // Only tests of what the NIC does not have may be skipped, and those that insist on root.
  std::string_view test;
  for (const std::string_view line : split(outcome.err, "\n")) {
    if (line.starts_with("test_")) test = line.substr(0, line.find(' '));
    if (line.find("skipped '") == std::string::npos) continue;
    EXPECT_THAT(std::string(test),
                testing::ContainsRegex("dmabuf|_mw|xrc|multicast|atomic_write|raw_qp"))
        << line;
  }
}

std::set<std::string> public_symbols(const fs::path& library) {
  std::set<std::string> symbols;
  const std::string listing =
      run({{"nm", "-D", "--defined-only", "--format=just-symbols", library}}).out;
  for (const std::string_view symbol : split(listing, "\n")) {
    if (symbol.find("PRIVATE") == std::string::npos) symbols.emplace(symbol);
  }
  return symbols;
}

TEST(Symbols, AreThoseOfTheSystemsLibrariesAtTheSameVersions) {
  for (const char* name : {"libibverbs.so.1", "librdmacm.so.1", "libmlx5.so.1", "libefa.so.1"}) {
    const std::set theirs =
        public_symbols(trim(run({{"c++", std::string("-print-file-name=") + name}}).out));
    EXPECT_GT(theirs.size(), 5);
    EXPECT_EQ(public_symbols(in_prefix("lib") / name), theirs);
  }
}

TEST(Accidents, TheSystemsLibraryAndSudoAreExplained) {
  const std::string system(trim(run({{"c++", "-print-file-name=libibverbs.so.1"}}).out));
  EXPECT_THAT(
      run({{in_prefix("bin/show_gids")}, {{"LD_PRELOAD", sanitizer_runtime() + " " + system}}}).err,
      HasSubstr("softdpa run -- PROGRAM"));
  EXPECT_THAT(run({{"ibv_devinfo"},
                   {{"LD_PRELOAD", sanitizer_runtime()},
                    {"LD_LIBRARY_PATH", in_prefix("lib")},
                    {"SUDO_UID", "54321"}}})
                  .err,
              HasSubstr("without sudo"));
}

}  // namespace
}  // namespace softdpa::test
