// doca_bench, with the options of NVIDIA's tool: see docs/doca-bench.md.
#include <cstdio>

#include "base/status.h"
#include "companion.h"
#include "options.h"
#include "pipeline.h"
#include "report.h"

namespace softdpa::doca_bench {
namespace {

void check_against_device(const Options& options) {
  const Device device = open_device(options.device);
  for (const Workload& workload : options.workloads) check_job_size(device, workload);
}

void measure_all(const Options& options) {
  const Companion companion(options.workloads);
  check_against_device(options);  // A mistake should not cost the user the file.
  std::optional<CsvFile> csv;
  if (!options.csv_file.empty()) csv.emplace(options.csv_file, options.csv_append);
  for (const Workload& workload : options.workloads) {
    const Measurement measurement = measure(workload, companion.channel());
    print_measurement(workload, measurement);
    if (csv) csv->add(workload, measurement);
  }
}

}  // namespace
}  // namespace softdpa::doca_bench

int main(int argc, char** argv) {
  using namespace softdpa;
  using namespace softdpa::doca_bench;
  try {
    const Options options = parse_options(argc, argv);
    if (options.status) return *options.status;
    options.query.empty() ? measure_all(options) : print_list(options.query, options.device);
    return 0;
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "doca_bench: %s\n", exception.what());
    const auto* const error = dynamic_cast<const Error*>(&exception);
    return error != nullptr && error->status() == Status::invalid_value ? usage_status : 1;
  }
}
