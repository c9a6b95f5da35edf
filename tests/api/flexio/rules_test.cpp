// The checker's rules on Flex IO programs: each faulty one beside its correct twin.
#include <future>

#include "fixture.h"
#include "runtime/monitor.h"

namespace softdpa::test {
namespace {

class FlexIoRules : public EveryBuild {
 protected:
  /// As if long enough had passed for any stall.
  static std::string look_for_stalls() {
    for (int look = 0; look < 3; ++look) runtime::monitor().look(std::chrono::seconds(2000));
    return take_reports();
  }
};
FOR_EVERY_BUILD(FlexIoRules);

TEST_P(FlexIoRules, LostWakeup) {
  const Station twin = run_station(rearms);
  feed(twin);
  feed(twin);
  retire(twin);
  EXPECT_EQ(look_for_stalls(), "");

  const Station faulty = run_station(forgets_to_arm);
  feed(faulty);
  // The handler may still be draining, and then takes this one too.
  std::string report;
  while (report.find("lost-wakeup") == std::string::npos) {
    const station state = read<station>(faulty.address);
    if (state.completions == state.sq.next) call(post_nops, faulty.ring(), 1, 1);
    report = look_for_stalls();
  }
  EXPECT_THAT(report, AllOf(HasSubstr("flexio_dev_cq_arm"), HasSubstr("flexio_cq_create")));
}

TEST_P(FlexIoRules, QueueOverrun) {
  const Station twin = run_station(rearms), faulty = run_station(forgets_to_free);
  for (int round = 0; round < 2; ++round) feed(twin, 4);
  feed(faulty, 4);
  EXPECT_EQ(take_reports(), "");
  call(post_nops, faulty.ring(), 1, 1);
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("queue-overrun"), HasSubstr("5 were produced and 0 freed")));
  call(post_nops, twin.ring(), 5, 1);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("queue-overrun"), HasSubstr("flexio_sq_create")));
}

TEST_P(FlexIoRules, MissingWriteback) {
  const Station target = run_station(rearms);
  feed(target);
  EXPECT_EQ(take_reports(), "");
  call(post_nops, target.ring(), 1, 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("missing-writeback"), HasSubstr("queues.c:")));
}

TEST_P(FlexIoRules, WindowWriteback) {
  alignas(64) std::array<uint64_t, 8> words{3};
  const uint64_t window = window_onto(words);
  call(double_word, window, uint64_t{0}, 1);
  EXPECT_EQ(take_reports(), "");
  call(double_word, window, uint64_t{0}, 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("window-writeback"),
                                    HasSubstr(place_of("windows.c", "double_word"))));
  EXPECT_EQ(words[0], 6U);
}

TEST_P(FlexIoRules, WindowStale) {
  for (const int invalidates : {1, 0}) {
    alignas(64) std::array<uint64_t, 16> words{1};
    const uint64_t window = window_onto(words), go = upload(uint64_t{0});
    auto seen =
        std::async(std::launch::async, [&] { return call(watch_word, window, go, invalidates); });
    wait_until([&] { return std::atomic_ref(words[8]) == 1; });
    std::atomic_ref(words.front()) = 2;
    EXPECT_OK(flexio_buf_dev_memset(process, 1, 1, go));
    EXPECT_EQ(seen.get(), invalidates ? 2U : 1U);
    if (invalidates) continue;
    EXPECT_THAT(take_reports(),
                AllOf(HasSubstr("window-stale"), HasSubstr(place_of("windows.c", "watch_word"))));
  }
}

TEST_P(FlexIoRules, AnRpcIsServedWhileHandlersSpinForEver) {
  std::vector<Station> spinners;
  for (uint32_t eu = 0; eu < 8; ++eu)
    feed(spinners.emplace_back(run_station(spins, {.affinity = {FLEXIO_AFFINITY_STRICT, eu}})));
  EXPECT_EQ(call(add_to_total, uint64_t{20000}), 20000U);
  for (const Station& spinner : spinners) feed(spinner, 3);
  EXPECT_THAT(look_for_stalls(), testing::Not(testing::ContainsRegex("softdpa: (error|warning)")));
}

}  // namespace
}  // namespace softdpa::test
