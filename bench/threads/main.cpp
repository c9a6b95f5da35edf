// Usage: threads_bench spinners|calls|busy-dpa|busy-native
// What spinners cost a worker; the microseconds of calls and wake-ups, beside a condition variable;
// or the seconds that 64 busy threads take.
#include <sched.h>

#include <array>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

#include "busy.h"
#include "support.h"

extern "C" {
extern doca_dpa_app* threads_bench_app;
extern doca_dpa_func_t nothing, no_work, spin, spinners, set_stopping, work, play, serve;
}

namespace softdpa::bench {
namespace {

constexpr int rounds = 3;
constexpr unsigned busy_threads = 64;
constexpr uint64_t busy_steps = 3'000'000;
constexpr std::array spin_styles{"Read a flag", "Read a flag, and count in memory",
                                 "Read a flag, and count to 1,000 in between",
                                 "Read a flag, and watch the clock in between", "Read 33 flags"};

/// To the first or the second of the cores that it may use.
void pin_thread(int place) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && seen++ != place) CPU_CLR(core, &cores);
  }
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) must(DOCA_ERROR_OPERATING_SYSTEM);
}

double busy_native_threads() {
  std::vector<uint64_t> memory(size_t{busy_threads} * BUSY_WORDS);
  return seconds_of([&] {
    std::vector<std::jthread> threads;
    threads.reserve(busy_threads);
    for (unsigned rank = 0; rank < busy_threads; ++rank)
      threads.emplace_back(be_busy, memory.data(), rank, busy_steps);
  });
}

class Bench : Context {
 public:
  Bench() : Context(threads_bench_app) {}

  double busy_dpa_threads() {
    const uint64_t memory = allocate(sizeof(uint64_t) * busy_threads * BUSY_WORDS);
    return seconds_of([&] { launch_and_wait(busy_threads, work, memory, busy_steps); });
  }

  void spinners_against_a_worker(int style) {
    const uint64_t memory = allocate(4096);
    const auto worker = [&] {
      return seconds_of([&] { launch_and_wait(1, work, memory, uint64_t{100'000'000}); });
    };
    std::vector<double> slowdowns, idle_loads;
    for (int round = 0; round < rounds; ++round) {
      const double alone = worker();
      call(set_stopping, uint64_t{0});
      for (const unsigned ranks : {128, 127}) launch(ranks, spin, style);
      while (call(spinners) < 255) std::this_thread::yield();
      slowdowns.push_back((seconds_of([&] {
                            launch(1, work, memory, uint64_t{100'000'000});
                            wait_for(expected_ - 2);
                          })) /
                          alone);
      idle_loads.push_back(load_while_asleep(std::chrono::milliseconds(300)));
      call(set_stopping, uint64_t{1});
      wait_for(expected_);
    }
    fmt::print("| {} | {:.2f} | {:.0f} % |\n", spin_styles[style], median(slowdowns),
               100 * median(idle_loads));
  }

  void latencies() {
    constexpr int count = 20'000;
    const std::array players{start_sleeper(play, 0).handle, start_sleeper(play, 1).handle};
    doca_dpa_dev_sync_event_t event = 0;
    must(doca_sync_event_get_dpa_handle(done_, dpa, &event));
    const auto time = [](const char* name, auto repeat) {
      fmt::print("{} {}\n", name, 1e6 * seconds_of(repeat) / count);
    };
    time("condition", [] { bounce(count); });
    time("rpc", [&] {
      for (int i = 0; i < count; ++i) call(nothing);
    });
    time("launch", [&] {
      for (int i = 0; i < count; ++i) launch_and_wait(1, no_work);
    });
    time("wake", [&] {
      call(serve, players[0], players[1], event, uint64_t{count});
      wait_for(++expected_);
    });
  }

 private:
  template <class... Args>
  void launch(unsigned ranks, doca_dpa_func_t* kernel, Args... arguments) {
    must(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done_, 1, ranks, kernel, arguments...));
    ++expected_;
  }

  template <class... Args>
  void launch_and_wait(Args... arguments) {
    launch(arguments...);
    wait_for(expected_);
  }

  void wait_for(uint64_t count) { must(doca_sync_event_wait_gt(done_, count - 1, ~uint64_t{0})); }

  static void bounce(int count) {
    std::mutex mutex;
    std::condition_variable changed;
    int turn = 0;
    const auto player = [&](int side) {
      pin_thread(side);
      for (int i = 0; i < count; ++i) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return turn == side; });
        turn = 1 - side;
        changed.notify_one();
      }
    };
    const std::jthread first(player, 0);
    const std::jthread second(player, 1);
  }

  doca_sync_event* done_ = start_event();
  uint64_t expected_ = 0;
};

void measure(std::string_view what) {
  if (what == "busy-native") return fmt::print("seconds {}\n", busy_native_threads());
  Bench bench;
  if (what == "busy-dpa") return fmt::print("seconds {}\n", bench.busy_dpa_threads());
  if (what == "calls") return bench.latencies();
  if (what != "spinners") throw std::runtime_error("say spinners, calls, busy-dpa or busy-native");
  fmt::print(
      "| 255 threads that | Slow a worker by | Use of a core with no worker |\n|---|--:|--:|\n");
  for (size_t style = 0; style < spin_styles.size(); ++style)
    bench.spinners_against_a_worker(static_cast<int>(style));
}

}  // namespace
}  // namespace softdpa::bench

int main(int argc, char** argv) try {
  softdpa::bench::measure(argc == 2 ? argv[1] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
