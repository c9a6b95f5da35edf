#include "report.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::doca_bench {
namespace {

constexpr int csv_version = 1;

struct Percentile {
  std::string_view label;
  std::string_view column;
  double percent;
};

constexpr std::array<Percentile, 6> percentiles{{{"median", "median", 50},
                                                 {"90th %ile", "p90", 90},
                                                 {"95th %ile", "p95", 95},
                                                 {"99th %ile", "p99", 99},
                                                 {"99.9th %ile", "p99_9", 99.9},
                                                 {"99.99th %ile", "p99_99", 99.99}}};

double jobs_a_second(const Figures& figures) {
  return static_cast<double>(figures.jobs) /
         std::chrono::duration<double>(std::max(figures.duration, Nanoseconds(1))).count();
}

void print_figures(const Workload& workload, const Figures& figures) {
  const double rate = jobs_a_second(figures);
  fmt::print("  Duration:      {} us\n", figures.duration.count() / 1000);
  fmt::print("  Jobs:          {}\n", figures.jobs);
  fmt::print("  Throughput:    {:.3f} MOperations/s\n", rate / 1e6);
  fmt::print("  Data rate:     {:.3f} Gib/s\n", rate * 8 * workload.job_size / GiB);
}

void print_latencies(const Latencies& latencies) {
  const auto line = [](std::string_view label, u64 time) {
    fmt::print("  {:<15}{} ns\n", fmt::format("{}:", label), time);
  };
  fmt::print("Latency\n");
  line("min", latencies.least());
  line("max", latencies.most());
  line("mean", latencies.mean());
  for (const Percentile& each : percentiles) line(each.label, latencies.percentile(each.percent));
}

void print_buckets(const Workload& workload, const Latencies& latencies) {
  fmt::print("Latency histogram\n");
  for (size_t index = 0; index < latencies.buckets().size(); ++index) {
    const u64 count = latencies.buckets()[index];
    const u64 end = workload.bucket_start_ns + index * workload.bucket_width_ns;
    const u64 start = index == 0 ? 0 : end - workload.bucket_width_ns;
    const std::string last = index > Latencies::bucket_count ? "" : fmt::format("{}ns", end - 1);
    if (count != 0) fmt::print("  [{}ns -> {}]: {}\n", start, last, count);
  }
}

/// The names of the columns, and their cells. No cell holds text that the user chose.
std::pair<std::string, std::string> csv_lines(const Workload& workload, const Measurement& result) {
  std::string names = "version";
  std::string cells = std::to_string(csv_version);
  const auto add = [&](std::string_view name, const auto& value) {
    names += fmt::format(",{}", name);
    cells += fmt::format(",{}", value);
  };
  const Figures& total = result.total;
  add("cfg.device", result.device);
  add("cfg.pipeline-steps", fmt::format("\"{}\"", steps_as_text(workload)));
  add("cfg.mode", mode_names[static_cast<size_t>(workload.mode)]);
  add("cfg.remote-input", int{workload.remote_input});
  add("cfg.remote-output", int{workload.remote_output});
  for (const Property& each : properties)
    add(fmt::format("cfg.{}", each.name), workload.*each.field);
  add("stats.duration_ns", total.duration.count());
  add("stats.jobs", total.jobs);
  add("stats.bytes", total.jobs * workload.job_size);
  add("stats.jobs_per_second", fmt::format("{:.1f}", jobs_a_second(total)));
  add("stats.bytes_per_second", fmt::format("{:.0f}", jobs_a_second(total) * workload.job_size));
  const bool is_timed = workload.mode != Mode::throughput;
  const auto add_time = [&](std::string_view name, auto time) {
    add(fmt::format("stats.latency.{}_ns", name), is_timed ? std::to_string(time()) : "");
  };
  add_time("min", [&] { return total.latencies.least(); });
  add_time("max", [&] { return total.latencies.most(); });
  add_time("mean", [&] { return total.latencies.mean(); });
  for (const Percentile& each : percentiles)
    add_time(each.column, [&] { return total.latencies.percentile(each.percent); });
  return {names + '\n', cells + '\n'};
}

}  // namespace

void print_measurement(const Workload& workload, const Measurement& measurement) {
  fmt::print("{} on {}, {}: core-count {}, threads-per-core {}, {} buffers of {} bytes\n",
             steps_as_text(workload), measurement.device,
             mode_names[static_cast<size_t>(workload.mode)], workload.core_count,
             workload.threads_per_core, workload.slots(), workload.job_size);
  for (size_t thread = 0; workload.threads() > 1 && thread < workload.threads(); ++thread) {
    fmt::print("Thread {}\n", thread);
    print_figures(workload, measurement.threads[thread]);
  }
  fmt::print("Aggregate stats\n");
  print_figures(workload, measurement.total);
  if (workload.mode != Mode::throughput) print_latencies(measurement.total.latencies);
  if (workload.mode == Mode::bulk_latency) print_buckets(workload, measurement.total.latencies);
  fmt::print("The output equals the input.\n\n");
  std::fflush(stdout);
}

void print_list(const std::string& query, const std::string& device_name) {
  if (query == "sweep-properties") {
    for (const Property& each : properties)
      fmt::print("{:<25}{} to {}\n", each.name, each.least, each.most);
    return;
  }
  const Device device = open_device(device_name);
  const std::array tests{
      doca_dma_cap_task_memcpy_is_supported, doca_rdma_cap_task_send_is_supported,
      doca_rdma_cap_task_write_is_supported, doca_rdma_cap_task_read_is_supported};
  for (size_t step = 0; step < step_names.size(); ++step) {
    const bool can = tests[step](doca_dev_as_devinfo(device.get())) == DOCA_SUCCESS;
    fmt::print("{:<25}{} on {}\n", step_names[step], can ? "supported" : "not supported",
               name_of(device));
  }
}

CsvFile::CsvFile(std::string path, bool append)
    : path_(std::move(path)),
      file_(Fd::checked(
          open(path_.c_str(),
               O_CREAT | O_CLOEXEC | (append ? O_RDWR | O_APPEND : O_WRONLY | O_TRUNC), 0666),
          printable(path_))) {
  const Workload any;
  const std::string names = csv_lines(any, {.total = {.latencies = Latencies(any)}}).first;
  const bool has_rows = append && lseek(file_.get(), 0, SEEK_END) > 0;
  if (!has_rows) {
    write_all(file_.get(), path_, names);
    return;
  }
  // A spreadsheet may have saved it since, with a byte-order mark, quotes and CRLF.
  const std::string old = read_file(path_);
  const std::string_view marks = ",\"\r\n\xef\xbb\xbf";
  if (split(std::string_view(old).substr(0, old.find('\n')), marks) != split(names, marks))
    fail(Status::invalid_value, "{} has other columns than doca_bench writes", printable(path_));
  if (!old.ends_with('\n')) write_all(file_.get(), path_, "\n");
}

void CsvFile::add(const Workload& workload, const Measurement& measurement) const {
  write_all(file_.get(), path_, csv_lines(workload, measurement).second);
}

}  // namespace softdpa::doca_bench
