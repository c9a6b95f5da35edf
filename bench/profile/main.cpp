// Times the engine benchmark's kernels on the plain interpreter, and under the profiler.
#include <array>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <sstream>

#include "base/subprocess.h"
#include "support.h"

extern "C" {
#include "engine/kernels.h"
extern doca_dpa_app* profile_bench_app;
extern doca_dpa_func_t run_kernel_on_dpa, return_at_once;
}

namespace softdpa::bench {
namespace {

constexpr int rounds = 3;
constexpr int short_calls = 100'000;

/// Prints the milliseconds of CPU time that each kernel takes, and then the short calls.
void time_work() {
  const Context context(profile_bench_app);
  const u64 memory = context.allocate(KERNEL_MEMORY);
  for (u64 number = 0; number <= KERNEL_COUNT; ++number) {
    const std::clock_t start = std::clock();
    if (number < KERNEL_COUNT) context.call(run_kernel_on_dpa, number, memory);
    for (int call = 0; number == KERNEL_COUNT && call < short_calls; ++call)
      context.call(return_at_once);
    fmt::print("{}\n", 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
}

using Times = std::array<double, KERNEL_COUNT + 1>;

void keep_least(Times& least, std::vector<std::string> options) {
  options.insert(options.begin(), SOFTDPA_TOOL);
  options.insert(options.end(), {"--", std::filesystem::canonical("/proc/self/exe"), "work"});
  const Outcome outcome = run({options});
  std::istringstream lines(outcome.out);
  for (double& best : least) {
    double time = 0;
    if (!(lines >> time) || outcome.status != 0) throw std::runtime_error(outcome.err);
    best = best == 0 ? time : std::min(best, time);
  }
}

void print_overheads() {
  Times plain{};
  Times profiled{};
  for (int round = 0; round < rounds; ++round) {
    keep_least(plain, {"run", "--engine=interpreter"});
    keep_least(profiled, {"profile", "--output=/dev/null"});
  }
#define X(name) #name,
  constexpr std::array names{KERNELS(X) "100,000 empty RPCs"};
#undef X
  fmt::print("| Work | Interpreted, ms | Profiled, ms | Ratio |\n|---|--:|--:|--:|\n");
  double mean = 1;
  for (size_t row = 0; row < names.size(); ++row) {
    const double ratio = profiled[row] / plain[row];
    fmt::print("| {} | {:.0f} | {:.0f} | {:.2f} |\n", names[row], plain[row], profiled[row], ratio);
    mean *= std::pow(ratio, 1.0 / names.size());
  }
  fmt::print("| geomean | | | {:.2f} |\n", mean);
}

}  // namespace
}  // namespace softdpa::bench

int main(int argc, char** /*argv*/) try {
  argc > 1 ? softdpa::bench::time_work() : softdpa::bench::print_overheads();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
