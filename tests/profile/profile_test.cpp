#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/status.h"
#include "base/subprocess.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Outcome run_profiler(Words options, const Words& command) {
  options.insert(options.begin(), {in_prefix("bin/softdpa"), "profile"});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return run({options});
}

json profile_of(const std::string& name, Words options = {}) {
  options.emplace_back("--json");
  return json::parse(run_profiler(options, {SHAPES_PROGRAM, name}).out);
}

json named(const json& rows, const std::string& name) {
  for (const json& row : rows) {
    if (row["name"] == name) return row;
  }
  fail(Status::not_found, "there is no {} in {}", name, rows.dump());
}

u64 sum_of(const json& rows, const std::string& key) {
  u64 sum = 0;
  for (const json& row : rows) sum += row[key].get<u64>();
  return sum;
}

TEST(Profile, CountsInstructionsAndCallsExactly) {
  const Outcome outcome = run_profiler({"--json"}, {SHAPES_PROGRAM, "shapes"});
  const json profile = json::parse(outcome.out);
  const json& functions = profile["functions"];
  EXPECT_EQ(named(functions, "count_down")["instructions"], 3 * 200'001 + 3);
  EXPECT_EQ(named(functions, "count_down")["calls"], 4);
  EXPECT_EQ(named(functions, "first_half")["instructions"], 2);
  EXPECT_EQ(named(functions, "second_half")["instructions"], 4);
  EXPECT_EQ(named(functions, "fib")["calls"], 177);
  EXPECT_EQ(named(functions, "fib")["with_callees"]["instructions"],
            named(functions, "fib")["instructions"]);
  EXPECT_EQ(named(functions, "big_frame")["with_callees"]["instructions"],
            named(functions, "big_frame")["instructions"].get<u64>() + 3);
  EXPECT_EQ(named(functions, "shapes")["calls"], 1);
  EXPECT_EQ(profile["total"]["library_calls"], 1);

  // The program's own output has made way for the JSON. Only its return follows its count.
  const u64 total = profile["total"]["instructions"];
  EXPECT_THAT(total - std::stoull(outcome.err), testing::AllOf(testing::Gt(0U), testing::Lt(24U)));
  EXPECT_EQ(sum_of(functions, "instructions"), total);
  EXPECT_EQ(sum_of(profile["lines"], "instructions"), total);
}

TEST(Profile, FindsStackDepthAndTrafficByFunctionAndLine) {
  const json profile = profile_of("shapes");
  const json& functions = profile["functions"];
  const u64 depth = named(functions, "big_frame")["stack_bytes"];
  EXPECT_NEAR(depth - named(functions, "shapes")["stack_bytes"].get<u64>(), 3024, 24);
  EXPECT_EQ(named(functions, "count_down")["stack_bytes"], depth);
  EXPECT_EQ(named(profile["entries"], "shapes")["stack_bytes"], depth);
  EXPECT_EQ(named(functions, "shapes")["window_bytes_read"], 8);
  EXPECT_EQ(named(functions, "shapes")["window_bytes_written"], 4);
  EXPECT_EQ(named(functions, "shapes")["estimate"]["l1_misses"]["host_memory_read"], 2);

  const std::string source = read_file(in_source("tests/profile/program/shapes_device.c"));
  const auto line = 1 + std::ranges::count(source.substr(0, source.find("@copy")), '\n');
  const auto copy = std::ranges::find_if(profile["lines"], [&](const json& row) {
    return row["function"] == "copy_words" && row["line"] == line;
  });
  ASSERT_NE(copy, profile["lines"].end());
  EXPECT_EQ((*copy)["bytes_read"], 256);
  EXPECT_EQ((*copy)["bytes_written"], 256);
}

TEST(Profile, CountsTheSameHoweverThreadsAreRun) {
  const json first = named(profile_of("crowd", {"--set=workers=1"})["entries"], "crowd");
  EXPECT_EQ(first["threads"], 16);
  EXPECT_EQ(first["activations"], 16);
  EXPECT_EQ(first["library_calls"], 3 * 16);
  for (const char* const option : {"--set=workers=4", "--seed=5"}) {
    const json entry = named(profile_of("crowd", {option})["entries"], "crowd");
    EXPECT_EQ(entry["instructions"], first["instructions"]) << option;
    EXPECT_EQ(entry["estimate"]["dominant"], "shared_core") << option;
  }
}

TEST(Profile, LosesNothingAmongVeryManyChainsOfCalls) {
  const json leaf = named(profile_of("branch_out")["functions"], "leaf");
  EXPECT_EQ(leaf["calls"], 1 << 14);
  EXPECT_EQ(leaf["bytes_written"], 8 << 14);
}

TEST(Profile, SeesTheHandlersOfPcc) {
  const json entry = named(profile_of("pcc")["entries"], "doca_pcc_dev_user_init");
  EXPECT_EQ(entry["app"], "dcqcn");
  EXPECT_EQ(entry["activations"], 1);
  EXPECT_GT(entry["instructions"], entry["library_calls"]);
  EXPECT_GT(entry["library_calls"], 0);
}

TEST(Profile, AddsUpProcessesEvenIfTheyAreKilled) {
  const Outcome outcome = run_profiler(
      {"--json"}, {"sh", "-c", R"("$0" shapes && "$0" shapes die; exit 7)", SHAPES_PROGRAM});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(json::parse(outcome.out)["total"]["instructions"],
            2 * profile_of("shapes")["total"]["instructions"].get<u64>());
}

TEST(Profile, SaysWhatDominatesAndThatItIsAnEstimate) {
  const Outcome outcome = run_profiler({"--top", "1"}, {SHAPES_PROGRAM, "stream"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Columns marked ~ are estimates for a BlueField-3"));
  EXPECT_THAT(outcome.out,
              ContainsRegex("By the estimate, what dominates is waiting for DPA "
                            "memory, most of all at shapes_device.c:[0-9]+ in stream"));
  EXPECT_THAT(outcome.out, HasSubstr(" 1,048,576 "));
  EXPECT_EQ(run_profiler({}, {"true"}).out, "No device code ran.\n");
}

TEST(Profile, WritesFilesThatOtherToolsRead) {
  const TempDir folder;
  ASSERT_EQ(run_profiler({"--json", "-o", folder / "json", "--flame", folder / "flame.svg",
                          "--callgrind", folder / "callgrind", "--by", "instructions"},
                         {SHAPES_PROGRAM, "shapes"})
                .status,
            0);
  const json profile = json::parse(read_file(folder / "json"));
  EXPECT_EQ(profile["functions"][0]["name"], "count_down");

  const Outcome annotated = run({{"callgrind_annotate", "--inclusive=yes", "--auto=no", "--show=Ir",
                                  "--show-percs=no", "--threshold=100", folder / "callgrind"},
                                 {{"LC_ALL", "C"}}});
  EXPECT_EQ(annotated.err, "");
  std::string listing = annotated.out;
  std::erase(listing, ',');
  for (const char* const name : {"shapes", "big_frame", "count_down", "oddly_placed"}) {
    const u64 total = named(profile["functions"], name)["with_callees"]["instructions"];
    EXPECT_THAT(listing, ContainsRegex(fmt::format("[ \n]{} +[^\n]*:{}\n", total, name)));
  }

  const Outcome titles =
      run({{"xmllint", "--xpath", "string(//*[local-name()='g'])", folder / "flame.svg"}});
  EXPECT_EQ(titles.status, 0) << titles.err;
  EXPECT_THAT(titles.out, HasSubstr("600003 instructions, an estimated"));
  EXPECT_THAT(titles.out, HasSubstr("odd <&\""));
}

TEST(Profile, RefusesMistakesBeforeAnythingRuns) {
  for (const Words& options :
       {Words{"--flame", "/nowhere/flame.svg"}, Words{"--by", "seconds"}, Words{"--top", "0"}}) {
    const Outcome outcome = run_profiler(options, {"echo", "ran"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(options[0] == "--flame" ? options[1] : options[0]));
  }
}

TEST(Profile, KeepsOldFilesUntilItHasNewOnes) {
  const TempDir folder;
  const std::string file = folder / "file";
  const std::string old(1000, 'x');
  write_file(file, old);
  const auto expect_refusal = [&](const Words& options, const std::string& program,
                                  const std::string& reason) {
    const Outcome outcome = run_profiler(options, {program});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(read_file(file), old);
  };
  expect_refusal({"-o", file, "--set=misspelt=1"}, "true", "misspelt");
  expect_refusal({"-o", file, "--flame", folder / "./file"}, "true", "is named twice");
  expect_refusal({"--callgrind", file, "--trace", file}, "true", "is named twice");
  expect_refusal({"-o", file}, file, "is named twice");

  EXPECT_EQ(
      run_profiler({"-o", file, "--flame=/dev/null", "--callgrind=/dev/null"}, {"true"}).status, 0);
  EXPECT_EQ(read_file(file), "No device code ran.\n");
}

TEST(Profile, LeavesOutAPartThatIsDamaged) {
  const Outcome outcome = run_profiler(
      {}, {"sh", "-c", R"("$0" shapes && truncate -s 1000 "$_SOFTDPA_SPOOL_PROFILE"/*)",
           SHAPES_PROGRAM});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("a part of the profile is left out: it is damaged"));
}

TEST(ModelClock, AgreesWithTheProfile) {
  const Outcome outcome = run_profiler({"--json", "--set=clock=model"}, {SHAPES_PROGRAM, "cycles"});
  const json estimate = json::parse(outcome.out)["entries"][0]["estimate"];
  const double cycles = std::stod(outcome.err);
  EXPECT_NEAR(estimate["cycles"].get<double>(), cycles, 2000);
  EXPECT_NEAR(estimate["longest_cycles"].get<double>(), estimate["cycles"].get<double>(), 1);

  const Outcome timed = run({{SHAPES_PROGRAM, "time"}, {{"SOFTDPA_CLOCK", "model"}}});
  EXPECT_NEAR(std::stod(timed.out), cycles / 1800, 2);
}

}  // namespace
}  // namespace softdpa::test
