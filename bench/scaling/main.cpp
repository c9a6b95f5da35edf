// Usage: scaling_bench threads|qps|keys|heap COUNT | load LIBRARY | idle
// Makes that many objects, uses them and destroys them, and prints the CPU microseconds and the
// bytes of each. Or gives the seconds that a context of the library's `app` takes to start, or the
// load of a process that has objects of each kind and does nothing.
#include <dlfcn.h>

#include <array>
#include <random>
#include <string_view>

#include "queue_pairs.h"
#include "support.h"

extern "C" {
extern doca_dpa_app* scaling_app;
extern doca_dpa_func_t answer, wake;
}

namespace softdpa::bench {
namespace {

struct Threads {
  using Object = Sleeper;

  Threads() { must(doca_sync_event_get_dpa_handle(answers, context.dpa, &handle)); }

  Sleeper create() const { return context.start_sleeper(answer, handle); }
  void use(const Sleeper& sleeper) { to_wake.push_back(sleeper.handle); }
  /// With one call and one wait, since more would only measure the host's scheduler.
  void settle() {
    const size_t size = sizeof to_wake[0] * to_wake.size();
    const doca_dpa_dev_uintptr_t list = context.allocate(size);
    must(doca_dpa_h2d_memcpy(context.dpa, list, to_wake.data(), size));
    woken += context.call(wake, list, uint64_t{to_wake.size()});
    must(doca_sync_event_wait_gt(answers, woken - 1, ~uint64_t{0}));
    must(doca_dpa_mem_free(context.dpa, list));
    to_wake.clear();
  }
  static void destroy(const Sleeper& sleeper) {
    must(doca_dpa_notification_completion_destroy(sleeper.completion));
    must(doca_dpa_thread_destroy(sleeper.thread));
  }

  Context context{scaling_app};
  doca_sync_event* answers = context.start_event();
  doca_dpa_dev_sync_event_t handle = 0;
  std::vector<doca_dpa_dev_notification_completion_t> to_wake;
  uint64_t woken = 0;
};

struct QueuePairs {
  using Object = ibv_qp*;

  ibv_qp* create() const { return verbs.connect_to_itself(); }
  static void use(ibv_qp* qp) { write_and_wait(qp, nullptr); }
  static void destroy(ibv_qp* qp) { require_verbs(ibv_destroy_qp(qp) == 0); }

  Verbs verbs;
};

struct Keys {
  using Object = ibv_mr*;

  ibv_mr* create() {
    constexpr int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
    ibv_mr* const region = ibv_reg_mr(verbs.pd, memory.data(), sizeof memory, access);
    require_verbs(region != nullptr);
    return region;
  }
  void use(const ibv_mr* region) const { write_and_wait(qp, region); }
  static void destroy(ibv_mr* region) { require_verbs(ibv_dereg_mr(region) == 0); }

  Verbs verbs;
  ibv_qp* qp = verbs.connect_to_itself();
  std::array<uint64_t, 2> memory{};
};

struct Heap {
  using Object = doca_dpa_dev_uintptr_t;

  Object create() { return context.allocate(1 + sizes() % 2048); }
  void use(Object& address) {
    destroy(address);
    address = create();
  }
  void destroy(Object address) const { must(doca_dpa_mem_free(context.dpa, address)); }

  Context context{scaling_app};
  std::minstd_rand sizes;
};

/// Objects are used and destroyed in a random order, which no list or cache can profit from.
template <class Kind>
void measure_objects(size_t count) {
  Kind kind;
  std::vector<typename Kind::Object> objects(count);
  const auto use_all = [&] {
    for (auto& object : objects) kind.use(object);
    if constexpr (requires { kind.settle(); }) kind.settle();
  };
  const auto time = [&](const char* name, size_t passes, auto pass) {
    const double seconds = cpu_seconds_of([&] {
      for (size_t done = 0; done < passes; ++done) pass();
    });
    fmt::print("{} {}\n", name, 1e6 * seconds / static_cast<double>(passes * count));
    std::ranges::shuffle(objects, std::minstd_rand());
  };
  kind.destroy(kind.create());  // Pays for what a process does once.
  const double empty = resident_bytes();
  time("create", 1, [&] { std::ranges::generate(objects, [&] { return kind.create(); }); });
  use_all();
  fmt::print("memory {}\n", (resident_bytes() - empty) / static_cast<double>(count));
  time("use", 1 + 50'000 / count, use_all);
  time("destroy", 1, [&] {
    for (const auto& object : objects) kind.destroy(object);
  });
}

void measure_load(const char* path) {
  void* const library = dlopen(path, RTLD_NOW);
  void* const app = library == nullptr ? nullptr : dlsym(library, "app");
  if (app == nullptr) throw std::runtime_error(dlerror());
  const Context first(scaling_app);  // Pays for what a process does once.
  fmt::print("seconds {}\n", seconds_of([&] { Context(*static_cast<doca_dpa_app**>(app)); }));
}

void measure_idle() {
  Threads threads;
  QueuePairs pairs;
  Keys keys;
  Heap heap;
  fmt::print(
      "| An idle process with so many DPA threads, QPs, keys and allocations | Share of a core "
      "|\n|--:|--:|\n");
  size_t made = 0;
  for (const size_t count : {1, 256, 2560}) {
    for (; made < count; ++made) {
      threads.use(threads.create());
      QueuePairs::use(pairs.create());
      keys.use(keys.create());
      heap.create();
    }
    threads.settle();
    fmt::print("| {} | {:.2f} % |\n", count, 100 * load_while_asleep(std::chrono::seconds(3)));
  }
}

void measure(std::string_view what, const char* argument) {
  if (what == "idle") return measure_idle();
  if (what == "load") return measure_load(argument);
  const size_t count = std::max(1UL, std::strtoul(argument, nullptr, 10));
  if (what == "threads") return measure_objects<Threads>(count);
  if (what == "qps") return measure_objects<QueuePairs>(count);
  if (what == "keys") return measure_objects<Keys>(count);
  if (what == "heap") return measure_objects<Heap>(count);
  throw std::runtime_error(
      "say threads, qps, keys or heap and a count; load and a library; or idle");
}

}  // namespace
}  // namespace softdpa::bench

int main(int argc, char** argv) try {
  softdpa::bench::measure(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
