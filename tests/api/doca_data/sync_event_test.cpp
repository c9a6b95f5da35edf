#include <doca_clock.h>
#include <doca_sync_event.h>

#include <thread>

#include "rig.h"

namespace softdpa::test {
namespace {

/// Exports an event, and answers each odd value with the next.
void answer_odd_values(const ArmProcess::Tell& tell) {
  const Rig rig;
  doca_sync_event* event = nullptr;
  ok(doca_sync_event_create(&event));
  ok(doca_sync_event_add_publisher_location_remote_pci(event));
  ok(doca_sync_event_add_subscriber_location_cpu(event, rig.device));
  ok(doca_sync_event_start(event));
  const uint8_t* bytes = nullptr;
  size_t size = 0;
  ok(doca_sync_event_export_to_remote_pci(event, rig.device, &bytes, &size));
  tell({reinterpret_cast<const char*>(bytes), size});
  while (doca_sync_event_wait_eq(event, 1, 1) == DOCA_SUCCESS)
    ok(doca_sync_event_update_add(event, 1, nullptr));
}

/// Starts the event as a context, with a task that waits for each value.
void start_waiting(const Rig& rig, doca_sync_event* event, const std::vector<uint64_t>& values,
                   Results& results) {
  doca_ctx* const context = doca_sync_event_as_ctx(event);
  const auto callback =
      record_and_free<doca_sync_event_task_wait_eq, doca_sync_event_task_wait_eq_as_doca_task>;
  ok(doca_sync_event_task_wait_eq_set_conf(event, callback, callback, values.size()));
  ok(doca_ctx_set_user_data(context, {.ptr = &results}));
  ok(doca_pe_connect_ctx(rig.engine, context));
  ok(doca_ctx_start(context));
  for (const uint64_t value : values) {
    doca_sync_event_task_wait_eq* task = nullptr;
    ok(doca_sync_event_task_wait_eq_alloc_init(event, value, UINT64_MAX, {}, &task));
    ok(doca_task_submit(doca_sync_event_task_wait_eq_as_doca_task(task)));
  }
}

TEST(SyncEventTasks, AnotherThreadWakesTheEngineAndAStopEndsTheRest) {
  const Rig rig;
  doca_sync_event* event = nullptr;
  ok(doca_sync_event_create(&event));
  ok(doca_sync_event_add_publisher_location_cpu(event, rig.device));
  ok(doca_sync_event_add_subscriber_location_cpu(event, rig.device));
  Results results;
  start_waiting(rig, event, {1, 100}, results);
  std::thread updater([&] {
    for (const uint64_t value : {1, 2}) ok(doca_sync_event_update_set(event, value));
  });
  rig.run_until([&] { return !results.empty(); });
  updater.join();
  EXPECT_EQ(doca_sync_event_destroy(event), DOCA_ERROR_IN_USE);
  rig.stop(doca_sync_event_as_ctx(event));
  EXPECT_THAT(results, testing::ElementsAre(DOCA_SUCCESS, DOCA_ERROR_IO_FAILED));
  ok(doca_sync_event_destroy(event));
}

TEST(Clocks, ACrossTimestampLiesBetweenTwoReadings) {
  const Rig rig;
  doca_clock* clock = nullptr;
  ok(doca_clock_create(rig.device, &clock));
  std::array<doca_clock_timespec_t, 4> times{};
  uint64_t accuracy = 0;
  ok(doca_clock_get_timestamp(clock, DOCA_CLOCK_NIC_FREE_RUNNING, times.data()));
  ok(doca_clock_get_crosstimestamp(clock, DOCA_CLOCK_HOST_COUNTER_CYCLES,
                                   DOCA_CLOCK_NIC_FREE_RUNNING, &times[3], &times[1], &accuracy));
  ok(doca_clock_get_timestamp(clock, DOCA_CLOCK_NIC_FREE_RUNNING, &times[2]));
  const auto at = [&](size_t i) { return std::pair(times[i].ts.tv_sec, times[i].ts.tv_nsec); };
  EXPECT_LE(at(0), at(1));
  EXPECT_LE(at(1), at(2));
  EXPECT_EQ(doca_clock_get_timestamp(clock, 0, times.data()), DOCA_ERROR_INVALID_VALUE);
  ok(doca_clock_destroy(clock));
}

TEST(RemoteSyncEvents, WakeBothProcessesAndEndWithTheExporter) {
  ArmProcess arm(answer_odd_values);
  const Rig rig;
  const std::string bytes = arm.hear();
  doca_sync_event* event = nullptr;
  ok(doca_sync_event_create_from_export(rig.device, reinterpret_cast<const uint8_t*>(bytes.data()),
                                        bytes.size(), &event));
  Results results;
  start_waiting(rig, event, {44, 100}, results);
  ok(doca_sync_event_update_set(event, 41));
  ok(doca_sync_event_wait_gt(event, 41, UINT64_MAX));
  uint64_t before = 0;
  ok(doca_sync_event_update_add(event, 1, &before));
  EXPECT_EQ(before, 42);
  rig.run_until([&] { return results.size() == 1; });
  arm.kill();
  rig.run_until([&] { return results.size() == 2; });
  EXPECT_THAT(results, testing::ElementsAre(DOCA_SUCCESS, DOCA_ERROR_IO_FAILED));
  EXPECT_EQ(doca_sync_event_get(event, &before), DOCA_ERROR_IO_FAILED);
  rig.stop(doca_sync_event_as_ctx(event));
  ok(doca_sync_event_destroy(event));
}

}  // namespace
}  // namespace softdpa::test
