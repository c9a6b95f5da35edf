// What connected queue pairs cost while they are idle, at the usual number and at ten times it.
// Each has carried one message first.
#include "queue_pairs.h"
#include "support.h"

int main() try {
  using namespace softdpa::bench;
  const Verbs verbs;
  const double empty = resident_bytes();
  fmt::print(
      "| Idle QPs, {0} sends and {0} receives deep | Share of a core | Bytes each "
      "|\n|--:|--:|--:|\n",
      Verbs::depth);
  uint32_t made = 0;
  for (const uint32_t count : {4096, 40960}) {
    for (; made < count; ++made) write_and_wait(verbs.connect_to_itself(), nullptr);
    const double load = load_while_asleep(std::chrono::seconds(2));
    fmt::print("| {} | {:.2f} % | {:.0f} |\n", count, 100 * load,
               (resident_bytes() - empty) / count);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "idle_qps_bench: %s\n", error.what());
  return 1;
}
