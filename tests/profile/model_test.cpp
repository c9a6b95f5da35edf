// Repeats published measurements under the model. docs/profiler.md names their sources, and has the
// tables that these tests print.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/status.h"
#include "base/subprocess.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

/// Operations in a nanosecond, for each argument of program/measurements_host.c.
std::vector<double> rates_of(const std::vector<std::string>& measurements,
                             const std::string& side = "host") {
  Command command{{in_prefix("bin/softdpa"), "run", "--set=clock=model", "--set=workers=1",
                   "--set=kernel_threads=190", "--set=side=" + side, "--", MEASUREMENTS_PROGRAM}};
  command.arguments.insert(command.arguments.end(), measurements.begin(), measurements.end());
  const Outcome outcome = run(command);
  std::istringstream lines(outcome.out);
  std::vector<double> rates;
  for (double rate = 0; lines >> rate;) rates.push_back(rate);
  if (outcome.status != 0 || rates.size() != measurements.size())
    fail(Status::unexpected, "status {}: {}", outcome.status, outcome.err);
  return rates;
}

/// Prints a row, and gives the relative error.
double compared(std::string_view what, double published, double modelled) {
  const double error = modelled / published - 1;
  fmt::print("| {} | {:.3g} | {:.3g} | {:+.0f} % |\n", what, published, modelled, 100 * error);
  return std::abs(error);
}

using Published = std::vector<std::pair<std::string, double>>;

/// `convert` takes a rate, and that of the first measurement, to the published unit.
void expect_fit(const Published& published, double (*convert)(double rate, double first),
                const std::string& side = "host") {
  std::vector<std::string> measurements;
  for (const auto& [measurement, figure] : published) measurements.push_back(measurement);
  const std::vector<double> rates = rates_of(measurements, side);
  for (size_t index = 0; index < rates.size(); ++index) {
    const auto& [measurement, figure] = published[index];
    EXPECT_LT(compared(measurement, figure, convert(rates[index], rates[0])), 0.25) << measurement;
  }
}

double as_rate(double rate, double /*first*/) {
  return rate;
}

double as_nanoseconds(double rate, double /*first*/) {
  return 1 / rate;
}

TEST(Model, MultipliesScaleWithThreadsAndCores) {
  expect_fit({{"multiply,dd,1,0", 0.23},
              {"multiply,dd,4,0", 0.9},
              {"multiply,dd,8,0", 1.65},
              {"multiply,dd,16,0", 2.0},
              {"multiply,dd,32,0", 3.8},
              {"multiply,dd,64,0", 7.4},
              {"multiply,dd,128,0", 14.5},
              {"multiply,dd,190,0", 21.5}},
             as_rate);
}

// The published kernel is not to be had, so ours is compared by how its throughput grows.
TEST(Model, ThreadsOnOneCoreSlowEachOther) {
  constexpr double alone = 12476;
  expect_fit({{"infer,dd,1,512", 1},
              {"infer,dd,2,512", 2 * alone / 12800},
              {"infer,dd,4,512", 4 * alone / 14000},
              {"infer,dd,6,512", 6 * alone / 15700},
              {"infer,dd,8,512", 8 * alone / 18300},
              {"infer,dd,16,512", 16 * alone / 35100}},
             [](double rate, double first) { return rate / first; });
}

TEST(Model, EachMemoryHasItsLatency) {
  expect_fit({{"revisit,dd,1,512", 13},
              {"revisit,dd,1,1048576", 36.5},
              {"revisit,dd,1,2621440", 69},
              {"revisit,dd,1,8388608", 465},
              {"revisit,wd,1,65536", 700},
              {"chase,wd,1,65536", 910},
              {"poll_word,wd,1,64", 825}},
             as_nanoseconds);
  expect_fit({{"revisit,wd,1,65536", 225}, {"chase,wd,1,65536", 319}}, as_nanoseconds, "dpu");
}

TEST(Model, EachMemoryHasItsBandwidth) {
  expect_fit({{"read_all,dd,1,65536", 0.10},
              {"write_all,dd,1,65536", 0.42},
              {"read_all,dd,190,32768", 9.8},
              {"write_all,dd,190,32768", 25},
              {"read_all,ww,1,16384", 0.068},
              {"write_all,ww,1,16384", 0.44},
              {"read_all,ww,190,4096", 7.2},
              {"write_all,ww,190,4096", 14},
              {"read_all,dw,190,4096", 14},
              {"write_all,dw,190,4096", 34}},
             as_rate);
  expect_fit({{"read_all,ww,1,16384", 0.15},
              {"write_all,ww,1,16384", 0.44},
              {"read_all,ww,190,4096", 20},
              {"write_all,ww,190,4096", 14}},
             as_rate, "dpu");
}

// The sets of 1.5 and 3 MiB are a twentieth smaller, which leaves room for the stacks.
TEST(Model, RandomReadsSlowAsTheWorkingSetGrows) {
  expect_fit({{"revisit,dd,1,512", 0.53},
              {"revisit,dd,1,1494208", 0.19},
              {"revisit,dd,1,2988416", 0.11},
              {"revisit,dd,1,33554432", 0.02},
              {"revisit,dd,190,512", 32},
              {"revisit,dd,190,7808", 26},
              {"revisit,dd,190,15680", 3},
              {"revisit,dd,190,176576", 1}},
             [](double rate, double /*first*/) { return 8 * rate; });
}

TEST(Model, GivesTheSameFiguresEveryTime) {
  const std::vector<std::string> measurements{"read_all,dw,32,4096", "revisit,dd,64,32768"};
  EXPECT_EQ(rates_of(measurements), rates_of(measurements));
}

// The model was not fitted to these, so only their direction is asked of it.
TEST(Model, IsCheckedAgainstOtherResults) {
  const std::vector<double> trees = rates_of({"walk_tree,dw,176,0", "walk_cached_tree,dw,176,0"});
  compared("tree, M lookups/s", 27.2, 1000 * trees[0]);
  compared("tree with its root cached, M lookups/s", 33, 1000 * trees[1]);
  EXPECT_GT(trees[1], trees[0]);

  const std::vector<double> reads =
      rates_of({"revisit,dd,190,7808", "revisit,dd,190,44160", "read_headers,dd,1,262144",
                "read_headers,dd,16,262144"});
  compared("fall of random reads past L2", 25, reads[0] / reads[1]);
  EXPECT_GT(reads[0], reads[1]);
  compared("1 KB packets, 1 thread, Gbit/s", 50, reads[2]);
  compared("1 KB packets, 16 threads, Gbit/s", 50, reads[3]);

  const std::vector<std::string> placements{"aggregate,dd,190,1024", "aggregate,dw,190,1024",
                                            "aggregate,wd,190,1024", "aggregate,ww,190,1024"};
  std::vector<double> rates = rates_of(placements);
  for (const double rate : rates_of(placements, "dpu")) rates.push_back(rate);
  compared("best against worst placement", 4.3, std::ranges::max(rates) / std::ranges::min(rates));
  EXPECT_GT(rates[0], rates[3]);
}

}  // namespace
}  // namespace softdpa::test
