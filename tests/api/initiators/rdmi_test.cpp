#include <doca_rdmi_dev_cqe.h>

#include "rig.h"

extern "C" doca_dpa_func_t take_one;

namespace softdpa::test {
namespace {

/// `near` is the test's subject, and `far` its peer on the host's data path.
class Rdmi : public Initiators {
 protected:
  void make_pair(Datapath datapath, size_t window = 16 * KiB, u32 slot_size = 4 * KiB) {
    near = make_end(datapath, window, slot_size);
    far = make_end(Datapath::host);
    connect(near, far);
    near.start();
    far.start();
  }

  request outward(Opcode opcode, size_t offset, u32 length, u32 operand = 0) const {
    return between(opcode, *near.memory, *far.memory, offset, length, operand);
  }
  request inward(Opcode opcode, size_t offset, u32 length, u32 operand = 0) const {
    return between(opcode, *far.memory, *near.memory, offset, length, operand);
  }

  /// Sends `near` a message, and returns once that has been turned away.
  void send_in_vain(size_t offset, u32 length) {
    far.post(inward(send_op, offset, length));
    until([&] { return stalls_so_far().find("unacked-window") != std::string::npos; });
  }
  const std::string& stalls_so_far() { return stalls_ += stalls(); }

  RdmiEnd near;
  RdmiEnd far;

 private:
  std::string stalls_;
};

TEST_F(Rdmi, AKernelDoesEveryOperation) {
  make_pair(Datapath::dpa);
  const Bytes own = near.memory->bytes;
  const Bytes theirs = far.memory->bytes;
  const u64 word = far.memory->word(8000);
  u64 number = 0;
  for (const request& each :
       {outward(write_op, 0, 5000), outward(read_op, 5000, 3000),
        outward(fetch_add_op, 8000, 8, 77), outward(write_immediate_op, 9000, 10, 5),
        outward(send_op, 100, 4096), outward(send_immediate_op, 200, 0, 6)}) {
    EXPECT_EQ(post_on_dpa(near, each), ++number);
    const element done = next_element(near.sends);
    EXPECT_EQ(std::tie(done.type, done.counter, done.opcode), std::tuple(0U, number, each.opcode));
  }
  EXPECT_EQ(far.memory->part(0, 5000), Bytes(&own[0], &own[5000]));
  EXPECT_EQ(near.memory->part(5000, 3000), Bytes(&theirs[5000], &theirs[8000]));
  EXPECT_EQ(std::pair(near.memory->word(8000), far.memory->word(8000)), std::pair(word, word + 77));
  for (const auto& [id, length, immediate] : {std::tuple(0U, 10U, 5U), {1, 4096, 0}, {2, 0, 6}}) {
    const ibv_wc received = next_completion(far.receive_cq);
    EXPECT_EQ(std::tuple(received.wr_id, received.byte_len, be32toh(received.imm_data)),
              std::tuple(id, length, immediate));
  }
  EXPECT_EQ(far.window->part(4096, 4096), near.memory->part(100, 4096));
  EXPECT_EQ(call(count_entries, near.poster_handle()), 6);
  EXPECT_EQ(call(try_element, near.receives), 0);

  EXPECT_EQ(call(post_verbs_receive, call(get_qp, near.poster_handle(), near.connection_handle())),
            0);
  EXPECT_THAT(take_reports(), HasSubstr("no receive queue of its own"));
}

TEST_F(Rdmi, TheHostSeesWhatAKernelPostsToAVerbsCq) {
  make_pair(Datapath::dpa_with_cq);
  for (u64 counter = 0; counter < 40; ++counter) {  // More than the send queue holds.
    post_on_dpa(near, outward(write_op, counter, 1));
    const ibv_wc done = next_completion(near.send_cq);
    EXPECT_EQ(std::tuple(done.status, done.opcode, done.wr_id, done.qp_num),
              std::tuple(IBV_WC_SUCCESS, IBV_WC_RDMA_WRITE, counter, near.info().qpn));
  }
  EXPECT_EQ(far.memory->part(0, 40), near.memory->part(0, 40));
}

TEST_F(Rdmi, SendsAndReceivesCanShareACq) {
  doca_verbs_cq* const cq = make_cq();
  near = {.window = &make_area(100), .memory = &make_area(100)};
  near.connection = make_connection();
  near.poster = make_poster();
  ok(doca_rdmi_connection_cq_attach(near.connection, cq));
  ok(doca_rdmi_poster_cq_attach(near.poster, cq));
  ok(doca_rdmi_connection_init_receive(near.connection, near.window->bytes.data(), 100));
  near.start();
  near.connect(near.details());
  near.post(between(send_op, *near.memory, *near.memory, 0, 100), 4711);
  EXPECT_THAT((std::array{next_completion(cq).wr_id, next_completion(cq).wr_id}),
              testing::UnorderedElementsAre(0, 4711));
  EXPECT_EQ(near.window->bytes, near.memory->bytes);
  EXPECT_EQ(std::pair(near.info().num_slots, near.info().slot_size), std::pair(1U, 100U));
}

TEST_F(Rdmi, OnlyTheHostsAcksOpenTheWindow) {
  make_pair(Datapath::dpa, 3 * 100 + 99, 100);
  u32 key = 0;
  u64 address = 0;
  size_t size = 0;
  ok(doca_rdmi_connection_get_app_rq_info(near.connection, &key, &address, &size));
  EXPECT_EQ(std::tuple(key, address, size), std::tuple(near.info().mkey, near.window->at(0), 399));

  const auto expect_message = [&](u32 k) {
    EXPECT_EQ(call(claim, near.connection_handle()), near.window->at(k % 3 * 100));
    const element received = next_element(near.receives);
    EXPECT_EQ(std::tie(received.type, received.counter, received.bytes),
              std::tuple(2U, k + 1, 90 + k));
    EXPECT_EQ(near.window->part(k % 3 * 100, 90 + k), far.memory->part(k, 90 + k));
    EXPECT_EQ(next_completion(far.send_cq).status, IBV_WC_SUCCESS);
  };
  for (u32 k = 0; k < 3; ++k) {
    far.post(inward(send_op, k, 90 + k));
    expect_message(k);
  }
  EXPECT_EQ(stalls(), "") << "a window that is full, but turns nothing away, is merely idle";

  send_in_vain(3, 93);
  EXPECT_THAT(stalls_so_far(), AllOf(HasSubstr("all 3 slots of its window are full"),
                                     HasSubstr("3 delivered, 0 acked"), HasSubstr("recv_ack")));
  EXPECT_EQ(call(try_element, near.receives), 0);
  EXPECT_EQ(doca_rdmi_connection_recv_ack(near.connection, 4), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("3 delivered and not yet acked"));
  ok(doca_rdmi_connection_recv_ack(near.connection, 1));
  expect_message(3);

  // A write with an immediate uses up a slot, and leaves its bytes.
  ok(doca_rdmi_connection_recv_ack(near.connection, 3));
  const Bytes window = near.window->bytes;
  far.post(inward(write_immediate_op, 0, 500, 9));
  EXPECT_EQ(next_element(near.receives).immediate, 9);
  EXPECT_EQ(near.window->bytes, window);

  const u64 seen = allocate(sizeof(softdpa_rdmi_info));
  EXPECT_EQ(call(get_info, near.connection_handle(), seen), 0);
  const auto info = read<softdpa_rdmi_info>(seen);
  EXPECT_EQ(std::tie(info.qp_state, info.peer_qpn, info.posted, info.delivered, info.acked),
            std::tuple(3U, far.info().qpn, 4U, 5U, 4U));
  EXPECT_EQ(stalls(), "");
}

TEST_F(Rdmi, WithNoWindowEveryMessageIsTurnedAway) {
  make_pair(Datapath::dpa, 0);
  EXPECT_EQ(call(claim, near.connection_handle()), 0);
  send_in_vain(0, 1);
  EXPECT_THAT(stalls_so_far(), HasSubstr("it has no receive window"));
}

TEST_F(Rdmi, AWindowCanHaveMoreSlotsThanAQueue) {
  constexpr u32 slots = 33'000;
  make_pair(Datapath::host, slots, 1);
  for (u32 k = 0; k < slots; ++k) {
    far.post(inward(send_op, k % 10'000, 1));
    ASSERT_EQ(next_completion(near.receive_cq).wr_id, k);
    ASSERT_EQ(near.window->bytes[k], far.memory->bytes[k % 10'000]);
    next_completion(far.send_cq);
  }
}

TEST_F(Rdmi, AMessageLongerThanASlotFailsTheConnectionOnce) {
  make_pair(Datapath::dpa, 64 * 100, 100);  // More slots than the completion context has room.
  far.post(inward(send_op, 0, 101));
  EXPECT_EQ(next_element(near.receives).type, DOCA_DPA_DEV_COMP_RECV_ERR);
  EXPECT_EQ(next_completion(far.send_cq).status, IBV_WC_REM_INV_REQ_ERR);
  EXPECT_EQ(call(try_element, near.receives), 0);
  EXPECT_EQ(near.info().qp_state, 6);
  EXPECT_THAT(take_reports(), HasSubstr("longer than the receive buffer"));
}

TEST_F(Rdmi, ABadKeyFailsThatRequestAndFlushesTheNext) {
  make_pair(Datapath::dpa);
  request bad = outward(write_op, 0, 8);
  ++bad.remote_key;
  post_on_dpa(near, bad);
  EXPECT_EQ(next_element(near.sends).syndrome, 0x13);
  post_on_dpa(near, outward(write_op, 0, 8));
  EXPECT_EQ(next_element(near.sends).syndrome, 0x05);
  EXPECT_THAT(take_reports(), HasSubstr("note: completion-error"));
}

TEST_F(Rdmi, RequestsAreHeldUntilTheConnectionIsMade) {
  near = make_end(Datapath::dpa);
  far = make_end(Datapath::host);
  near.start();
  far.start();
  EXPECT_EQ(post_on_dpa(near, outward(write_op, 0, 64)), 1);
  EXPECT_THAT(stalls(),
              AllOf(HasSubstr("warning: peer-gone"), HasSubstr("its QP is still in RESET")));
  EXPECT_EQ(call(try_element, near.sends), 0);

  // A poster that stops leaves them there, and so the next must wait.
  ok(doca_ctx_stop(near.poster_ctx()));
  ok(doca_ctx_start(near.poster_ctx()));
  EXPECT_EQ(call(get_qp, near.poster_handle(), near.connection_handle()), 0);
  EXPECT_THAT(take_reports(), HasSubstr("1 earlier requests that are unfinished"));

  connect(far, near);
  until([&] { return call(get_qp, near.poster_handle(), near.connection_handle()) != 0; });
  EXPECT_EQ(far.memory->part(0, 64), near.memory->part(0, 64));
  EXPECT_EQ(call(try_element, near.sends), 0);
  EXPECT_EQ(post_on_dpa(near, outward(write_op, 0, 64)), 1);
  EXPECT_EQ(next_element(near.sends).type, DOCA_DPA_DEV_COMP_SEND);
}

TEST_F(Rdmi, AResponderThatNeverReachedRtrIsNamed) {
  near = make_end(Datapath::dpa);
  far = make_end(Datapath::host);
  near.connect(far.details());
  near.start();
  post_on_dpa(near, outward(write_op, 0, 8));
  const element failure = next_element(near.sends);
  EXPECT_EQ(std::pair(failure.type, failure.syndrome), std::pair(0xdU, 0x15U));
  EXPECT_THAT(take_reports(), HasSubstr("it is not in RTR or RTS"));
}

TEST_F(Rdmi, HandlesDieAtAStopAndSettingsSurviveIt) {
  make_pair(Datapath::dpa);
  const u64 connection = near.connection_handle();
  const u64 poster = near.poster_handle();
  const u64 qp = call(get_qp, poster, connection);
  far.post(inward(send_op, 0, 8));
  next_element(near.receives);
  next_completion(far.send_cq);
  for (doca_ctx* ctx : {near.connection_ctx(), near.poster_ctx(), far.connection_ctx()})
    ok(doca_ctx_stop(ctx));
  near.start();
  ok(doca_ctx_start(far.connection_ctx()));
  EXPECT_NE(near.connection_handle(), connection);
  EXPECT_NE(near.poster_handle(), poster);
  const softdpa_rdmi_info info = near.info();
  EXPECT_EQ(std::tie(info.qp_state, info.peer_qpn, info.delivered, info.num_slots),
            std::tuple(0U, 0U, 0U, 4U));

  EXPECT_EQ(call(claim, connection), 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("stale-handle: the RDMI connection behind this"),
                                    HasSubstr("doca_ctx_stop"), HasSubstr("rdmi.c:")));
  EXPECT_EQ(call(get_info, connection, allocate(sizeof info)), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(call(get_qp, near.poster_handle(), connection), 0);
  EXPECT_EQ(call(count_entries, poster), 0);
  EXPECT_THAT(take_reports(), HasSubstr("the RDMI poster behind this handle is gone"));

  connect(near, far);
  EXPECT_EQ(post_on_dpa(near, outward(send_op, 0, 8)), 1);
  EXPECT_EQ(next_completion(far.receive_cq).wr_id, 0);
  EXPECT_EQ(try_call(post_verbs_receive, qp), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("the Verbs QP behind this handle is gone"));
}

TEST_F(Rdmi, AHandleServesOneKernel) {
  make_pair(Datapath::dpa);
  doca_sync_event* const done = make_event();
  call(claim, near.connection_handle());
  for (u64 launches = 1; launches <= 2; ++launches) {
    launch(done, 1, claim_in_kernel, near.connection_handle());
    wait_for(done, launches);
  }
  EXPECT_EQ(take_reports(), "");
  launch(done, 2, claim_in_kernel, near.connection_handle());
  wait_for(done, 3);
  EXPECT_THAT(take_reports(),
              HasSubstr("warning: shared-handle: rank 1 of kernel claim_in_kernel uses "
                        "the RDMI connection handle that rank 0 of kernel"));

  const u64 what = allocate(sizeof(request));
  write(what, outward(write_op, 0, 8));
  launch(done, 2, post_in_kernel, call(get_qp, near.poster_handle(), near.connection_handle()),
         what);
  wait_for(done, 4);
  EXPECT_THAT(take_reports(), HasSubstr("uses the RDMI QP handle"));
}

TEST_F(Rdmi, AHostThatPollsForAKernelThatWasNeverLaunchedIsTold) {
  make_pair(Datapath::dpa_with_cq);
  EXPECT_EQ(stalls(), "") << "nobody waits";
  const auto poll_for_long = [&] {
    std::string reports;
    for (int look = 0; look < 4; ++look) {
      EXPECT_EQ(completions_in(near.send_cq), 0);
      reports += stalls(1);
    }
    return reports;
  };
  EXPECT_THAT(poll_for_long(),
              AllOf(HasSubstr("warning: kernel-not-launched: an RDMI poster waits for a kernel"),
                    HasSubstr("doca_rdmi_poster_create")));
  ok(doca_ctx_stop(near.poster_ctx()));
  ok(doca_ctx_start(near.poster_ctx()));
  doca_sync_event* const done = make_event();
  launch(done, 1, claim_in_kernel, near.connection_handle());
  wait_for(done, 1);
  EXPECT_EQ(poll_for_long(), "");
}

TEST_F(Rdmi, AKernelPostsEntriesAllOrNone) {
  make_pair(Datapath::dpa);
  const u64 entries = allocate(9 * sizeof(softdpa_rdmi_cqe));
  const u32 key = key_of(map_heap(entries, 8 * sizeof(softdpa_rdmi_cqe)));
  for (int lap = 0; lap < 2; ++lap) {
    EXPECT_EQ(call(post_entries, near.poster_handle(), entries, 5, key), DOCA_SUCCESS);
    EXPECT_EQ(call(post_entries, near.poster_handle(), entries, 4, key), DOCA_ERROR_FULL);
    for (u32 i = 0; i < 5; ++i) {
      const element got = next_element(near.sends);
      EXPECT_EQ(std::tie(got.type, got.qp, got.counter, got.bytes, got.immediate),
                std::tuple(3U, 0x123456U, i + 1, 100 + i, 0xabcdU));
    }
  }
  EXPECT_EQ(call(post_entries, near.poster_handle(), entries, 9, key), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("the entries cannot be read"));
  EXPECT_EQ(call(count_entries, near.poster_handle()), 10);
}

TEST_F(Rdmi, AnEntryThatTheHostPostsWakesAThread) {
  const Thread thread = make_thread(take_one);
  const Completions completions = make_completions(4, thread.object);
  doca_sync_event* const woken = make_event();
  run(thread, {.completions = completions.handle, .event = handle_of(woken)});
  Area& entry = make_area(sizeof(softdpa_rdmi_cqe));
  softdpa_rdmi_cqe_init(reinterpret_cast<softdpa_rdmi_cqe*>(entry.bytes.data()), 0, 0, 0, 0, 0);
  near.poster = make_poster();
  ok(doca_rdmi_poster_dpa_completion_attach(near.poster, completions.object));
  ok(doca_ctx_set_datapath_on_dpa(near.poster_ctx(), dpa));
  ok(doca_ctx_start(near.poster_ctx()));
  ASSERT_OK(doca_rdmi_poster_post(near.poster, entry.bytes.data(), 1, entry.key));
  wait_for(woken, 1);
  EXPECT_EQ(read<station>(thread.station).count, 1);
}

TEST_F(Rdmi, TheHostPostsEntriesThatDisturbNoRequestOfItsOwn) {
  make_pair(Datapath::host);
  auto* const entries = reinterpret_cast<softdpa_rdmi_cqe*>(near.memory->bytes.data());
  const auto post = [&](u32 count) {
    return doca_rdmi_poster_post(near.poster, entries, count, near.memory->key);
  };
  for (u16 i = 0; i < 65; ++i)
    softdpa_rdmi_cqe_init(&entries[i], i % 2 * 0xd, near.info().qpn, i, 0, 0);
  near.post(outward(write_op, 0, 0), 4711);
  EXPECT_EQ(next_completion(near.send_cq).wr_id, 4711);
  EXPECT_EQ(post(65), DOCA_ERROR_FULL);
  ASSERT_OK(post(64));
  EXPECT_EQ(post(1), DOCA_ERROR_FULL);
  for (u64 i = 0; i < 64; ++i) {
    const ibv_wc got = next_completion(near.send_cq);
    EXPECT_EQ(std::pair(got.wr_id, got.status),
              std::pair(i, i % 2 ? IBV_WC_GENERAL_ERR : IBV_WC_SUCCESS));
  }
  entries[1].type_and_owner = 0xf0;
  EXPECT_EQ(post(2), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("entry 1 has the unknown type 0xf"));
  EXPECT_EQ(completions_in(near.send_cq), 0);
}

TEST_F(Rdmi, OnePosterDrivesAConnectionOfItsOwnDomain) {
  doca_verbs_pd* const second_pd = make_pd(verbs);
  doca_verbs_context* const second_verbs = make_verbs();
  make_pair(Datapath::host);
  const RdmiEnd rival = make_end(Datapath::host);
  doca_verbs_qp* qp = nullptr;
  ok(softdpa_rdmi_poster_get_qp(near.poster, near.connection, &qp));
  EXPECT_EQ(doca_verbs_qp_get_qpn(qp), near.info().qpn);
  EXPECT_EQ(doca_verbs_qp_destroy(qp), DOCA_ERROR_NOT_PERMITTED);

  EXPECT_EQ(doca_rdmi_poster_set_pd(rival.poster, make_pd(second_verbs)), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_rdmi_poster_cq_attach(make_poster(), make_cq(4, second_verbs)),
            DOCA_ERROR_INVALID_VALUE);
  ok(doca_rdmi_poster_set_pd(rival.poster, second_pd));
  EXPECT_EQ(doca_ctx_start(rival.poster_ctx()), DOCA_ERROR_INVALID_VALUE);
  ok(doca_rdmi_connection_set_pd(rival.connection, second_pd));
  ok(doca_ctx_start(rival.poster_ctx()));
  EXPECT_EQ(softdpa_rdmi_poster_get_qp(rival.poster, near.connection, &qp),
            DOCA_ERROR_INVALID_VALUE);

  ok(doca_ctx_stop(rival.poster_ctx()));
  ok(doca_rdmi_poster_set_pd(rival.poster, pd));  // The oldest, and so that of `near`.
  ok(doca_ctx_start(rival.poster_ctx()));
  EXPECT_EQ(softdpa_rdmi_poster_get_qp(rival.poster, near.connection, &qp), DOCA_ERROR_IN_USE);
  ok(doca_ctx_stop(near.poster_ctx()));
  RdmiEnd{near.connection, rival.poster}.post(outward(write_op, 0, 8), 5);
  EXPECT_EQ(next_completion(rival.send_cq).wr_id, 5);
  take_reports();
}

TEST_F(Rdmi, TheVerbsContextOutlivesIt) {
  verbs = make_verbs();  // With no PD.
  for (int round = 0; round < 2; ++round) {
    make_pair(Datapath::host);
    near.post(outward(send_op, 0, 8));
    EXPECT_EQ(next_completion(near.send_cq).status, IBV_WC_SUCCESS);
    EXPECT_EQ(doca_verbs_context_destroy(verbs), DOCA_ERROR_IN_USE);
    EXPECT_EQ(doca_verbs_cq_destroy(near.send_cq), DOCA_ERROR_IN_USE);
    for (const RdmiEnd& end : {near, far}) {
      ok(doca_ctx_stop(end.poster_ctx()));
      ok(doca_ctx_stop(end.connection_ctx()));
      ok(doca_rdmi_poster_destroy(end.poster));
      ok(doca_rdmi_connection_destroy(end.connection));
    }
    EXPECT_EQ(next_completion(far.receive_cq).byte_len, 8) << "what was complete stays";
    EXPECT_EQ(completions_in(near.receive_cq), 0) << "a stop flushes nothing";
    make_pd(verbs);
  }
  take_reports();
}

TEST_F(Rdmi, AMismatchedSourceFailsOnlyAtTheHandle) {
  doca_dpa_completion* unstarted = nullptr;
  ok(doca_dpa_completion_create(dpa, 4, &unstarted));
  own(unstarted, doca_dpa_completion_destroy);
  near.connection = make_connection();
  ok(doca_rdmi_connection_dpa_completion_attach(near.connection, unstarted));
  EXPECT_EQ(doca_ctx_start(near.connection_ctx()), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), HasSubstr("call doca_dpa_completion_start first"));
  ok(doca_dpa_completion_start(unstarted));
  ok(doca_ctx_start(near.connection_ctx()));
  u64 handle = 0;
  EXPECT_EQ(doca_rdmi_connection_get_dpa_handle(near.connection, &handle), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), HasSubstr("call doca_ctx_set_datapath_on_dpa"));
}

class OnTheArmSide : public Initiators {
 protected:
  void SetUp() override {
    setenv("SOFTDPA_SIDE", "dpu", 1);
    Initiators::SetUp();
  }
};

TEST_F(OnTheArmSide, ASubfunctionHasRdmiThroughAnExtendedContextAndNoGpi) {
  doca_dev* const subfunction = open_device(2);
  own(subfunction, doca_dev_close);
  doca_dpa* extended = nullptr;
  ok(doca_dpa_device_extend(dpa, subfunction, &extended));
  own(extended, doca_dpa_destroy);
  ok(doca_verbs_context_create(doca_dev_as_devinfo(subfunction), 0, &verbs));
  own(verbs, doca_verbs_context_destroy);
  const RdmiEnd end = make_end(Datapath::dpa_with_cq);
  EXPECT_EQ(doca_ctx_start(end.connection_ctx()), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(take_reports(), HasSubstr("doca_dpa_device_extend"));
  ok(doca_ctx_set_datapath_on_dpa(end.connection_ctx(), extended));
  EXPECT_OK(doca_ctx_start(end.connection_ctx()));

  doca_gpi* gpi = nullptr;
  EXPECT_EQ(doca_gpi_create(subfunction, &gpi), DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(take_reports(), HasSubstr("mlx5_2 has no GPU datapath"));
}

}  // namespace
}  // namespace softdpa::test
