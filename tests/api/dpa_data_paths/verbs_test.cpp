#include <doca_dpa_dev_verbs.h>
#include <doca_umem.h>
#include <doca_verbs.h>

#include "paths.h"
#include "support/stalls.h"

extern "C" doca_dpa_func_t verbs_post, verbs_raw, verbs_receive, verbs_receive_again,
    verbs_receive_quietly, verbs_stream;

namespace softdpa::test {
namespace {

constexpr int send_opcode = DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND;
constexpr int write_opcode = DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE;

/// Its queues have two entries, so that they wrap.
class DeviceVerbs : public WithPaths<OneBuild> {
 protected:
  struct Qp {
    doca_verbs_qp* object = nullptr;
    uint64_t handle = 0;
    Completions completions;
  };

  void SetUp() override {
    make_stalls_wait_for_tests();
    OneBuild::SetUp();
    ASSERT_OK(doca_verbs_context_create(doca_dev_as_devinfo(device), 0, &context));
    own(context, doca_verbs_context_destroy);
    ASSERT_OK(doca_verbs_pd_create(context, &domain));
    own(domain, doca_verbs_pd_destroy);
    from = allocate(24);
    to = from + 8;
    key = key_of(map_heap(from, 24));
  }

  doca_umem* make_umem() {
    doca_umem* umem = nullptr;
    EXPECT_OK(doca_umem_dpa_create(dpa, allocate(512), 512, any_access, &umem));
    return umems.emplace_back(umem);
  }

  void destroy_umems() {
    for (doca_umem* const umem : std::exchange(umems, {})) EXPECT_OK(doca_umem_destroy(umem));
  }

  /// In the order of NVIDIA's sample: before their queues.
  void TearDown() override {
    destroy_umems();
    WithPaths::TearDown();
  }

  Qp make_qp(doca_verbs_srq* srq = nullptr) {
    Qp qp{.completions = make_completions(4)};
    doca_verbs_qp_init_attr* init = nullptr;
    EXPECT_OK(doca_verbs_qp_init_attr_create(&init));
    EXPECT_OK(doca_verbs_qp_init_attr_set_pd(init, domain));
    EXPECT_OK(doca_verbs_qp_init_attr_set_external_datapath_en(init, 1));
    EXPECT_OK(doca_verbs_qp_init_attr_set_external_umem(init, make_umem(), 0));
    EXPECT_OK(doca_verbs_qp_init_attr_set_external_dbr_umem(init, make_umem(), 0));
    EXPECT_OK(doca_verbs_qp_init_attr_set_sq_wr(init, 2));
    EXPECT_OK(doca_verbs_qp_init_attr_set_send_max_sges(init, 2));
    EXPECT_OK(srq != nullptr ? doca_verbs_qp_init_attr_set_srq(init, srq)
                             : doca_verbs_qp_init_attr_set_rq_wr(init, 2));
    EXPECT_OK(doca_verbs_qp_init_attr_set_user_index(init, 0xabc));
    EXPECT_OK(doca_verbs_qp_init_attr_set_send_dpa_completion(init, qp.completions.object));
    EXPECT_OK(doca_verbs_qp_init_attr_set_receive_dpa_completion(init, qp.completions.object));
    EXPECT_OK(doca_verbs_qp_create(context, init, &qp.object));
    own(qp.object, doca_verbs_qp_destroy);
    EXPECT_OK(doca_verbs_qp_init_attr_destroy(init));
    EXPECT_OK(doca_verbs_qp_get_dpa_handle(qp.object, dpa, &qp.handle));
    return qp;
  }

  void aim(const Qp& qp, const Qp& peer) {
    doca_verbs_ah_attr* address = nullptr;
    doca_verbs_qp_attr* attributes = nullptr;
    ASSERT_OK(doca_verbs_ah_attr_create(context, &address));
    ASSERT_OK(doca_verbs_ah_attr_set_gid(address,
                                         {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 127, 0, 0, 1}}));
    ASSERT_OK(doca_verbs_qp_attr_create(&attributes));
    ASSERT_OK(doca_verbs_qp_attr_set_ah_attr(attributes, address));
    ASSERT_OK(doca_verbs_qp_attr_set_dest_qp_num(attributes, doca_verbs_qp_get_qpn(peer.object)));
    ASSERT_OK(doca_verbs_qp_attr_set_path_mtu(attributes, DOCA_MTU_SIZE_1K_BYTES));
    ASSERT_OK(doca_verbs_qp_attr_set_allow_remote_write(attributes, 1));
    ASSERT_OK(doca_verbs_qp_attr_set_allow_remote_read(attributes, 1));
    ASSERT_OK(doca_verbs_qp_attr_set_atomic_mode(attributes, DOCA_VERBS_QP_ATOMIC_MODE_IB_SPEC));
    ASSERT_OK(doca_verbs_qp_attr_set_rnr_retry(attributes, 1));
    for (const auto& [state, mask] :
         {std::pair<doca_verbs_qp_state, int>{DOCA_VERBS_QP_STATE_INIT,
                                              DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE |
                                                  DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ |
                                                  DOCA_VERBS_QP_ATTR_ATOMIC_MODE},
          {DOCA_VERBS_QP_STATE_RTR, DOCA_VERBS_QP_ATTR_AH_ATTR | DOCA_VERBS_QP_ATTR_DEST_QP_NUM |
                                        DOCA_VERBS_QP_ATTR_PATH_MTU | DOCA_VERBS_QP_ATTR_RQ_PSN},
          {DOCA_VERBS_QP_STATE_RTS, DOCA_VERBS_QP_ATTR_SQ_PSN | DOCA_VERBS_QP_ATTR_RNR_RETRY}}) {
      ASSERT_OK(doca_verbs_qp_attr_set_next_state(attributes, state));
      ASSERT_OK(doca_verbs_qp_modify(qp.object, attributes, mask | DOCA_VERBS_QP_ATTR_NEXT_STATE));
    }
    ASSERT_OK(doca_verbs_qp_attr_destroy(attributes));
    ASSERT_OK(doca_verbs_ah_attr_destroy(address));
  }

  void connect(doca_verbs_srq* srq = nullptr) {
    near = make_qp();
    far = make_qp(srq);
    aim(near, far);
    aim(far, near);
  }

  uint64_t post(int opcode, bool commit = true) {
    return call(verbs_post, near.handle, opcode, key, to, from, commit ? 1 : 0);
  }

  doca_verbs_context* context = nullptr;
  doca_verbs_pd* domain = nullptr;
  uint64_t from = 0;
  uint64_t to = 0;
  uint32_t key = 0;
  std::vector<doca_umem*> umems;
  Qp near;
  Qp far;
};

TEST_F(DeviceVerbs, ElementsRepeatWhatThePostsReturned) {
  connect();
  for (uint64_t round = 1; round <= 5; ++round) {
    write(from, round << 40 | round);
    // The receive is late, and one retry must be enough.
    EXPECT_EQ(post(DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM), round);
    EXPECT_EQ(call(verbs_receive, far.handle, -1, key, to), round);
    const element sent = take(near.completions);
    const element received = take(far.completions);
    EXPECT_EQ(sent.counter, round);
    EXPECT_EQ(sent.opcode, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM);
    EXPECT_EQ(sent.user_data, 0xabc);
    EXPECT_EQ(received.counter, round);
    EXPECT_EQ(received.immediate, 0x1234);
    EXPECT_EQ(received.qp, doca_verbs_qp_get_qpn(far.object));
    EXPECT_EQ(read(to), round << 40 | round);
  }
}

TEST_F(DeviceVerbs, AQueuePairKeepsItsCompletionContextAndMissesItsUmem) {
  connect();
  EXPECT_EQ(doca_dpa_completion_destroy(near.completions.object), DOCA_ERROR_IN_USE);
  EXPECT_THAT(take_reports(), HasSubstr("still used by a queue pair"));
  destroy_umems();
  EXPECT_EQ(take_reports(), "");
  post(write_opcode);
  take(near.completions);
  destroy_made();
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("went on working after the umem"),
                                    HasSubstr("doca_umem_destroy  verbs_test.cpp:")));
}

TEST_F(DeviceVerbs, WritesAddsAndReads) {
  connect();
  write(from, uint64_t{100});
  for (const int opcode : {write_opcode, int{DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD},
                           int{DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ}}) {
    post(opcode);
    EXPECT_EQ(take(near.completions).type, DOCA_DPA_DEV_COMP_SEND);
  }
  EXPECT_EQ(read(from), 105);
}

TEST_F(DeviceVerbs, AFullRingOrABadRequestGivesZero) {
  connect();
  EXPECT_EQ(post(0x77), 0);
  EXPECT_THAT(take_reports(), HasSubstr("its opcode or its fence mode is unknown"));
  EXPECT_EQ(post(write_opcode, false), 1);
  EXPECT_EQ(post(write_opcode, false), 2);
  EXPECT_EQ(post(write_opcode), 0);
  EXPECT_EQ(take(near.completions).counter, 1);
  EXPECT_EQ(post(write_opcode), 3);
  for (const uint64_t expected : {1, 2, 0})
    EXPECT_EQ(call(verbs_receive, far.handle, -1, key, to), expected);
}

TEST_F(DeviceVerbs, PostsThatAreNotCommittedAreStalls) {
  connect();
  post(write_opcode, false);
  let_a_stall_pass();
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("unflushed-post: 1 request posted to the Verbs send"),
                                    HasSubstr(line_of("device/verbs.c", "post"))));
  post(write_opcode);
  call(verbs_receive_quietly, far.handle);
  let_a_stall_pass();
  EXPECT_THAT(take_reports(),
              AllOf(testing::StartsWith(
                        "softdpa: warning: unflushed-post: 1 request posted to the receive"),
                    HasSubstr(line_of("device/verbs.c", "quietly"))));
  call(verbs_receive, far.handle, -1, key, to);
  let_a_stall_pass();
}

TEST_F(DeviceVerbs, AKernelBacksOffWhenTheRingIsFull) {
  connect();
  doca_sync_event* done = make_event();
  launch(done, 1, verbs_stream, near.handle, near.completions.handle, key, to, 300);
  wait_for(done, 1);
  while (counts_of(near.completions)[2] < 300) take(near.completions);
  EXPECT_EQ(read(to), 1500);
}

TEST_F(DeviceVerbs, RawEntriesWorkThroughTheLibraryAndByHand) {
  connect();
  for (uint64_t round = 1; round <= 6; ++round) {
    write(from, round);
    EXPECT_EQ(call(verbs_raw, near.handle, far.handle, key, to, from, round % 3 == 0 ? 1 : 0),
              0xabc);
    EXPECT_EQ(take(near.completions).counter, round);
    EXPECT_EQ(take(far.completions).type, DOCA_DPA_DEV_COMP_RECV_SEND);
    EXPECT_EQ(read(to), round);
  }
  EXPECT_EQ(call(verbs_receive_again, far.handle, 2), 8);
  write(from, uint64_t{70});
  post(send_opcode);
  EXPECT_EQ(take(far.completions).counter, 7);
  EXPECT_EQ(read(to), 70);
}

TEST_F(DeviceVerbs, BothTypesOfSharedReceiveQueueWrap) {
  for (const doca_verbs_srq_type type :
       {DOCA_VERBS_SRQ_TYPE_LINKED_LIST, DOCA_VERBS_SRQ_TYPE_CONTIGUOUS}) {
    doca_verbs_srq_init_attr* init = nullptr;
    doca_verbs_srq* srq = nullptr;
    uint64_t handle = 0;
    ASSERT_OK(doca_verbs_srq_init_attr_create(&init));
    ASSERT_OK(doca_verbs_srq_init_attr_set_pd(init, domain));
    ASSERT_OK(doca_verbs_srq_init_attr_set_srq_wr(init, 2));
    ASSERT_OK(doca_verbs_srq_init_attr_set_type(init, type));
    ASSERT_OK(doca_verbs_srq_init_attr_set_external_datapath_en(init, 1));
    ASSERT_OK(doca_verbs_srq_init_attr_set_external_umem(init, make_umem(), 0));
    ASSERT_OK(doca_verbs_srq_create(context, init, &srq));
    own(srq, doca_verbs_srq_destroy);
    ASSERT_OK(doca_verbs_srq_init_attr_destroy(init));
    ASSERT_OK(doca_verbs_srq_get_dpa_handle(srq, dpa, &handle));
    connect(srq);
    for (uint64_t round = 1; round <= 5; ++round) {
      write(from, round);
      const uint64_t number = call(verbs_receive, handle, type, key, to);
      post(send_opcode);
      take(near.completions);
      const element received = take(far.completions);
      EXPECT_EQ(received.counter, number);
      EXPECT_EQ(received.srq, doca_verbs_srq_get_srqn(srq));
      EXPECT_EQ(read(to), round);
    }
  }
}

}  // namespace
}  // namespace softdpa::test
