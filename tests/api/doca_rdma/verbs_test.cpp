#include <doca_rdma_bridge.h>
#include <doca_umem.h>
#include <doca_verbs_bridge.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <softdpa_conn_info.h>

#include "peer.h"

namespace softdpa::test {
namespace {

constexpr int to_receive = DOCA_VERBS_QP_ATTR_AH_ATTR | DOCA_VERBS_QP_ATTR_DEST_QP_NUM |
                           DOCA_VERBS_QP_ATTR_PATH_MTU | DOCA_VERBS_QP_ATTR_RQ_PSN;

/// Queue pairs that talk to each other on one device, in one registered memory.
class Verbs : public testing::Test {
 protected:
  Verbs() {
    ok(doca_verbs_context_create(doca_dev_as_devinfo(dev), DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE,
                                 &context));
    ok(doca_verbs_pd_create(context, &pd));
    mr = ibv_reg_mr(doca_verbs_bridge_verbs_pd_get_ibv_pd(pd), memory.data(), memory.size(),
                    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                        IBV_ACCESS_REMOTE_ATOMIC);
    ok(doca_verbs_cq_attr_create(&cq_attr));
    ok(doca_verbs_cq_attr_set_cq_size(cq_attr, 8));
    ok(doca_verbs_qp_init_attr_create(&init));
    ok(doca_verbs_qp_init_attr_set_pd(init, pd));
    ok(doca_verbs_qp_init_attr_set_sq_wr(init, 3));
    ok(doca_verbs_qp_init_attr_set_rq_wr(init, 4));
    ok(doca_verbs_qp_init_attr_set_sq_sig_all(init, 1));
    ok(doca_verbs_qp_attr_create(&attr));
    ok(doca_verbs_ah_attr_create(context, &address));
    ibv_gid own{};
    ibv_query_gid(doca_verbs_bridge_get_ibv_ctx(context), 1, 0, &own);
    ok(doca_verbs_ah_attr_set_gid(address, std::bit_cast<doca_verbs_gid>(own)));
    ok(doca_verbs_qp_attr_set_ah_attr(attr, address));
  }

  void TearDown() override {
    EXPECT_TRUE(memory == expected);
    EXPECT_EQ(doca_verbs_context_destroy(context), DOCA_ERROR_IN_USE);
    for (doca_verbs_qp* qp : qps) ok(doca_verbs_qp_destroy(qp));
    for (doca_verbs_cq* cq : cqs) ok(doca_verbs_cq_destroy(cq));
    if (srq != nullptr) ok(doca_verbs_srq_destroy(srq));
    if (channel != nullptr) ok(doca_verbs_comp_channel_destroy(channel));
    EXPECT_EQ(doca_verbs_pd_destroy(pd), DOCA_ERROR_IN_USE);
    EXPECT_EQ(ibv_dereg_mr(mr), 0);
    ok(doca_verbs_pd_destroy(pd));
    ok(doca_verbs_context_destroy(context));
    ok(doca_verbs_ah_attr_destroy(address));
    ok(doca_verbs_qp_attr_destroy(attr));
    ok(doca_verbs_qp_init_attr_destroy(init));
    ok(doca_verbs_cq_attr_destroy(cq_attr));
    ok(doca_dev_close(dev));
  }

  doca_verbs_cq* make_cq() {
    ok(doca_verbs_cq_create(context, cq_attr, &cqs.emplace_back()));
    return cqs.back();
  }

  doca_verbs_qp* make_qp(doca_verbs_cq* cq) {
    ok(doca_verbs_qp_init_attr_set_send_cq(init, cq));
    ok(doca_verbs_qp_init_attr_set_receive_cq(init, cq));
    ok(doca_verbs_qp_create(context, init, &qps.emplace_back()));
    return qps.back();
  }

  doca_error_t enter(doca_verbs_qp* qp, doca_verbs_qp_state state, int mask = 0) {
    ok(doca_verbs_qp_attr_set_next_state(attr, state));
    return doca_verbs_qp_modify(qp, attr, mask | DOCA_VERBS_QP_ATTR_NEXT_STATE);
  }

  void connect_to(doca_verbs_qp* qp, u32 peer) {
    ok(doca_verbs_qp_attr_set_allow_remote_write(attr, 1));
    ok(doca_verbs_qp_attr_set_allow_remote_read(attr, 1));
    ok(doca_verbs_qp_attr_set_dest_qp_num(attr, peer));
    ok(enter(qp, DOCA_VERBS_QP_STATE_INIT,
             DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE | DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ));
    ok(enter(qp, DOCA_VERBS_QP_STATE_RTR, to_receive));
    ok(enter(qp, DOCA_VERBS_QP_STATE_RTS, DOCA_VERBS_QP_ATTR_SQ_PSN));
  }

  void connect(doca_verbs_qp* first, doca_verbs_qp* second) {
    connect_to(first, doca_verbs_qp_get_qpn(second));
    connect_to(second, doca_verbs_qp_get_qpn(first));
  }

  ibv_sge piece(size_t offset, u32 length) {
    return {reinterpret_cast<u64>(&memory[offset]), length, mr->lkey};
  }

  int post(doca_verbs_qp* qp, ibv_wr_opcode opcode, ibv_sge local, size_t remote = 0) {
    ibv_send_wr wr{.wr_id = opcode,
                   .sg_list = &local,
                   .num_sge = 1,
                   .opcode = opcode,
                   .wr = {.rdma = {piece(remote, 0).addr, mr->rkey}}};
    ibv_send_wr* bad = nullptr;
    return doca_verbs_bridge_post_send(qp, &wr, &bad);
  }

  static void receive(doca_verbs_qp* qp, ibv_sge into) {
    ibv_recv_wr wr{.wr_id = 77, .sg_list = &into, .num_sge = 1};
    ibv_recv_wr* bad = nullptr;
    EXPECT_EQ(doca_verbs_bridge_post_recv(qp, &wr, &bad), 0);
  }

  static ibv_wc next(doca_verbs_cq* cq, ibv_wc_status status = IBV_WC_SUCCESS) {
    ibv_wc wc{};
    until([&] { return doca_verbs_bridge_poll_cq(cq, 1, &wc) == 1; });
    EXPECT_EQ(wc.status, status);
    return wc;
  }

  void expect_copy(size_t to, size_t from, size_t length) {
    std::copy_n(&expected[from], length, &expected[to]);
  }

  doca_dev* dev = open_device(0);
  Bytes memory = random_bytes(64 * KiB, 5);
  Bytes expected = memory;
  doca_verbs_context* context = nullptr;
  doca_verbs_pd* pd = nullptr;
  ibv_mr* mr = nullptr;
  doca_verbs_cq_attr* cq_attr = nullptr;
  doca_verbs_qp_init_attr* init = nullptr;
  doca_verbs_qp_attr* attr = nullptr;
  doca_verbs_ah_attr* address = nullptr;
  doca_verbs_srq* srq = nullptr;
  doca_verbs_comp_channel* channel = nullptr;
  std::vector<doca_verbs_cq*> cqs;
  std::vector<doca_verbs_qp*> qps;
};

TEST_F(Verbs, SendsWritesAndReads) {
  doca_verbs_qp* const a = make_qp(make_cq());
  doca_verbs_qp* const b = make_qp(make_cq());
  connect(a, b);
  receive(b, piece(10000, 5000));
  EXPECT_EQ(post(a, IBV_WR_SEND, piece(1, 3000)), 0);
  EXPECT_EQ(post(a, IBV_WR_RDMA_WRITE, piece(2, 3001), 20000), 0);
  EXPECT_EQ(post(a, IBV_WR_RDMA_READ, piece(30000, 3002), 3), 0);
  EXPECT_EQ(post(a, IBV_WR_ATOMIC_FETCH_AND_ADD, piece(0, 8)), 0);
  EXPECT_EQ(post(a, IBV_WR_SEND, piece(0, 1)), ENOMEM);
  for (const ibv_wc_opcode opcode : {IBV_WC_SEND, IBV_WC_RDMA_WRITE, IBV_WC_RDMA_READ})
    EXPECT_EQ(next(cqs[0]).opcode, opcode);
  const ibv_wc received = next(cqs[1]);
  EXPECT_EQ(std::tuple(received.wr_id, received.byte_len), std::tuple(77, 3000));
  EXPECT_EQ(next(cqs[0], IBV_WC_REM_INV_REQ_ERR).wr_id, IBV_WR_ATOMIC_FETCH_AND_ADD);
  expect_copy(10000, 1, 3000);
  expect_copy(20000, 2, 3001);
  expect_copy(30000, 3, 3002);
  EXPECT_EQ(doca_verbs_cq_destroy(cqs[0]), DOCA_ERROR_IN_USE);
}

TEST_F(Verbs, AnUnreliableConnectionDropsWhatFindsNoReceiveAndCannotRead) {
  ok(doca_verbs_qp_init_attr_set_qp_type(init, DOCA_VERBS_QP_TYPE_UC));
  doca_verbs_qp* const a = make_qp(make_cq());
  doca_verbs_qp* const b = make_qp(make_cq());
  connect(a, b);
  EXPECT_EQ(post(a, IBV_WR_SEND, piece(0, 100)), 0);
  EXPECT_EQ(post(a, IBV_WR_RDMA_WRITE, piece(2, 3001), 20000), 0);
  for (const ibv_wc_opcode opcode : {IBV_WC_SEND, IBV_WC_RDMA_WRITE})
    EXPECT_EQ(next(cqs[0]).opcode, opcode);
  expect_copy(20000, 2, 3001);
  until([&] { return std::memcmp(&memory[20000], &expected[20000], 3001) == 0; });
  receive(b, piece(10000, 5000));
  EXPECT_EQ(post(a, IBV_WR_SEND, piece(1, 3000)), 0);
  next(cqs[0]);
  EXPECT_EQ(next(cqs[1]).byte_len, 3000);
  expect_copy(10000, 1, 3000);
  EXPECT_EQ(post(a, IBV_WR_RDMA_READ, piece(30000, 8), 3), EINVAL);
}

TEST_F(Verbs, ANoteNamesTheProgramsCallAndNotOurOwn) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(doca_verbs_pd_destroy(pd), DOCA_ERROR_IN_USE);
  const std::string note = testing::internal::GetCapturedStderr();
  EXPECT_NE(note.find("lifecycle: doca_verbs_pd_destroy: "), std::string::npos) << note;
  EXPECT_NE(note.find("verbs_test.cpp:"), std::string::npos) << note;
}

TEST_F(Verbs, ARefusedModifyChangesNothing) {
  doca_verbs_qp* const qp = make_qp(make_cq());
  EXPECT_EQ(post(qp, IBV_WR_SEND, piece(0, 1)), EINVAL);
  EXPECT_EQ(enter(qp, DOCA_VERBS_QP_STATE_RTS), DOCA_ERROR_INVALID_VALUE);
  ok(enter(qp, DOCA_VERBS_QP_STATE_INIT));
  ok(doca_verbs_qp_attr_set_dest_qp_num(attr, 5));
  EXPECT_EQ(enter(qp, DOCA_VERBS_QP_STATE_RTR, to_receive & ~DOCA_VERBS_QP_ATTR_RQ_PSN),
            DOCA_ERROR_INVALID_VALUE);
  ok(doca_verbs_qp_attr_set_min_rnr_timer(attr, 257));
  EXPECT_EQ(enter(qp, DOCA_VERBS_QP_STATE_RTR, to_receive | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER),
            DOCA_ERROR_INVALID_VALUE);
  ok(doca_verbs_ah_attr_set_sgid_index(address, 4));
  EXPECT_EQ(enter(qp, DOCA_VERBS_QP_STATE_RTR, to_receive), DOCA_ERROR_INVALID_VALUE);

  ok(doca_verbs_qp_query(qp, attr, init));
  EXPECT_EQ(doca_verbs_qp_attr_get_current_state(attr), DOCA_VERBS_QP_STATE_INIT);
  EXPECT_EQ(doca_verbs_qp_attr_get_dest_qp_num(attr), 0);
  EXPECT_EQ(doca_verbs_ah_attr_get_sgid_index(address), 0);
  EXPECT_EQ(doca_verbs_qp_init_attr_get_sq_wr(init), 4);
}

TEST_F(Verbs, AWaitHoldsBackItsQueueUntilTheCompletion) {
  doca_verbs_cq* const arrivals = make_cq();
  doca_verbs_cq* const others = make_cq();
  doca_verbs_qp* const source = make_qp(others);
  doca_verbs_qp* const relay_in = make_qp(arrivals);
  doca_verbs_qp* const relay_out = make_qp(make_cq());
  connect(source, relay_in);
  connect(relay_out, make_qp(others));
  for (size_t round = 0; round < 20; ++round) {
    receive(relay_in, piece(5000, 100));
    ibv_send_wr wait{};
    ibv_send_wr* bad = nullptr;
    EXPECT_EQ(doca_verbs_bridge_set_wait_cq_pi_wr(
                  arrivals, doca_verbs_bridge_get_current_cq_ci(arrivals) + 1, &wait),
              0);
    EXPECT_EQ(doca_verbs_bridge_post_send(relay_out, &wait, &bad), 0);
    EXPECT_EQ(post(relay_out, IBV_WR_RDMA_WRITE, piece(5000, 100), 10000 + round * 100), 0);
    ibv_wc none{};
    EXPECT_EQ(doca_verbs_bridge_poll_cq(cqs[2], 1, &none), 0);

    EXPECT_EQ(post(source, IBV_WR_SEND, piece(round * 100, 100)), 0);
    EXPECT_EQ(next(cqs[2]).opcode, IBV_WC_DRIVER1);
    for (doca_verbs_cq* cq : cqs) next(cq);
  }
  expect_copy(5000, 1900, 100);
  expect_copy(10000, 0, 2000);
}

TEST_F(Verbs, ASharedQueueServesTwoAndWakesAChannel) {
  doca_verbs_qp* const senders[] = {make_qp(make_cq()), make_qp(cqs[0])};
  doca_verbs_srq_init_attr* srq_attr = nullptr;
  ok(doca_verbs_srq_init_attr_create(&srq_attr));
  ok(doca_verbs_srq_init_attr_set_pd(srq_attr, pd));
  ok(doca_verbs_srq_init_attr_set_srq_wr(srq_attr, 2));
  ok(doca_verbs_srq_create(context, srq_attr, &srq));
  ok(doca_verbs_srq_init_attr_destroy(srq_attr));
  ok(doca_verbs_qp_init_attr_set_srq(init, srq));
  ok(doca_verbs_comp_channel_create(context, &channel));
  ok(doca_verbs_cq_attr_set_comp_channel(cq_attr, channel));
  ok(doca_verbs_cq_attr_set_cq_context(cq_attr, this));
  doca_verbs_cq* const cq = make_cq();

  doca_verbs_cq* woken = nullptr;
  void* cq_context = nullptr;
  for (size_t i = 0; i < 2; ++i) {
    connect(senders[i], make_qp(cq));
    ibv_sge into = piece(1000 + i * 10, 10);
    ibv_recv_wr wr{.wr_id = i, .sg_list = &into, .num_sge = 1};
    EXPECT_EQ(doca_verbs_bridge_post_srq_recv(srq, &wr, nullptr), 0);
    ok(doca_verbs_req_notify_cq(cq, 0));
    EXPECT_EQ(post(senders[i], IBV_WR_SEND, piece(i * 10, 10)), 0);
    ok(doca_verbs_get_cq_event(channel, &woken, &cq_context));
    EXPECT_EQ(std::tuple(woken, cq_context), std::tuple(cq, static_cast<void*>(this)));
    EXPECT_EQ(next(cq).qp_num, doca_verbs_qp_get_qpn(qps.back()));
  }
  fcntl(doca_verbs_comp_channel_get_handle(channel), F_SETFL, O_NONBLOCK);
  EXPECT_EQ(doca_verbs_get_cq_event(channel, &woken, &cq_context), DOCA_ERROR_AGAIN);
  EXPECT_EQ(doca_verbs_ack_cq_events(cq, 3), DOCA_ERROR_INVALID_VALUE);
  ok(doca_verbs_ack_cq_events(cq, 2));
  EXPECT_EQ(doca_verbs_srq_destroy(srq), DOCA_ERROR_IN_USE);
  expect_copy(1000, 0, 20);
}

/// The entries are rdma-core's own structs, so this also holds our layouts to mlx5's.
TEST_F(Verbs, AProgramDrivesRingsInItsOwnUmem) {
  doca_verbs_qp* const peer = make_qp(make_cq());
  alignas(64) static u8 rings[4 * 16 + 4 * 64 + 8];
  doca_umem* umem = nullptr;
  ok(doca_umem_create(dev, rings, sizeof rings, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE, &umem));
  ok(doca_verbs_cq_attr_set_external_datapath_en(cq_attr, 1));
  ok(doca_verbs_qp_init_attr_set_external_datapath_en(init, 1));
  ok(doca_verbs_qp_init_attr_set_external_umem(init, umem, 64));
  doca_verbs_qp* qp = nullptr;
  ok(doca_verbs_qp_init_attr_set_send_cq(init, make_cq()));
  ok(doca_verbs_qp_init_attr_set_receive_cq(init, cqs[1]));
  EXPECT_EQ(doca_verbs_qp_create(context, init, &qp), DOCA_ERROR_INVALID_VALUE);
  ok(doca_verbs_qp_init_attr_set_external_umem(init, umem, 0));
  connect(qp = make_qp(cqs[1]), peer);
  EXPECT_EQ(post(qp, IBV_WR_SEND, piece(0, 1)), EINVAL);

  struct Send {
    mlx5_wqe_ctrl_seg control;
    mlx5_wqe_data_seg data;
    u8 rest[32];
  };
  void *sq = nullptr, *rq = nullptr, *completions = nullptr;
  u32 sends = 0, receives = 0, stride = 0, cq_size = 0, *consumer = nullptr, *arm = nullptr;
  u8 entry_size = 0;
  u64* uar = nullptr;
  doca_verbs_qp_get_wq(qp, &sq, &sends, &rq, &receives, &stride);
  doca_verbs_cq_get_wq(cqs[1], &completions, &cq_size, &entry_size);
  doca_verbs_cq_get_dbr_addr(cqs[1], &uar, &consumer, &arm);
  auto* const doorbell = static_cast<u32*>(doca_verbs_qp_get_dbr_addr(qp));
  ASSERT_EQ(std::tuple(rq, sq, doorbell),
            std::tuple(static_cast<void*>(rings), static_cast<void*>(rings + 64),
                       static_cast<void*>(rings + 320)));

  u32 taken = 0;
  const auto take = [&] {
    mlx5_cqe64& entry = static_cast<mlx5_cqe64*>(completions)[taken % cq_size];
    u8 last = 0;
    until([&] {
      last = __atomic_load_n(&entry.op_own, __ATOMIC_ACQUIRE);
      return last >> 4 != MLX5_CQE_INVALID && (last & 1) == taken / cq_size % 2;
    });
    __atomic_store_n(consumer, htobe32(++taken), __ATOMIC_RELEASE);
    return last >> 4;
  };
  for (u32 i = 0; i < 20; ++i) {
    receive(peer, piece(1000 + i * 10, 10));
    Send& send = static_cast<Send*>(sq)[i % sends];
    mlx5dv_set_ctrl_seg(&send.control, i, MLX5_OPCODE_SEND, 0, doca_verbs_qp_get_qpn(qp),
                        MLX5_WQE_CTRL_CQ_UPDATE, 2, 0, 0);
    mlx5dv_set_data_seg(&send.data, 10, mr->lkey, piece(i * 10, 0).addr);
    __atomic_store_n(&doorbell[MLX5_SND_DBR], htobe32(i + 1), __ATOMIC_RELEASE);
    std::memcpy(doca_verbs_qp_get_uar_addr(qp), &send, 8);
    EXPECT_EQ(take(), MLX5_CQE_REQ);
    next(cqs[0]);

    mlx5dv_set_data_seg(&static_cast<mlx5_wqe_data_seg*>(rq)[i % receives], 10, mr->lkey,
                        piece(2000 + i * 10, 0).addr);
    __atomic_store_n(&doorbell[MLX5_RCV_DBR], htobe32(i + 1), __ATOMIC_RELEASE);
    EXPECT_EQ(post(peer, IBV_WR_SEND, piece(1000 + i * 10, 10)), 0);
    EXPECT_EQ(take(), MLX5_CQE_RESP_SEND);
    next(cqs[0]);
  }
  ok(doca_umem_destroy(umem));
  expect_copy(1000, 0, 200);
  expect_copy(2000, 0, 200);
}

TEST_F(Verbs, ReachesDocaRdmaThroughTheConnectionDetails) {
  Peer peer(1);
  ibv_pd* peer_pd = nullptr;
  ok(doca_rdma_bridge_get_dev_pd(peer.dev, &peer_pd));
  ibv_mr* const peer_mr = ibv_reg_mr(peer_pd, peer.memory.data(), 4000, IBV_ACCESS_REMOTE_READ);
  const Bytes exported = export_connection(peer.start());
  softdpa_conn_info info{};
  ok(softdpa_conn_info_unpack(exported.data(), exported.size(), &info));
  const doca_verbs_gid own = doca_verbs_ah_attr_get_gid(address);
  ok(doca_verbs_ah_attr_set_gid(address, std::bit_cast<doca_verbs_gid>(info.gid)));
  ok(doca_verbs_qp_attr_set_rq_psn(attr, info.psn));
  ok(doca_verbs_qp_attr_set_sq_psn(attr, 0xffffff));
  doca_verbs_qp* const qp = make_qp(make_cq());
  connect_to(qp, info.qpn);

  info = {.qpn = doca_verbs_qp_get_qpn(qp), .psn = 0xffffff, .mtu_bytes = 1024};
  std::ranges::copy(own.raw, info.gid);
  u8 blob[64];
  size_t size = sizeof blob;
  ok(softdpa_conn_info_pack(&info, blob, &size));
  ok(doca_rdma_connect(peer.rdma, blob, size, peer.connection));
  receive(qp, piece(0, 4000));
  peer.task(KIND(send), peer.connection, peer.buffer(9, 4000, 4000));
  ok(peer.run());
  next(cqs[0]);

  ibv_sge into = piece(5000, 4000);
  ibv_send_wr read{.sg_list = &into,
                   .num_sge = 1,
                   .opcode = IBV_WR_RDMA_READ,
                   .wr = {.rdma = {reinterpret_cast<u64>(peer_mr->addr), peer_mr->rkey}}};
  EXPECT_EQ(doca_verbs_bridge_post_send(qp, &read, nullptr), 0);
  next(cqs[0]);
  std::ranges::copy(peer.bytes(9, 4000), &expected[0]);
  std::ranges::copy(peer.bytes(0, 4000), &expected[5000]);
  EXPECT_EQ(ibv_dereg_mr(peer_mr), 0);
}

TEST_F(Verbs, ADeviceAndADomainLeadToEachOther) {
  doca_dev* opened = nullptr;
  ibv_pd* found = nullptr;
  ok(doca_verbs_pd_as_doca_dev(pd, &opened));
  ok(doca_rdma_bridge_get_dev_pd(opened, &found));
  EXPECT_EQ(found, mr->pd);
  ok(doca_dev_close(opened));

  doca_verbs_pd* imported = nullptr;
  ok(doca_verbs_bridge_verbs_pd_import(found, &imported));
  ok(doca_verbs_qp_init_attr_set_pd(init, imported));
  doca_verbs_qp* const qp = make_qp(make_cq());
  connect_to(qp, doca_verbs_qp_get_qpn(qp));
  EXPECT_EQ(post(qp, IBV_WR_RDMA_WRITE, piece(0, 9), 100), 0);
  next(cqs[0]);
  expect_copy(100, 0, 9);
  EXPECT_EQ(doca_verbs_pd_destroy(imported), DOCA_ERROR_IN_USE);
  ok(doca_verbs_qp_destroy(qp));
  qps.clear();
  ok(doca_verbs_pd_destroy(imported));
}

}  // namespace
}  // namespace softdpa::test
