#include "options.h"

#include <sched.h>

#include <CLI/CLI.hpp>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"

namespace softdpa::doca_bench {
namespace {

constexpr u64 largest_count = u64{1} << 60;
constexpr double longest_run = 1e6;

/// The options that mean something only together with others.
struct Words {
  std::string steps;
  std::string provider;
  std::string input_file;
  std::string companion;
  std::vector<std::string> sweeps;
};

template <class Take>
CLI::Option* add_text(CLI::App& app, const std::string& name, const char* value,
                      const std::string& help, Take take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(value);
}

CLI::Option* add_number(CLI::App& app, const std::string& name, u64& field, u64 least, u64 most,
                        std::string_view help) {
  CLI::Option* const option =
      add_text(app, name, "N", std::string(help), [=, &field](const std::string& text) {
        field = parse_number(split(name, ",").back(), text, least, most);
      });
  return field == 0 ? option : option->default_str(std::to_string(field));
}

void add_core(Workload& workload, u64 core) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) fail_errno("finding the cores");
  if (!CPU_ISSET(core, &allowed))
    fail(Status::invalid_value, "this process cannot run on core {}", core);
  if (std::ranges::count(workload.cores, core) == 0) workload.cores.push_back(core);
}

void read_core_list(Workload& workload, std::string_view list) {
  for (const std::string_view range : split(list, ",")) {
    const size_t dash = range.find('-');
    const u64 first = parse_number("a core", range.substr(0, dash), 0, CPU_SETSIZE - 1);
    const u64 last = dash == std::string_view::npos
                         ? first
                         : parse_number("a core", range.substr(dash + 1), first, CPU_SETSIZE - 1);
    for (u64 core = first; core <= last; ++core) add_core(workload, core);
  }
  if (workload.cores.empty()) fail(Status::invalid_value, "--core-list names no core");
}

void read_core_mask(Workload& workload, std::string_view text) {
  const u64 mask = parse_number("--core-mask", text, 1, ~u64{0});
  for (u32 core = 0; core < 64; ++core) {
    if ((mask >> core & 1) != 0) add_core(workload, core);
  }
}

u64 parse_nanoseconds(std::string_view word, u64 least) {
  const std::string text = to_lower(trim(word));
  const u64 unit = text.ends_with("ms") ? 1'000'000 : text.ends_with("us") ? 1000 : 1;
  const size_t digits = text.size() - (unit != 1 || text.ends_with("ns") ? 2 : 0);
  return unit *
         parse_number("a time in ns, us or ms", text.substr(0, digits), least, 1'000'000'000);
}

void read_buckets(Workload& workload, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ",");
  if (parts.size() != 2) fail(Status::invalid_value, "--latency-bucket-range takes START,WIDTH");
  workload.bucket_start_ns = parse_nanoseconds(parts[0], 0);
  workload.bucket_width_ns = parse_nanoseconds(parts[1], 1);
}

void read_mode(Workload& workload, std::string_view text) {
  const auto* const found = std::ranges::find(mode_names, to_lower(text));
  if (found == mode_names.end())
    fail(Status::invalid_value, "there is no mode '{}'{}", printable(text),
         suggestion(text, mode_names));
  workload.mode = static_cast<Mode>(found - mode_names.begin());
}

void add_work_options(CLI::App& app, Workload& work, Words& words) {
  app.add_option("-A,--device", work.device, "A PCI address, or an RDMA or interface name")
      ->capture_default_str();
  app.add_option("--pipeline-steps", words.steps,
                 "What a job passes through, with commas between: doca_dma, doca_rdma::send, "
                 "doca_rdma::write, doca_rdma::read");
  add_text(app, "--mode", "MODE", "throughput (the default), bulk-latency or precision-latency",
           [&](const std::string& text) { read_mode(work, text); });
  app.add_flag("--use-remote-input-buffers", work.remote_input, "DMA from the companion's memory");
  app.add_flag("--use-remote-output-buffers", work.remote_output, "DMA to the companion's memory");
  CLI::Option* const mask = add_text(app, "--core-mask", "MASK", "Pin the threads to these cores",
                                     [&](const std::string& text) { read_core_mask(work, text); });
  add_text(app, "--core-list", "LIST", "The same, as in 0,3,6-10", [&](const std::string& text) {
    read_core_list(work, text);
  })->excludes(mask);
  for (const Property& property : properties) {
    add_number(app, fmt::format("--{}", property.name), work.*property.field, property.least,
               property.most, property.help);
  }
  add_number(app, "--job-output-buffer-size", work.output_size, 1, GiB,
             "Bytes in a buffer, if more than in a job");
  app.add_option("--data-provider", words.provider, "Where the jobs' bytes come from")
      ->transform(CLI::IsMember({"random-data", "file"}, CLI::ignore_case));
  app.add_option("--data-provider-input-file", words.input_file,
                 "The file, which is repeated or cut to fill the jobs");
  app.add_option("--companion-connection-string", words.companion,
                 "Not used: the companion is always started here");
}

void add_run_options(CLI::App& app, Workload& work, Words& words, Options& options) {
  app.add_option("-s,--run-limit-seconds", work.seconds, "Stop after this long; 1 with no limit")
      ->check(CLI::Range(1e-3, longest_run));
  add_number(app, "-J,--run-limit-jobs", work.job_limit, 1, largest_count,
             "Stop each thread after this many jobs");
  add_number(app, "-b,--run-limit-bytes", work.byte_limit, 1, largest_count,
             "Stop each thread after this many bytes");
  add_number(app, "--warm-up-jobs", work.warm_up_jobs, 0, largest_count,
             "Jobs of each thread before the clock starts");
  app.add_option("--sweep", words.sweeps,
                 "Measure at each value, as in 'core-count,1,4,*2'; a step is *N or +N")
      ->type_name("PROPERTY,FIRST,LAST,STEP")
      ->allow_extra_args(false);
  add_text(app, "--latency-bucket-range", "START,WIDTH",
           "The histogram of bulk-latency; 25us,1us by default",
           [&](const std::string& text) { read_buckets(work, text); });
  app.add_option("--csv-output-file", options.csv_file, "Write a row for each measurement");
  app.add_flag("--csv-append-mode", options.csv_append, "Add to that file");
  app.add_option("--query", options.query, "Print a list, and measure nothing")
      ->transform(CLI::IsMember({"device-capabilities", "sweep-properties"}, CLI::ignore_case));
}

void read_data(Workload& work, const Words& words) {
  if (words.input_file.empty() ? words.provider == "file" : words.provider == "random-data")
    fail(Status::invalid_value, "--data-provider file and --data-provider-input-file go together");
  if (words.input_file.empty()) return;
  work.file = std::make_shared<const std::string>(read_file(words.input_file, GiB));
  if (work.file->empty()) fail(Status::invalid_value, "{} is empty", printable(words.input_file));
}

std::vector<Workload> workloads_of(const CLI::App& app, Workload work, const Words& words) {
  set_steps(work, words.steps);
  read_data(work, words);
  if (work.file && app.count("--uniform-job-size") == 0) work.job_size = work.file->size();
  if (!work.cores.empty() && app.count("--core-count") == 0) work.core_count = work.cores.size();
  if (!(work.seconds > 0) && work.job_limit == 0 && work.byte_limit == 0) work.seconds = 1;
  std::vector<Workload> workloads{work};
  for (const std::string& sweep : words.sweeps) workloads = swept(workloads, sweep);
  std::ranges::for_each(workloads, validate);
  return workloads;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  Workload work;
  Words words;
  CLI::App app(
      "Measures DOCA's DMA and RDMA on softdpa, and checks the data that they move.\n"
      "The figures are this host's, and say nothing about a card.",
      "doca_bench");
  app.set_version_flag("--version", doca_api_version());
  app.footer(
      "Example:\n  doca_bench --device mlx5_0 --pipeline-steps doca_rdma::write "
      "--sweep 'core-count,1,4,*2' --csv-output-file write.csv");
  add_work_options(app, work, words);
  add_run_options(app, work, words, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    options.status = app.exit(error) == 0 ? 0 : usage_status;
    return options;
  }
  std::error_code ignored;
  if (std::filesystem::equivalent(words.input_file, options.csv_file, ignored))
    fail(Status::invalid_value, "{} is given for two purposes", printable(options.csv_file));
  options.device = work.device;
  if (options.query.empty()) options.workloads = workloads_of(app, work, words);
  if (!words.companion.empty())
    std::fputs("doca_bench: the companion runs here; its connection string is not used\n", stderr);
  return options;
}

}  // namespace softdpa::doca_bench
