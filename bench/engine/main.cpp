// Times the kernels natively, under qemu-riscv64 and on both engines, in interleaved rounds.
#include <array>
#include <cmath>
#include <cstring>

#include "base/subprocess.h"
#include "support.h"

extern "C" {
#include "kernels.h"
extern doca_dpa_app* engine_bench_app;
extern doca_dpa_func_t run_kernel_on_dpa;
}

namespace softdpa::bench {
namespace {

struct Result {
  u64 checksum;
  u64 nanoseconds;
};
using Results = std::array<Result, KERNEL_COUNT>;

/// Does as linux.c does.
template <class Run>
void write_results(Run run) {
  for (u64 number = 0; number < KERNEL_COUNT; ++number) {
    run(number);
    Result result{};
    result.nanoseconds = static_cast<u64>(1e9 * seconds_of([&] { result.checksum = run(number); }));
    std::fwrite(&result, sizeof result, 1, stdout);
  }
}

void run_as(std::string_view role) {
  if (role == "native") {
    std::vector<u64> memory(KERNEL_MEMORY / 8);
    return write_results([&](u64 number) { return run_kernel(number, memory.data()); });
  }
  const Context context(engine_bench_app);
  const u64 memory = context.allocate(KERNEL_MEMORY);
  write_results([&](u64 number) { return context.call(run_kernel_on_dpa, number, memory); });
}

Results results_of(const Command& command) {
  const Outcome outcome = run(command);
  Results results;
  if (outcome.status != 0 || outcome.out.size() != sizeof results)
    throw std::runtime_error(command.arguments[0] + " failed: " + outcome.err);
  std::memcpy(&results, outcome.out.data(), sizeof results);
  return results;
}

enum Runner { native, qemu, translated, interpreter, runners };
using Samples = std::array<std::array<std::vector<double>, runners>, KERNEL_COUNT>;

Samples measure(int rounds) {
  const std::string self = "/proc/self/exe";
  const std::array<Command, runners> commands{
      {{{self, "native"}},
       {{"qemu-riscv64", QEMU_PROGRAM}},
       {{self, "dpa"}, {{"SOFTDPA_ENGINE", "translated"}}},
       {{self, "dpa"}, {{"SOFTDPA_ENGINE", "interpreter"}}}}};
  const Results expected = results_of(commands[native]);
  Samples samples;
  for (int turn = 0; turn < rounds * runners; ++turn) {
    const Results results = results_of(commands[turn % runners]);
    for (size_t kernel = 0; kernel < KERNEL_COUNT; ++kernel) {
      if (results[kernel].checksum != expected[kernel].checksum)
        throw std::runtime_error("a checksum differs");
      samples[kernel][turn % runners].push_back(1e-6 *
                                                static_cast<double>(results[kernel].nanoseconds));
    }
  }
  return samples;
}

#define X(name) #name,
constexpr std::array names{KERNELS(X)};
#undef X

/// For scripts/bench: a line for each kernel, with the milliseconds of each runner.
void print_round(const Samples& samples) {
  for (size_t kernel = 0; kernel < KERNEL_COUNT; ++kernel) {
    fmt::print("{}", names[kernel]);
    for (const std::vector<double>& times : samples[kernel]) fmt::print(" {}", times.front());
    fmt::print("\n");
  }
}

void print_table(const Samples& samples) {
  fmt::print(
      "| Kernel | Native, ms | qemu | Translated | Interpreter | qemu / translated | Spread "
      "|\n|---|--:|--:|--:|--:|--:|--:|\n");
  std::array<double, runners> means{1, 1, 1, 1};
  for (size_t kernel = 0; kernel < KERNEL_COUNT; ++kernel) {
    const double base = median(samples[kernel][native]);
    std::array<double, runners> ratios{};
    for (int runner = 0; runner < runners; ++runner) {
      ratios[runner] = median(samples[kernel][runner]) / base;
      means[runner] *= std::pow(ratios[runner], 1.0 / static_cast<int>(KERNEL_COUNT));
    }
    const auto [least, most] = std::ranges::minmax(samples[kernel][translated]);
    fmt::print("| {} | {:.1f} | {:.2f} | {:.2f} | {:.1f} | {:.2f} | {:.0f} % |\n", names[kernel],
               base, ratios[qemu], ratios[translated], ratios[interpreter],
               ratios[qemu] / ratios[translated], 100 * (most - least) / least);
  }
  fmt::print("| geomean | | {:.2f} | {:.2f} | {:.1f} | {:.2f} | |\n", means[qemu],
             means[translated], means[interpreter], means[qemu] / means[translated]);
}

}  // namespace
}  // namespace softdpa::bench

int main(int argc, char** argv) try {
  using namespace softdpa::bench;
  if (argc == 1) {
    print_table(measure(3));
  } else {
    std::string_view(argv[1]) == "round" ? print_round(measure(1)) : run_as(argv[1]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
