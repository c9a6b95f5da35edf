#include "rdma.h"

extern "C" doca_dpa_func_t rdma_post_buffers, rdma_receive_again, rdma_signal, spin_on_heap,
    volley_polling, volley_sleeping;

namespace softdpa::test {
namespace {

class DeviceRdma : public WithRdma<OneBuild> {
 protected:
  void SetUp() override {
    WithRdma::SetUp();
    near = make_end(256);
    far = make_end();
    connect(near, far);
    write(word(0), uint64_t{1000});
  }

  void expect_result(operation what) {
    EXPECT_EQ(take(near.completions).type, DOCA_DPA_DEV_COMP_SEND) << what;
    EXPECT_EQ(read(word(1 + what)), what == FETCH_ADD ? 45 : 1000) << what;
    if (what != WRITE_IMM && what != SEND && what != SEND_IMM) return;
    const element arrival = take(far.completions);
    EXPECT_EQ(arrival.type, what == WRITE_IMM ? DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM
                            : what == SEND    ? DOCA_DPA_DEV_COMP_RECV_SEND
                                              : DOCA_DPA_DEV_COMP_RECV_SEND_IMM);
    EXPECT_EQ(arrival.bytes, 8);
    EXPECT_TRUE(what == SEND || arrival.immediate == 40U + what) << what;
  }

  End near;
  End far;
};

TEST_F(DeviceRdma, EveryOperationWithAddresses) {
  for (const operation what : {WRITE, WRITE_IMM, READ, SEND, SEND_IMM, FETCH_ADD}) {
    if (what == WRITE_IMM || what == SEND || what == SEND_IMM) receive(far, 1 + what);
    post(near, what, 1 + what);
    expect_result(what);
  }
}

TEST_F(DeviceRdma, ARunningContextKeepsItsCompletionContext) {
  EXPECT_EQ(doca_dpa_completion_stop(far.completions.object), DOCA_ERROR_IN_USE);
  EXPECT_EQ(doca_dpa_completion_destroy(far.completions.object), DOCA_ERROR_IN_USE);
  EXPECT_THAT(take_reports(), HasSubstr("still used by a running RDMA context"));
  receive(far, 1 + SEND);
  post(near, SEND, 1 + SEND);
  expect_result(SEND);
}

TEST_F(DeviceRdma, EveryOperationWithBuffers) {
  const uint64_t array = make_array(mmap, 8, 8, 0);
  for (const operation what : {WRITE, WRITE_IMM, READ, SEND, SEND_IMM, FETCH_ADD}) {
    call(rdma_post_buffers, near.handle, far.handle, what, array);
    expect_result(what);
  }
}

TEST_F(DeviceRdma, PayloadsAreCapturedAtTheDoorbellAndOutlastAMissingReceive) {
  for (uint64_t value = 1; value <= 3; ++value) {
    write(word(0), value);
    post(near, SEND, 0, FLUSH | QUIET);
  }
  receive(far, 1);
  for (uint64_t value = 1; value <= 3; ++value) {
    take(far.completions);
    EXPECT_EQ(read(word(1)), value);
    call(rdma_receive_again, far.handle, 1);
  }
  EXPECT_EQ(counts_of(near.completions)[0], 0);
}

TEST_F(DeviceRdma, ConnectionIdsAreDenseAndShareTheReceives) {
  const End third = make_end();
  connect(third, far);
  receive(far, 1);
  receive(far, 2);
  post(third, SEND, 0);
  EXPECT_EQ(take(far.completions).user_data, 1);
  post(near, SEND, 0);
  EXPECT_EQ(take(far.completions).user_data, 0);
  EXPECT_EQ(try_call(rdma_post, near.handle, 1, SEND, key, word(0), word(0), 8, FLUSH, 1),
            DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("has no connection 1"));
}

TEST_F(DeviceRdma, HoldsBack128PostsUntilAFlush) {
  post(near, FETCH_ADD, 1, 0, 127);
  EXPECT_EQ(read(word(1)), 0);
  post(near, FETCH_ADD, 1);
  for (int count = 0; count < 128; ++count) take(near.completions);
  EXPECT_EQ(read(word(1)), 128 * 45);
}

TEST_F(DeviceRdma, QuietPostsFreeTheirPlaces) {
  post(near, FETCH_ADD, 1, FLUSH | QUIET, 1000);
  post(near, FETCH_ADD, 1);
  EXPECT_EQ(take(near.completions).index, 1000);
  EXPECT_EQ(read(word(1)), 1001 * 45);
}

TEST_F(DeviceRdma, TooManyUnflushedPostsOverrun) {
  EXPECT_EQ(try_call(rdma_post, near.handle, 0, WRITE, key, word(1), word(0), 8, 0, 129),
            DOCA_ERROR_DRIVER);
  destroy_made();
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("128 posted, 0 flushed"), HasSubstr("unflushed-post")));
}

TEST_F(DeviceRdma, TooManyReceivesOverrun) {
  for (int count = 0; count < 4; ++count) receive(far, 1);
  EXPECT_EQ(try_call(rdma_receive, far.handle, key, word(1), 8), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("4 posted, 0 used"));
}

TEST_F(DeviceRdma, WritesZeroBytesFromNull) {
  call(rdma_post, near.handle, 0, WRITE, 0, uint64_t{0}, uint64_t{0}, 0, FLUSH, 1);
  EXPECT_EQ(take(near.completions).type, DOCA_DPA_DEV_COMP_SEND);
}

TEST_F(DeviceRdma, AQuietPostStillReportsItsFailure) {
  post(near, WRITE, 8, FLUSH | QUIET);
  const element failure = take(near.completions);
  EXPECT_EQ(failure.type, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_EQ(failure.syndrome, 0x13);
  post(near, WRITE, 1, FLUSH | QUIET);
  EXPECT_EQ(take(near.completions).syndrome, 0x05);
  EXPECT_THAT(take_reports(), HasSubstr("note: completion-error"));
}

TEST_F(DeviceRdma, SignalsFlushEarlierWritesAndReportNothing) {
  doca_sync_event* event = nullptr;
  ASSERT_OK(doca_sync_event_create(&event));
  own(event, doca_sync_event_destroy);
  ASSERT_OK(doca_sync_event_add_publisher_location_remote_net(event));
  ASSERT_OK(doca_sync_event_add_subscriber_location_cpu(event, device));
  ASSERT_OK(doca_sync_event_start(event));
  const uint8_t* blob = nullptr;
  size_t size = 0;
  doca_sync_event_remote_net* remote = nullptr;
  uint64_t handle = 0;
  ASSERT_OK(doca_sync_event_export_to_remote_net(event, &blob, &size));
  ASSERT_OK(doca_sync_event_remote_net_create_from_export(device, blob, size, &remote));
  own(remote, doca_sync_event_remote_net_destroy);
  ASSERT_OK(doca_sync_event_remote_net_get_dpa_handle(remote, dpa, &handle));

  post(near, WRITE, 1, QUIET);
  call(rdma_signal, near.handle, handle, 300, 0);
  wait_for(event, 300);
  EXPECT_EQ(read(word(1)), 1000);
  call(rdma_signal, near.handle, handle, 5, 1);
  ASSERT_OK(doca_sync_event_wait_eq(event, 305, ~uint64_t{0}));
  EXPECT_EQ(counts_of(near.completions)[0], 0);
}

class RdmaThreads : public WithRdma<EveryBuild> {
 protected:
  void volley(doca_dpa_func_t* kernel) {
    constexpr uint64_t limit = 500;
    doca_sync_event* done = make_event();
    const std::array threads{make_thread(kernel), make_thread(kernel)};
    const std::array ends{make_end(2, threads[0].object), make_end(2, threads[1].object)};
    connect(ends[0], ends[1]);
    for (int side = 0; side < 2; ++side) {
      run(threads[side], {.completions = ends[side].completions.handle,
                          .queue = ends[side].handle,
                          .event = handle_of(done),
                          .to = word(1 + side),
                          .from = word(3 + side),
                          .to_key = key,
                          .from_key = key,
                          .limit = limit});
      receive(ends[side], 1 + side);
    }
    post(ends[0], SEND, 0, FLUSH | QUIET);
    wait_for(done, 2);
    EXPECT_EQ(read<station>(threads[0].station).sum + read<station>(threads[1].station).sum,
              limit * (limit + 1) / 2);
  }
};
FOR_EVERY_BUILD(RdmaThreads);

TEST_P(RdmaThreads, VolleyByPollingWithNoArm) {
  volley(volley_polling);
}

TEST_P(RdmaThreads, VolleyByWakingWithNoSpuriousActivation) {
  volley(volley_sleeping);
}

TEST_P(RdmaThreads, AnEmptyLoopSeesWhatRdmaWrites) {
  const End near = make_end();
  connect(near, make_end());
  doca_sync_event* done = make_event();
  launch(done, 4, spin_on_heap, word(1));
  write(word(0), uint64_t{1});
  post(near, WRITE, 1);
  wait_for(done, 1);
}

}  // namespace
}  // namespace softdpa::test
