// What spinners cost a worker, and what calls and wake-ups cost beside a condition variable.
#include <array>
#include <condition_variable>
#include <ctime>
#include <thread>

#include "support.h"

extern "C" {
extern doca_dpa_app* threads_bench_app;
extern doca_dpa_func_t nothing, no_work, spin, spinners, set_stopping, work, play, serve;
}

namespace softdpa::bench {
namespace {

constexpr int rounds = 3;
constexpr std::array spin_styles{"Read a flag", "Read a flag, and count in memory",
                                 "Read a flag, and count to 1,000 in between",
                                 "Read a flag, and watch the clock in between", "Read 33 flags"};

class Bench : Context {
 public:
  Bench() : Context(threads_bench_app) {
    must(doca_sync_event_create(&done_));
    must(doca_sync_event_add_publisher_location_dpa(done_, dpa));
    must(doca_sync_event_add_subscriber_location_cpu(done_, device));
    must(doca_sync_event_start(done_));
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
      const std::clock_t before = std::clock();
      const double idle =
          seconds_of([] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); });
      idle_loads.push_back(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / idle);
      call(set_stopping, uint64_t{1});
      wait_for(expected_);
    }
    fmt::print("| {} | {:.2f} | {:.0f} % |\n", spin_styles[style], median(slowdowns),
               100 * median(idle_loads));
  }

  void latencies() {
    constexpr int count = 20'000;
    const std::array players{make_player(0), make_player(1)};
    doca_dpa_dev_sync_event_t event = 0;
    must(doca_sync_event_get_dpa_handle(done_, dpa, &event));
    const auto time = [](const char* name, auto repeat) {
      std::vector<double> samples(rounds);
      for (double& sample : samples) sample = seconds_of(repeat) / count;
      fmt::print("| {} | {:.2f} µs |\n", name, 1e6 * median(samples));
    };
    time("A condition-variable round trip between host threads", [] { bounce(count); });
    time("An empty RPC", [&] {
      for (int i = 0; i < count; ++i) call(nothing);
    });
    time("An empty launch and the wait for it", [&] {
      for (int i = 0; i < count; ++i) launch_and_wait(1, no_work);
    });
    time("One DPA thread waking another", [&] {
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

  doca_dpa_dev_notification_completion_t make_player(uint64_t side) {
    doca_dpa_thread* thread = nullptr;
    doca_dpa_notification_completion* completion = nullptr;
    doca_dpa_dev_notification_completion_t handle = 0;
    must(doca_dpa_thread_create(dpa, &thread));
    must(doca_dpa_thread_set_func_arg(thread, play, side));
    must(doca_dpa_thread_start(thread));
    must(doca_dpa_notification_completion_create(dpa, thread, &completion));
    must(doca_dpa_notification_completion_start(completion));
    must(doca_dpa_notification_completion_get_dpa_handle(completion, &handle));
    must(doca_dpa_thread_run(thread));
    return handle;
  }

  static void bounce(int count) {
    std::mutex mutex;
    std::condition_variable changed;
    int turn = 0;
    const auto player = [&](int side) {
      for (int i = 0; i < count; ++i) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return turn == side; });
        turn = 1 - side;
        changed.notify_one();
      }
    };
    const std::jthread other(player, 1);
    player(0);
  }

  doca_sync_event* done_ = nullptr;
  uint64_t expected_ = 0;
};

}  // namespace
}  // namespace softdpa::bench

int main() try {
  softdpa::bench::Bench bench;
  fmt::print(
      "| 255 threads that | Slow a worker by | Use of a core with no worker |\n|---|--:|--:|\n");
  for (size_t style = 0; style < softdpa::bench::spin_styles.size(); ++style)
    bench.spinners_against_a_worker(static_cast<int>(style));
  fmt::print("\n| Measure | Time |\n|---|--:|\n");
  bench.latencies();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
