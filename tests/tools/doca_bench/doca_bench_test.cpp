#include <gmock/gmock.h>
#include <sched.h>

#include <map>

#include "base/status.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class DocaBench : public testing::Test {
 protected:
  /// The options are separated by spaces.
  Outcome bench(std::string_view options, std::map<std::string, std::string> environment = {}) {
    environment.emplace("SOFTDPA_STALL_AFTER", "1000");  // A loaded machine is no stall.
    Command command{{in_prefix("tools/doca_bench")}, std::move(environment), folder_.path()};
    for (const std::string_view word : split(options, " ")) command.arguments.emplace_back(word);
    return run(command);
  }

  void must_run(const std::string& options) {
    const Outcome outcome = bench(options + " --csv-output-file out.csv");
    EXPECT_EQ(outcome.status, 0) << options;
    EXPECT_EQ(outcome.err, "") << options;
    EXPECT_THAT(outcome.out, HasSubstr("The output equals the input"));
  }

  /// Of out.csv, from a pipeline of one step.
  std::vector<std::string> column(std::string_view name) {
    const std::string text = read_file(folder_ / "out.csv");
    const auto lines = split(text, "\r\n");
    const auto names = split(lines.at(0), ",");
    const size_t index = std::ranges::find(names, name) - names.begin();
    std::vector<std::string> cells;
    for (size_t row = 1; row < lines.size(); ++row)
      cells.emplace_back(split(lines[row], ",").at(index));
    return cells;
  }

  TempDir folder_;
};

TEST_F(DocaBench, SweepsEachStepOverCores) {
  for (const std::string step :
       {"doca_dma", "doca_rdma::send", "doca_rdma::write", "doca_rdma::read"}) {
    must_run(
        "--device 03:00.1 --sweep core-count,1,4,*2 --run-limit-jobs 50 --warm-up-jobs 3 "
        "--uniform-job-size 5000 --task-pool-size 7 --receive-queue-size 30 --pipeline-steps " +
        step);
    EXPECT_THAT(column("cfg.core-count"), ElementsAre("1", "2", "4"));
    EXPECT_THAT(column("stats.jobs"), ElementsAre("50", "100", "200"));
    EXPECT_THAT(column("stats.bytes"), ElementsAre("250000", "500000", "1000000"));
    EXPECT_THAT(column("cfg.device"), testing::Each("mlx5_1"));
  }
}

TEST_F(DocaBench, ChainsStepsAndReachesTheCompanionsMemory) {
  for (const std::string steps :
       {"doca_dma --use-remote-input-buffers", "doca_dma --use-remote-output-buffers",
        "doca_dma --use-remote-input-buffers --use-remote-output-buffers",
        "doca_rdma::read,doca_dma,DOCA_DMA,doca_rdma::write", "doca_rdma::read,doca_rdma::send",
        "doca_dma,doca_rdma::send --use-remote-input-buffers"}) {
    must_run(
        "-J 20 --warm-up-jobs 0 --data-provider-job-count 8 --uniform-job-size 700 --mtu-size 256 "
        "--job-output-buffer-size 1K --receive-queue-size 16 --pipeline-steps " +
        steps);
  }
}

TEST_F(DocaBench, TheFilesBytesCrossTheWire) {
  write_file(folder_ / "données", "8 bytes:and then the rest");
  const Outcome outcome = bench(
      "--pipeline-steps doca_rdma::write -J 5 --warm-up-jobs 2 --data-provider file "
      "--data-provider-input-file données",
      {{"SOFTDPA_PCAP", folder_ / "wire.pcap"}});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string capture = read_file(folder_ / "wire.pcap");
  for (int job = 1; job <= 8; ++job) {
    const std::string payload = static_cast<char>(job) + std::string(7, '\0') + "and then the rest";
    EXPECT_EQ(capture.find(payload) != std::string::npos, job <= 7) << job;
  }
}

TEST_F(DocaBench, SweepsMultiplyAndEachLimitEndsARun) {
  must_run(
      "--pipeline-steps doca_dma -b 1000 --sweep uniform-job-size,3,303,+300 "
      "--sweep threads-per-core,1,2,1");
  EXPECT_THAT(column("stats.jobs"), ElementsAre("334", "668", "4", "8"));
  must_run(fmt::format("--pipeline-steps doca_dma -s 0.01 --core-list {0}-{0}", sched_getcpu()));
  EXPECT_GE(std::stoull(column("stats.duration_ns").at(0)), 10'000'000U);
}

TEST_F(DocaBench, GivesLatencies) {
  must_run("--pipeline-steps doca_rdma::write -J 30 --mode precision-latency");
  const auto figure = [&](const char* name) { return std::stoull(column(name).at(0)); };
  EXPECT_LE(figure("stats.latency.min_ns"), figure("stats.latency.median_ns"));
  EXPECT_LE(figure("stats.latency.median_ns"), figure("stats.latency.max_ns"));
  // One job at a time, so their times do not overlap.
  EXPECT_LE(30 * figure("stats.latency.mean_ns"), figure("stats.duration_ns"));
  EXPECT_THAT(bench("--pipeline-steps doca_dma -J 30 --mode bulk-latency "
                    "--latency-bucket-range 0us,1000000ms")
                  .out,
              HasSubstr("[0ns -> 999999999999ns]: 30\n"));
}

TEST_F(DocaBench, AppendsOnlyToItsOwnTable) {
  must_run("--pipeline-steps doca_dma -J 1 --csv-append-mode");
  std::string saved = "\xef\xbb\xbf" + read_file(folder_ / "out.csv");
  saved.pop_back();
  write_file(folder_ / "out.csv", saved.insert(saved.find('\n'), "\r"));
  must_run("--pipeline-steps doca_dma -J 2 --csv-append-mode");
  EXPECT_THAT(column("stats.jobs"), ElementsAre("1", "2"));

  write_file(folder_ / "other.csv", "a,b\n");
  const Outcome outcome =
      bench("--pipeline-steps doca_rdma::read --csv-append-mode --csv-output-file other.csv");
  EXPECT_EQ(outcome.err, "doca_bench: other.csv has other columns than doca_bench writes\n");
  EXPECT_EQ(read_file(folder_ / "other.csv"), "a,b\n");
}

TEST_F(DocaBench, AMistakeCostsNoFile) {
  write_file(folder_ / "kept", "data");
  for (const std::string mistake : {"--data-provider-input-file ./kept", "--device mlx5_9",
                                    "--task-pool-size 1 --sweep uniform-job-size,1M,4M,*4"}) {
    EXPECT_EQ(bench("--pipeline-steps doca_dma -J 1 --csv-output-file kept " + mistake).status, 2);
    EXPECT_EQ(read_file(folder_ / "kept"), "data") << mistake;
  }
}

TEST_F(DocaBench, AFailedJobGivesNoFigures) {
  const Outcome outcome = bench("--pipeline-steps doca_rdma::read -J 100000 --task-pool-size 4",
                                {{"SOFTDPA_PEER_DIES_AFTER", "20"}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("doca_bench: cannot finish a job: DOCA_ERROR_"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(DocaBench, NamesEachMistake) {
  const std::map<std::string, std::string> mistakes{
      {"doca_rdma::writ", "did you mean 'doca_rdma::write'"},
      {"doca_rdma::send,doca_dma", "must be the last step"},
      {"doca_dma,doca_rdma::read", "must be the first step"},
      {"doca_rdma::write --use-remote-input-buffers", "cannot have remote input"},
      {"doca_rdma::write --device mlx5_9", "there is no device 'mlx5_9'"},
      {"doca_dma --sweep core-count,1,4", "PROPERTY,FIRST,LAST,STEP"},
      {"doca_dma --sweep core-count,4,1,*2", "last value must be a number from 4"},
      {"doca_dma --sweep core-count,1,4,*1", "step must be a number from 2"},
      {"doca_dma --sweep core_count,1,4,*2", "did you mean 'core-count'"},
      {"doca_dma --sweep uniform-job-size,1,1G,+1", "more than 10000 points"},
      {"doca_dma --uniform-job-size 3M --task-pool-size 1", "copies at most 2097152 bytes"},
      {"doca_dma --uniform-job-size 1G --core-count 1000", "the buffers would take"},
      {"doca_dma --mtu-size 1000", "a power of two"},
      {"doca_dma --core-list 3-", "a core must be a number"},
      {"doca_dma --data-provider file", "go together"},
      {"doca_dma --run-limit-jobs -1", "--run-limit-jobs must be a number"}};
  for (const auto& [options, message] : mistakes) {
    const Outcome outcome = bench("--pipeline-steps " + options);
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(bench("").err, HasSubstr("--pipeline-steps must name"));
}

TEST_F(DocaBench, TheManualHasEveryOption) {
  const std::string manual = read_file(in_source("docs/doca-bench.md"));
  const Outcome help = bench("--help");
  ASSERT_THAT(help.out, HasSubstr("--csv-output-file"));
  for (const std::string_view word : split(help.out, " ,;\n")) {
    EXPECT_TRUE(!word.starts_with("--") || manual.find(word) != std::string::npos) << word;
  }
  EXPECT_THAT(bench("--query sweep-properties").out, HasSubstr("core-count"));
  EXPECT_THAT(bench("--query device-capabilities").out, HasSubstr(" supported on mlx5_0\n"));
}

}  // namespace
}  // namespace softdpa::test
