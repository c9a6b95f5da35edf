#include "fixture.h"

namespace softdpa::test {
namespace {

TEST_F(FlexIo, AnEventBeforeRunIsKeptAndTheRingWraps) {
  start();
  const Station early =
      make_station(rearms, {.arg = 1, .thread_local_storage_daddr = 99, .name = "early"});
  call(post_nops, early.ring(), 2, 1);
  EXPECT_EQ(read<station>(early.address).activations, 0U);
  EXPECT_OK(flexio_event_handler_run(early.handler, early.address));
  wait_until([&] { return read<station>(early.address).completions == 2; });
  EXPECT_REFUSED(flexio_event_handler_run(early.handler, 0), "has been run before");
  for (uint32_t round = 0; round < 40; ++round) feed(early, 1 + round % 4);

  const uint32_t id = flexio_event_handler_get_id(early.handler);
  const station last = retire(early);
  EXPECT_EQ(std::tuple(last.completions, last.thread_id, last.storage), std::tuple(102, id, 99));
  EXPECT_STREQ(last.name, "early");
}

TEST_F(FlexIo, RunIsNoEventAndTheWayOfEndingDecidesWhatFollows) {
  start();
  EXPECT_EQ(retire(run_station(rearms)).activations, 0U);
  for (const habit manner : {finishes, returns}) {
    const Station once = run_station(manner);
    feed(once);
    call(activate, flexio_event_handler_get_activation_id(once.handler));
    EXPECT_EQ(retire(once).activations, 1U);
  }
  const Station again = run_station(retriggers_twice);
  call(activate, flexio_event_handler_get_activation_id(again.handler));
  wait_until([&] { return read<station>(again.address).activations == 3; });
  EXPECT_EQ(retire(again).activations, 3U);
  call(activate, 4000);
  EXPECT_THAT(take_reports(), HasSubstr("stale-handle: RPC activate activates event handler 4000"));
}

TEST_F(FlexIo, AContinuableHandlerGoesOnFromItsYieldAndFreesItsEu) {
  start();
  const flexio_affinity eu{FLEXIO_AFFINITY_STRICT, 5};
  const Station patient = run_station(yields, {.continuable = 1, .affinity = eu});
  const Station plain = run_station(yields, {.affinity = eu});
  const auto steps = [&](const Station& of) { return read<station>(of.address).storage; };
  feed(patient);
  feed(plain);
  wait_until([&] { return steps(plain) == 3; });
  EXPECT_EQ(steps(patient), 0U);
  for (const uint64_t reached : {2, 3}) {
    call(activate, flexio_event_handler_get_activation_id(patient.handler));
    wait_until([&] { return steps(patient) == reached; });
  }
  EXPECT_EQ(retire(patient).activations, 1U);
}

TEST_F(FlexIo, AnAffinityNamesWhatTheCardHas) {
  setenv("SOFTDPA_EU_GROUPS", "rx=0-3", 1);
  start();
  feed(run_station(rearms, {.affinity = {FLEXIO_AFFINITY_GROUP, 1}}));
  flexio_event_handler* handler = nullptr;
  flexio_event_handler_attr attributes{.host_stub_func = attend,
                                       .affinity = {FLEXIO_AFFINITY_GROUP, 2}};
  EXPECT_REFUSED(flexio_event_handler_create(process, &attributes, &handler), "no EU group 2");
  attributes.affinity = {FLEXIO_AFFINITY_STRICT, 190};
  EXPECT_REFUSED(flexio_event_handler_create(process, &attributes, &handler), "EU 190");
  attributes.host_stub_func = load;
  EXPECT_REFUSED(flexio_event_handler_create(process, &attributes, &handler), "wrong-function");
}

TEST_F(FlexIo, TheArmingOptionsOfACq) {
  start();
  const Station always =
      make_station(forgets_to_arm, {}, [](flexio_cq_attr& cq) { cq.always_armed = true; });
  const Station unarmed = make_station(rearms, {}, [](flexio_cq_attr& cq) { cq.no_arm = true; });
  const Station careless =
      make_station(forgets_to_free, {}, [](flexio_cq_attr& cq) { cq.overrun_ignore = true; });
  for (const Station& each : {always, unarmed, careless})
    EXPECT_OK(flexio_event_handler_run(each.handler, each.address));
  for (int round = 0; round < 10; ++round) {
    feed(always);
    feed(careless);
  }
  call(post_nops, unarmed.ring(), 1, 1);
  EXPECT_EQ(retire(unarmed).activations, 0U);
}

}  // namespace
}  // namespace softdpa::test
