#include <numeric>

#include "fixture.h"

namespace softdpa::test {
namespace {

constexpr int every_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                             IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

class FlexIoQp : public FlexIo {
 protected:
  struct End {
    flexio_qp* qp;
    flexio_qp_attr attributes;
    uint64_t sends;     ///< A `station`.
    uint64_t receives;  ///< A `cq_ring`.
    rq_ring rq;
  };

  End make_end() {
    station state{};
    cq_ring receives{};
    create_cq(process, describe_cq(process, 2, nullptr), &state.cq);
    create_cq(process, describe_cq(process, 2, nullptr), &receives);
    End end{.attributes = {.transport_type = FLEXIO_QPC_ST_RC,
                           .user_index = 9,
                           .qp_access_mask = every_access,
                           .log_sq_depth = 2,
                           .sq_cqn = state.cq.number,
                           .log_rq_depth = 2,
                           .rq_cqn = receives.number},
            .rq = {allocate_zeros(process, 4 * 16 + 4 * 64), allocate_zeros(process, 8), 4}};
    end.attributes.qp_wq_buff_qmem.daddr = end.rq.entries;
    end.attributes.qp_wq_dbr_qmem.daddr = end.rq.record;
    EXPECT_OK(flexio_qp_create(process, nullptr, &end.attributes, &end.qp));
    post_buffers(process, &end.rq, 64);
    state.sq = {end.rq.entries + 64, flexio_qp_get_qp_num(end.qp), 4};
    end.sends = upload(state);
    end.receives = upload(receives);
    return end;
  }

  void connect(End& end, const End& peer) {
    flexio_qp_attr& attributes = end.attributes;
    attributes.remote_qp_num = flexio_qp_get_qp_num(peer.qp);
    attributes.gid_table_index = 3;
    ibv_query_gid(context, 1, 3, &attributes.rgid_or_rip);
    attributes.path_mtu = FLEXIO_QP_QPC_MTU_BYTES_1K;
    attributes.retry_count = 7;
    attributes.next_send_psn = attributes.next_rcv_psn = 1234;
    flexio_qp_attr_opt_param_mask mask{};
    for (const flexio_qp_state next :
         {FLEXIO_QP_STATE_INIT, FLEXIO_QP_STATE_RTR, FLEXIO_QP_STATE_RTS}) {
      attributes.next_state = next;
      EXPECT_OK(flexio_qp_modify(end.qp, &attributes, &mask));
    }
  }

  uint64_t run(const End& end, const request& wanted) {
    return call(perform, end.sends, upload(wanted));
  }
};

TEST_F(FlexIoQp, EveryKindOfRequestMovesItsData) {
  start();
  End one = make_end(), other = make_end();
  connect(one, other);
  connect(other, one);
  const uint64_t local = upload(std::array<uint64_t, 2>{11, 0});
  const uint64_t remote = upload(std::array<uint64_t, 2>{0, htobe64(40)});
  const uint32_t key = register_buffers(process, local, 16, IBV_ACCESS_LOCAL_WRITE);
  const uint32_t remote_key = register_buffers(process, remote, 16, every_access);

  EXPECT_EQ(run(one, {kind_write, key, local, 8, remote_key, remote}), 0U);
  EXPECT_EQ(read(remote), 11U);
  EXPECT_EQ(run(one, {kind_add, key, local + 8, 8, remote_key, remote + 8, 2}), 0U);
  const uint64_t sum = read(remote + 8);
  EXPECT_NE(sum, htobe64(40));
  EXPECT_EQ(run(one, {kind_read, key, local, 8, remote_key, remote + 8}), 0U);
  EXPECT_EQ(read(local), sum);
  EXPECT_EQ(run(one, {kind_swap, key, local + 8, 8, remote_key, remote + 8, 0, ~uint64_t{0}}), 0U);
  EXPECT_EQ(read(remote + 8), sum);

  EXPECT_EQ(run(one, {.type = kind_send, .length = 8, .operand = 0xabcd}), 0U);
  EXPECT_EQ(call(await_receive, other.receives), 2'008'009U);
  EXPECT_EQ(read(be64toh(read<mlx5_wqe_data_seg>(other.rq.entries).addr)), 0xabcdU);
  EXPECT_EQ(run(one, {kind_write_immediate, key, local, 4, remote_key, remote, 0, 0x1122}), 0U);
  EXPECT_EQ(call(await_receive, other.receives), 1'004'009U);
  EXPECT_EQ(be32toh(read<mlx5_cqe64>(read<cq_ring>(other.receives).entries + 64).imm_inval_pkey),
            0x1122U);

  EXPECT_EQ(run(one, {kind_write, key, local, 8, remote_key, remote + 9}), 0x13U);
  EXPECT_THAT(take_reports(), HasSubstr("completion-error"));
}

TEST_F(FlexIoQp, MistakesAreNamed) {
  start();
  End end = make_end();
  call(post_nops, end.sends + offsetof(station, sq), 0, 1);
  EXPECT_THAT(take_reports(), HasSubstr("which is in reset"));
  end.attributes.next_state = FLEXIO_QP_STATE_RTS;
  EXPECT_REFUSED(flexio_qp_modify(end.qp, &end.attributes, nullptr), "from RESET to RTS");
  connect(end, end);
  EXPECT_EQ(run(end, {.type = kind_lso}), 0x02U);
  EXPECT_THAT(take_reports(), HasSubstr("completion-error"));

  const auto create = [&](const std::function<void(flexio_qp_attr&)>& spoil) {
    flexio_qp_attr attributes = end.attributes;
    spoil(attributes);
    flexio_qp* qp = nullptr;
    return flexio_qp_create(process, nullptr, &attributes, &qp);
  };
  EXPECT_REFUSED(create([](auto& qp) { qp.log_sq_depth = 3; }), "heap-overflow");
  EXPECT_REFUSED(create([](auto& qp) { qp.log_sq_depth = 40; }), "log_sq_depth is from 0 to 15");
  EXPECT_REFUSED(create([](auto& qp) { qp.rq_cqn = 999; }), "no CQ 999");
  EXPECT_REFUSED(create([](auto& qp) { qp.transport_type = FLEXIO_QPC_ST_DCI; }), "RC and UC");
  EXPECT_REFUSED(create([](auto& qp) { qp.qp_wq_dbr_qmem.daddr = 0; }), "has no address");
}

TEST_F(FlexIo, AFrameGoesFromAnSqToAnRq) {
  setenv("SOFTDPA_CABLE0", "loopback", 1);
  start();
  const Station sender = make_station(rearms);
  cq_ring received{};
  rq_ring buffers{};
  flexio_cq* const cq = create_cq(process, describe_cq(process, 2, nullptr), &received);
  flexio_rq* const rq = create_rq(process, &received, 128, &buffers);
  steering rules = create_steering(context);
  steer(&rules, {}, {}, flexio_rq_get_tir(rq));
  open_steering(&rules);

  std::array<uint8_t, 100> frame{};
  std::iota(frame.begin(), frame.end(), 2);
  const uint64_t address = upload(frame), ring = upload(received);
  call(send_frame, sender.ring(), address, 100,
       register_buffers(process, address, 100, IBV_ACCESS_LOCAL_WRITE));
  EXPECT_EQ(call(await_receive, ring), 2'100'000U);
  EXPECT_EQ(read<decltype(frame)>(be64toh(read<mlx5_wqe_data_seg>(buffers.entries).addr)), frame);

  EXPECT_OK(flexio_rq_set_err_state(rq));
  EXPECT_EQ(call(await_receive, ring) / 1'000'000, 14U);
  destroy_steering(&rules);
  EXPECT_REFUSED(flexio_cq_destroy(cq), "completes into the CQ");
  EXPECT_OK(flexio_rq_destroy(rq));
  EXPECT_OK(flexio_cq_destroy(cq));
  EXPECT_OK(flexio_sq_destroy(sender.sq));
  call(post_nops, sender.ring(), 1, 1);  // Dropped in silence.
  call(post_nops, upload(sq_ring{.number = 77}), 0, 1);
  EXPECT_THAT(take_reports(), HasSubstr("stale-handle: RPC post_nops rings send queue 0x4d"));
}

TEST_F(FlexIo, AnotherFunctionsQueuesNeedAnExtendedUar) {
  start();
  ibv_context* const second = open_context("mlx5_1");
  flexio_uar* uar = nullptr;
  EXPECT_OK(flexio_uar_extend(flexio_process_get_uar(process), second, &uar));
  const uint32_t device = flexio_uar_get_extended_id(uar);
  const flexio_cq_attr completions = describe_cq(process, 3, nullptr);
  flexio_cq* cq = nullptr;
  EXPECT_OK(flexio_cq_create(process, second, &completions, &cq));
  flexio_wq_attr attributes{.log_wq_depth = 3};
  attributes.wq_ring_qmem.daddr = allocate_zeros(process, 512);
  flexio_sq* sq = nullptr;
  const uint32_t number = flexio_cq_get_cq_num(cq);
  EXPECT_REFUSED(flexio_sq_create(process, second, number, &attributes, &sq), "domain on mlx5_0");
  attributes.pd = ibv_alloc_pd(second);
  EXPECT_OK(flexio_sq_create(process, second, number, &attributes, &sq));
  const uint64_t ring = upload(sq_ring{attributes.wq_ring_qmem.daddr, flexio_sq_get_wq_num(sq), 8});

  EXPECT_EQ(call(post_across, ring, device, 0), 0U);
  EXPECT_EQ(read<mlx5_cqe64>(completions.cq_ring_qmem.daddr).op_own, 0);
  EXPECT_EQ(call(post_across, ring, device, 1), 0U);
  call(post_nops, ring, 1, 1);
  EXPECT_EQ(take_reports(), "");

  flexio_outbox_attr own{};
  flexio_outbox* outbox = nullptr;
  EXPECT_OK(flexio_outbox_create(process, &own, &outbox));
  EXPECT_EQ(flexio_outbox_get_uar(outbox), flexio_process_get_uar(process));
  EXPECT_EQ(call(choose_outbox, flexio_outbox_get_id(outbox)), 0U);
  call(post_nops, ring, 1, 1);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("wrong-device"), HasSubstr("belongs to mlx5_1")));
  EXPECT_EQ(call(choose_outbox, 500), 110U);
  EXPECT_THAT(take_reports(), HasSubstr("selects outbox 500"));
  EXPECT_REFUSED(flexio_uar_destroy(flexio_process_get_uar(process)), "the process's own");
  EXPECT_OK(flexio_outbox_destroy(outbox));
  EXPECT_OK(flexio_uar_destroy(uar));
  ibv_close_device(second);
}

}  // namespace
}  // namespace softdpa::test
