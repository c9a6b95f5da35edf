#include "workload.h"

#include <unistd.h>

#include <bit>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::doca_bench {
namespace {

constexpr size_t most_steps = 16;
constexpr size_t most_measurements = 10'000;
constexpr u64 most_threads = 1024;

Step step_named(std::string_view text) {
  const std::string name = to_lower(trim(text));
  const auto* const found = std::ranges::find(step_names, name);
  if (found == step_names.end()) {
    fail(Status::invalid_value, "there is no step '{}'; --query device-capabilities lists them{}",
         printable(name), suggestion(name, step_names));
  }
  return static_cast<Step>(found - step_names.begin());
}

const Property& property_named(std::string_view text) {
  const std::string name = to_lower(trim(text));
  std::vector<std::string_view> names;
  for (const Property& property : properties) {
    if (property.name == name) return property;
    names.push_back(property.name);
  }
  fail(Status::invalid_value, "'{}' cannot be swept; --query sweep-properties lists what can{}",
       printable(name), suggestion(name, names));
}

}  // namespace

void set_steps(Workload& workload, std::string_view list) {
  std::vector<Step>& steps = workload.steps;
  for (const std::string_view name : split(list, ",")) steps.push_back(step_named(name));
  if (steps.empty() || steps.size() > most_steps)
    fail(Status::invalid_value, "--pipeline-steps must name 1 to {} steps", most_steps);
  const auto leaves = [](Step step) { return step == Step::send || step == Step::write; };
  if (std::count(steps.begin() + 1, steps.end(), Step::read) != 0)
    fail(Status::invalid_value, "doca_rdma::read brings the data, so it must be the first step");
  if (std::any_of(steps.begin(), steps.end() - 1, leaves))
    fail(Status::invalid_value,
         "a send or a write takes the data away, so it must be the last step");
  if (workload.remote_input && leaves(steps.front()))
    fail(Status::invalid_value, "a send or a write cannot have remote input buffers");
  if (workload.remote_output && steps.back() == Step::read)
    fail(Status::invalid_value, "a read cannot have remote output buffers");
  workload.remote_input |= steps.front() == Step::read;
  workload.remote_output |= leaves(steps.back());
}

std::string steps_as_text(const Workload& workload) {
  std::string text;
  for (const Step step : workload.steps)
    text.append(text.empty() ? "" : ",").append(step_names[static_cast<size_t>(step)]);
  return text;
}

u64 parse_number(std::string_view what, std::string_view text, u64 least, u64 most) {
  const std::optional<u64> value = parse_size(trim(text));
  if (!value || *value < least || *value > most) {
    fail(Status::invalid_value, "{} must be a number from {} to {}, not '{}'", what, least, most,
         printable(text));
  }
  return *value;
}

std::vector<Workload> swept(const std::vector<Workload>& workloads, std::string_view sweep) {
  const std::vector<std::string_view> parts = split(sweep, ",");
  if (parts.size() != 4) {
    fail(Status::invalid_value,
         "--sweep takes PROPERTY,FIRST,LAST,STEP, as in 'core-count,1,4,*2'");
  }
  const Property& property = property_named(parts[0]);
  const u64 first = parse_number("a sweep's first value", parts[1], property.least, property.most);
  const u64 last = parse_number("a sweep's last value", parts[2], first, property.most);
  std::string_view stride = trim(parts[3]);
  const bool multiplies = stride.starts_with('*');
  if (multiplies || stride.starts_with('+')) stride.remove_prefix(1);
  const u64 step = parse_number("a sweep's step", stride, multiplies ? 2 : 1, GiB);

  std::vector<Workload> points;
  for (Workload point : workloads) {
    for (u64 value = first; value <= last; value = multiplies ? value * step : value + step) {
      if (points.size() == most_measurements)
        fail(Status::invalid_value, "the sweeps have more than {} points", most_measurements);
      point.*property.field = value;
      points.push_back(point);
    }
  }
  return points;
}

void validate(const Workload& workload) {
  if (!std::has_single_bit(workload.mtu))
    fail(Status::invalid_value, "--mtu-size must be a power of two, not {}", workload.mtu);
  if (workload.output_size != 0 && workload.output_size < workload.job_size) {
    fail(Status::invalid_value, "a job of {} bytes does not fit --job-output-buffer-size {}",
         workload.job_size, workload.output_size);
  }
  if (!workload.cores.empty() && workload.core_count > workload.cores.size()) {
    fail(Status::invalid_value, "core-count is {}, but the mask or list has only {}",
         workload.core_count, workload.cores.size());
  }
  if (workload.threads() > most_threads)
    fail(Status::invalid_value, "{} threads are more than {}", workload.threads(), most_threads);
  const u64 needed = workload.threads() * workload.slots() * workload.buffer_size() *
                     (workload.steps.size() + 1) / MiB;
  const u64 present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MiB;
  if (needed > present) {
    fail(Status::invalid_value,
         "the buffers would take {} MiB of this machine's {}; lower --data-provider-job-count",
         needed, present);
  }
}

}  // namespace softdpa::doca_bench
