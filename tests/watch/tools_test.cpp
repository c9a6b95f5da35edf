// dpa-ps, dpa-statistics and doca_dpa_hl_tracer, against programs that run beside them.
#include <csignal>
#include <thread>

#include "watched.h"

namespace softdpa::test {
namespace {

Words tool(const std::string& name, const Words& arguments) {
  return Words{in_prefix("tools") / name} + arguments;
}

/// Gives up after about two minutes.
bool comes_true(const std::function<bool()>& condition) {
  for (int turn = 0; turn < 500; ++turn) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(turn));
  }
  return false;
}

/// A program that has said `word`.
class Started : public Subprocess {
 public:
  Started(const Words& command, const std::string& word) : Subprocess({command}) { await(word); }

  void await(const std::string& word) const {
    EXPECT_TRUE(comes_true([&] { return (output().out + output().err).find(word) != word.npos; }))
        << word << " is not in " << output().out << output().err;
  }
  Outcome end(int signal) {
    kill(pid(), signal);
    return wait();
  }
};

class Server : public Started {
 public:
  explicit Server(const Words& command = {WATCHED, "O2", "serve"}) : Started(command, "ready") {}

  std::string id() const { return fmt::format("{:x}", pid()); }
  void tick() {
    kill(pid(), SIGUSR1);
    await(fmt::format("tick {}\n", ++ticks_));
  }
  /// Until its thread's last activation is over.
  void settle() const {
    EXPECT_TRUE(comes_true([] {
      return run({tool("dpa-ps", {"--json"})}).out.find("\"running\":1") == std::string::npos;
    }));
  }

 private:
  int ticks_ = 0;
};

class Tracer : public Started {
 public:
  explicit Tracer(const Words& options)
      : Started(tool("doca_dpa_hl_tracer", options), "recording until Ctrl-C") {}
};

Json counts_of(const Server& server, const std::string& thread) {
  const Json all =
      Json::parse(run({tool("dpa-statistics", {"show", "-p", server.id(), "--json"})}).out);
  for (const Json& row : all["processes"].at(0)["threads"]) {
    if (row["name"] == thread) return row;
  }
  return {};
}

TEST(DpaPs, ListsTheProcessesAndThreadsOfAllPrograms) {
  EXPECT_EQ(run({tool("dpa-ps", {"-d", "mlx5_0"})}).out, "ProcessID    Process Name\n");
  Server first;
  const Server second({WATCHED, "O0", "serve"});
  EXPECT_THAT(run({tool("dpa-ps", {"-d", "mlx5_0", "-t"})}).out,
              AllOf(HasSubstr("  ThreadID   Thread Name\n"),
                    ContainsRegex("\n" + first.id() + " +app_O2\n  0 +tick\n"),
                    ContainsRegex("\n" + second.id() + " +app_O0\n  0 +tick\n")));
  EXPECT_EQ(run({tool("dpa-ps", {"-i", "-p", "0x" + second.id()})}).out,
            fmt::format("{:<12} app_O0\n", second.id()));

  const std::string gone = first.id();
  first.end(SIGKILL);
  const Json json = Json::parse(run({tool("dpa-ps", {"--json"})}).out);
  ASSERT_EQ(json["processes"].size(), 1U);
  EXPECT_EQ(json["processes"][0]["pid"], second.pid());
  EXPECT_THAT(run({tool("dpa-ps", {"-p", gone})}).err, HasSubstr("no DPA process " + gone));
}

TEST(DpaStatistics, CountsOnlyWhileEnabledAndOnlyTheProcessThatIsNamed) {
  Server server;
  Server other;
  const auto collect = [&](const Words& options) {
    server.settle();
    EXPECT_EQ(run({tool("dpa-statistics", Words{"collect", "-p", server.id()} + options)}).status,
              0);
  };
  server.tick();
  collect({"--enable"});
  server.tick();
  other.tick();
  server.settle();
  const u64 each = counts_of(server, "tick")["instructions"];
  EXPECT_GT(each, 3U);
  server.tick();
  server.tick();
  collect({"--disable"});
  server.tick();
  EXPECT_THAT(run({tool("dpa-statistics", {"show", "-d", "mlx5_0"})}).out,
              AllOf(ContainsRegex("ThreadID +Cycles +Instruction +Time +Executions +Thread Name"),
                    ContainsRegex(fmt::format("\n  0 +{0} +{0} +[1-9][0-9]* +3  tick\n", 3 * each)),
                    ContainsRegex(" 3  wake\n"), ContainsRegex("\n  0 +0 +0 +0 +0  tick\n")));
  collect({"--reset", "--timeout", "1"});
  EXPECT_EQ(counts_of(server, "tick")["executions"], 0);
}

TEST(DpaStatistics, CollectsUntilCtrlC) {
  Server server;
  Started collector(tool("dpa-statistics", {"collect", "--json"}), "until Ctrl-C");
  server.tick();
  server.settle();
  const Outcome outcome = collector.end(SIGINT);
  EXPECT_EQ(outcome.status, 0);
  const Json process = Json::parse(outcome.out)["processes"].at(0);
  EXPECT_EQ(process["threads"].at(0)["executions"], 1);
  EXPECT_EQ(process["collecting"], false);
}

TEST(Tracer, RecordsRunningAndNewProgramsAndDecodesWithTheRightElfOnly) {
  const TempDir folder;
  Server server;
  server.tick();
  server.settle();
  Tracer tracer({"--device", "mlx5_0", "--mode", "TRACE", "--sub-mode", "DBUF", "--output-file",
                 folder / "bin", "--log-file", folder / "log"});
  EXPECT_THAT(run({tool("doca_dpa_hl_tracer", {"--mode", "CRIT"})}).err,
              HasSubstr("another tracer is running"));
  server.tick();
  server.settle();
  EXPECT_EQ(run({{WATCHED, "O2", "pair"}}).status, 0);
  EXPECT_THAT(tracer.end(SIGINT).err, HasSubstr("events recorded, 0 lost"));
  const std::string log = read_file(folder / "log");
  EXPECT_THAT(log, AllOf(ContainsRegex("app_O2: thread 0 +activation begin +tick"),
                         ContainsRegex("post +post send"), HasSubstr("receive completion"),
                         Not(HasSubstr("doca_dpa_rpc"))));

  const Words decode = tool("doca_dpa_hl_tracer", {"--input-file", folder / "bin"});
  EXPECT_EQ(run({decode}).out, log);
  for (const std::string app : {"app_O0", "app_O2"})
    run({tool("dpacc-extract", {WATCHED, "--app-name", app, "-o", folder / app})});
  run({decode + Words{"--elf-file", folder / "app_O2", "--parse-file", folder / "text"}});
  EXPECT_THAT(read_file(folder / "text"),
              HasSubstr(fmt::format("at device.c:{}\n", marked_line("tick"))));
  EXPECT_THAT(run({decode + Words{"--elf-file", folder / "app_O0"}}).err,
              HasSubstr("no process in"));
  const std::string lines = run({decode + Words{"--json"}}).out;
  const Json first = Json::parse(split(lines, "\n").at(0));
  EXPECT_EQ(first["name"], "process is running");
  EXPECT_EQ(first["pid"], server.pid());

  std::string bytes = read_file(folder / "bin");
  write_file(folder / "bin", bytes.substr(0, bytes.size() - 1));
  EXPECT_THAT(run({decode}).err, HasSubstr("is cut short"));
  bytes[8] = 2;
  write_file(folder / "bin", bytes);
  EXPECT_THAT(run({decode}).err, HasSubstr("has format 2"));
}

TEST(Tracer, CritHasOnlyFindingsStartsAndEndsEvenAfterAKilledTracer) {
  const TempDir folder;
  Server server;
  Server traced(under_softdpa({"--trace", folder / "trace"}, {WATCHED, "O0", "serve"}));
  Tracer({"--mode", "TRACE"}).end(SIGKILL);
  Tracer tracer({"--mode", "CRIT"});
  server.tick();
  traced.tick();
  run({{WATCHED, "O2", "crash"}});
  server.end(SIGTERM);
  tracer.await("process ends");
  EXPECT_THAT(
      tracer.end(SIGINT).out,
      AllOf(ContainsRegex("finding .*RPC crash"), HasSubstr("thread stops"),
            ContainsRegex("app_O0 +process +process is running"), Not(HasSubstr("activation"))));
  traced.end(SIGTERM);
  EXPECT_THAT(read_file(folder / "trace"), HasSubstr("\"tick\""));
}

TEST(Tracer, AtItsLimitAFileEndsTheCaptureOrStartsAgain) {
  const TempDir folder;
  for (const int policy : {0, 1}) {
    write_file(folder / "config",
               fmt::format(R"({{"limits_config": {{"bin_file_max_size_in_bytes": 4096,
                                                   "file_size_limit_policy": {}}}}})",
                           policy));
    Server server;
    Tracer tracer(
        {"--mode", "TRACE", "--config-file", folder / "config", "--output-file", folder / "bin"});
    for (int turn = 0; turn < 10; ++turn) server.tick();
    server.end(SIGTERM);
    const Outcome outcome = policy == 0 ? tracer.wait() : tracer.end(SIGINT);
    EXPECT_EQ(outcome.err.find("has reached its limit") != std::string::npos, policy == 0);
    EXPECT_LE(file_size(folder / "bin"), 4096U);
    const Outcome decoded = run({tool("doca_dpa_hl_tracer", {"--input-file", folder / "bin"})});
    EXPECT_EQ(decoded.err, "");
    EXPECT_THAT(decoded.out, HasSubstr("process is running"));
    EXPECT_EQ(decoded.out.find("process ends") != std::string::npos, policy == 1);
  }
}

TEST(WatchTools, HaveHelpAndExplainMistakes) {
  for (const std::string name : {"dpa-ps", "dpa-statistics", "doca_dpa_hl_tracer"})
    EXPECT_THAT(run({tool(name, {"--help"})}).out, HasSubstr("Usage: " + name));
  const TempDir folder;
  const std::string bad = folder / "bad";
  write_file(bad, R"({"limits_config": {"file_size_limit_policy": 2}, "thread_config": {}})");
  const std::string kept = folder / "kept";
  write_file(kept, "a recording");
  const std::string tracer = "doca_dpa_hl_tracer";
  const std::vector<std::pair<Words, std::string>> mistakes{
      {tool("dpa-ps", {"-d", "mlx5_9"}), "mlx5_9"},
      {tool("dpa-ps", {"-p", "12g"}), "takes a ProcessID"},
      {tool("dpa-statistics", {"collect", "--enable", "-t", "5"}), "excludes"},
      {tool("dpa-statistics", {"collect", "--enable"}), "no DPA process is running"},
      {tool(tracer, {}), "give --mode"},
      {tool(tracer, {"--mode", "CRIT", "--sub-mode", "DBUF"}), "needs --mode TRACE"},
      {tool(tracer, {"--mode", "CRIT", "--config-file", bad}), "from 0 to 1"},
      {tool(tracer, {"--mode", "CRIT", "--config-file", bad}), "did you mean 'threads_config'"},
      {tool(tracer, {"--input-file", bad, "--parse-file", bad}), "for two purposes"},
      {tool(tracer, {"--input-file", bad, "--parse-file", kept}), "is no --output-file"},
      {tool(tracer, {"--input-file", folder / "none", "--parse-file", kept}), "cannot read"},
      {{"sh", "-c", "$0 >/dev/full", in_prefix("tools/dpa-ps")}, "cannot write stdout"}};
  for (const auto& [command, message] : mistakes) {
    const Outcome outcome = run({command});
    EXPECT_NE(outcome.status, 0) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(kept), "a recording");
}

}  // namespace
}  // namespace softdpa::test
