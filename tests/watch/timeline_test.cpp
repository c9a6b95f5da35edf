#include <cmath>
#include <csignal>

#include "watched.h"

namespace softdpa::test {
namespace {

/// A trace as a viewer takes it: slices that nest, and arrows between the slices that are on top.
class Timeline {
 public:
  struct Slice {
    std::string name;
    std::string kind;
    int process;
    int track;
    i64 start;
    i64 end;
    Json arguments;
    const Slice* parent = nullptr;
    const Slice* cause = nullptr;
  };

  explicit Timeline(const std::string& file) : json(Json::parse(read_file(file))) {
    std::map<int, const Json*> starts;
    for (const Json& event : json["traceEvents"]) {
      if (event["ph"] == "X" || event["ph"] == "B") add_slice(event);
      if (event["name"] == "thread_name") tracks[event["tid"]] = event["args"]["name"];
    }
    std::ranges::sort(slices, {}, &Slice::start);
    for (Slice& slice : slices) {
      slice.parent = on_top(slice.track, slice.start - 1);
      EXPECT_TRUE(slice.parent == nullptr || slice.parent->end >= slice.end) << slice.name;
    }
    for (const Json& event : json["traceEvents"]) {
      if (event["ph"] == "s") starts[event["id"]] = &event;
      if (event["ph"] == "f") tied_to(event).cause = &tied_to(*starts.at(event["id"]));
    }
  }

  std::vector<const Slice*> named(const std::string& name, const std::string& kind = {}) const {
    std::vector<const Slice*> found;
    for (const Slice& slice : slices) {
      if (slice.name == name && (kind.empty() || slice.kind == kind)) found.push_back(&slice);
    }
    return found;
  }

  /// Its name, and then those that `link` leads to.
  static Words chain(const Slice* slice, const Slice* Slice::* link) {
    Words names;
    for (; slice != nullptr; slice = slice->*link) names.push_back(slice->name);
    return names;
  }

  const Json json;
  std::vector<Slice> slices;
  std::map<int, std::string> tracks;

 private:
  static i64 nanoseconds(const Json& time) { return std::llround(time.get<double>() * 1000); }

  void add_slice(const Json& event) {
    const i64 start = nanoseconds(event["ts"]);
    slices.push_back({event["name"], event["cat"], event["pid"], event["tid"], start,
                      event["ph"] == "X" ? start + nanoseconds(event["dur"]) : INT64_MAX,
                      event["args"]});
  }

  Slice* on_top(int track, i64 time) {
    Slice* top = nullptr;
    for (Slice& slice : slices) {
      if (slice.track == track && slice.start <= time && time < slice.end) top = &slice;
    }
    return top;
  }

  Slice& tied_to(const Json& arrow) {
    Slice* const slice = on_top(arrow["tid"], nanoseconds(arrow["ts"]));
    if (slice == nullptr) throw std::runtime_error("no slice has " + arrow.dump());
    return *slice;
  }
};

using Slice = Timeline::Slice;

class Trace : public testing::Test {
 protected:
  Timeline record(const Words& command, const Words& options = {}, int status = 0) {
    outcome_ = run({under_softdpa(Words{"--trace", file_} + options, command)});
    EXPECT_EQ(outcome_.status, status) << outcome_.err;
    return Timeline(file_);
  }

  TempDir folder_;
  const std::string file_ = folder_ / "trace.json";
  Outcome outcome_;
};

TEST_F(Trace, ArrowsLeadFromAPostToWakeUpsInBothProcesses) {
  const Timeline timeline = record({WATCHED, "O2", "pair"});
  EXPECT_EQ(outcome_.err, "");
  EXPECT_EQ(timeline.json["otherData"]["version"], 1);
  ASSERT_EQ(timeline.named("post send").size(), 1U);
  const Slice* const post = timeline.named("post send")[0];
  EXPECT_THAT(Timeline::chain(post, &Slice::parent),
              ElementsAre("post send", "doca_dpa_dev_rdma_post_send", "transmit"));
  EXPECT_THAT(Timeline::chain(post->parent->parent, &Slice::cause),
              ElementsAre("transmit", "doca_dpa_rpc"));

  std::map<bool, Words> causes;
  for (const Slice* const woken : timeline.named("on_completion")) {
    causes[woken->process == post->process] = Timeline::chain(woken, &Slice::cause);
    EXPECT_EQ(timeline.tracks.at(woken->track), "app_O2: thread 0");
  }
  EXPECT_THAT(causes[true], ElementsAre("on_completion", "send completion", "post send"));
  EXPECT_THAT(causes[false],
              ElementsAre("on_completion", "receive completion", "send arrives", "post send"));
  ASSERT_EQ(timeline.named("completion read").size(), 2U);
  for (const Slice* const read : timeline.named("completion read"))
    EXPECT_EQ(Timeline::chain(read, &Slice::cause).back(), "post send");
}

// Under a seed, the order of the threads is the same each time.
TEST_F(Trace, SyncEventsWakeRanksAndStartLaunches) {
  const Timeline timeline = record({WATCHED, "O2", "launch", "100"}, {"--seed", "1"});
  ASSERT_EQ(timeline.named("await").size(), 2U);
  for (const Slice* const rank : timeline.named("await")) {
    EXPECT_EQ(rank->cause->name, "doca_dpa_kernel_launch_update_set");
    EXPECT_GT(rank->arguments["instructions"], 5);
  }
  EXPECT_EQ(timeline.named("waits for a sync event").size(), 2U);
  ASSERT_EQ(timeline.named("wakes").size(), 2U);
  EXPECT_THAT(Timeline::chain(timeline.named("wakes")[0], &Slice::cause),
              ElementsAre("wakes", "doca_sync_event_update_set"));
  EXPECT_THAT(Timeline::chain(timeline.named("look").at(0)->cause, &Slice::parent),
              ElementsAre("returns", "await"));
}

TEST_F(Trace, AFlexIoHandlerIsListedByItsNameAndWokenByItsActivator) {
  const std::string list = shell_quoted(in_prefix("tools/dpa-ps")) + " -t";
  const Timeline timeline = record({WATCHED_FLEXIO, list});
  EXPECT_THAT(outcome_.out, ContainsRegex(" flex_app\n  1 +greeter\n"));
  EXPECT_THAT(Timeline::chain(timeline.named("handle").at(0)->cause, &Slice::parent),
              ElementsAre("flexio_dev_event_handler_activate", "activate"));
}

TEST_F(Trace, PollsAreCountedAndNoneIsLost) {
  const Timeline timeline = record({WATCHED, "O0", "launch", "20000"});
  for (const std::string call : {"doca_sync_event_get", "doca_dpa_dev_sync_event_get"}) {
    u64 calls = timeline.named(call).size();
    EXPECT_LT(calls, 10000U);
    for (const Slice* const span : timeline.named(call + " (repeated)"))
      calls += span->arguments["calls"].get<u64>();
    EXPECT_EQ(calls, 20000U) << call;
  }
}

TEST_F(Trace, DeviceFunctionsAreThereOnRequest) {
  EXPECT_THAT(record({WATCHED, "O2", "count", "6"}).named("leaf"), IsEmpty());
  const Timeline timeline = record({WATCHED, "O2", "count", "6"}, {"--trace-functions"});
  ASSERT_EQ(timeline.named("leaf").size(), 3U);
  EXPECT_THAT(Timeline::chain(timeline.named("leaf")[2], &Slice::parent),
              ElementsAre("leaf", "on_odd", "count", "count"));
  // These end inside a library call.
  for (const Slice& slice : record({WATCHED, "O0", "pair"}, {"--trace-functions"}).slices)
    EXPECT_TRUE(slice.kind != "function" || slice.end != INT64_MAX) << slice.name;
  EXPECT_EQ(run({under_softdpa({"--trace-functions"}, {"true"})}).status, 2);
}

TEST_F(Trace, AFullRingKeepsTheNewestEvents) {
  const Timeline timeline =
      record({WATCHED, "O0", "count", "2000"}, {"--trace-functions", "--set", "trace_size=8K"});
  EXPECT_THAT(outcome_.err, HasSubstr("the trace lacks"));
  EXPECT_GT(timeline.json["otherData"]["lost_events"], 3000);
  EXPECT_LE(timeline.slices.size(), 128U);
  EXPECT_THAT(timeline.named("leaf"), Not(IsEmpty()));
  EXPECT_EQ(timeline.named("doca_dpa_destroy").size(), 1U);
}

TEST_F(Trace, AKilledProgramLeavesItsEventsAndItsFinding) {
  const Timeline timeline = record({WATCHED, "O2", "crash"}, {}, 128 + SIGKILL);
  EXPECT_EQ(timeline.named("crash", "activation").size(), 1U);
  const auto finding = std::ranges::find(timeline.slices, "finding", &Slice::kind);
  ASSERT_NE(finding, timeline.slices.end());
  EXPECT_THAT(outcome_.err, HasSubstr("softdpa: error: " + finding->name));
}

TEST_F(Trace, AnyNameStaysText) {
  const std::string program = folder_ / "a\"b\\\n\xff";
  std::filesystem::create_symlink(WATCHED, program);
  const Timeline timeline = record({program, "O2", "count"});
  const int track = timeline.named("doca_dpa_rpc").at(0)->track;
  EXPECT_THAT(timeline.tracks.at(track), HasSubstr("a\"b\\\n"));
}

TEST_F(Trace, AnInnerRunAddsToTheOuterOneAndNothingIsLeftBehind) {
  const TempDir temporary;
  setenv("TMPDIR", temporary.path().c_str(), 1);
  EXPECT_EQ(record(under_softdpa({}, {WATCHED, "O2", "count"})).named("count").size(), 1U);
  EXPECT_THAT(record({"true"}).slices, IsEmpty());
  EXPECT_EQ(run({{WATCHED, "O2", "pair"}, {{"SOFTDPA_TRACE", file_}}}).status, 0);
  EXPECT_EQ(Timeline(file_).named("on_completion").size(), 2U);
  EXPECT_TRUE(is_empty(temporary.path()));
  unsetenv("TMPDIR");
}

}  // namespace
}  // namespace softdpa::test
