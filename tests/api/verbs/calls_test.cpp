// libibverbs within one process.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/mman.h>

#include <csignal>
#include <numeric>
#include <span>
#include <thread>

#include "verbs_rig.h"

namespace softdpa::test {
namespace {

TEST(Verbs, ALengthWithItsTopBitSetIsTooLong) {
  for (const u32 length : {0x80000000U, 0x8000000cU, 0xffffffffU}) {
    const Verbs verbs;
    ASSERT_EQ(connect_qp(verbs.qp, verbs.qp->qp_num), 0);
    verbs.post(IBV_WR_RDMA_WRITE, {verbs.card().address, length, verbs.mr->lkey}, verbs.card());
    EXPECT_EQ(verbs.next().status, IBV_WC_LOC_LEN_ERR) << length;
  }
}

TEST(Verbs, UnmappedMemoryIsAnErrorInAThreadThatBlocksSignals) {
  const Verbs verbs;
  ASSERT_EQ(connect_qp(verbs.qp, verbs.qp->qp_num), 0);
  void* const page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const ibv_mr* const region = ibv_reg_mr(verbs.pd, page, 4096, 0);
  mprotect(page, 4096, PROT_NONE);
  std::thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    verbs.post(IBV_WR_RDMA_WRITE, {reinterpret_cast<u64>(page), 64, region->lkey}, verbs.card());
    EXPECT_EQ(verbs.next().status, IBV_WC_LOC_PROT_ERR);
  }).join();
}

struct Loopback : testing::Test {
  Loopback() {
    connect_qp(left.qp, right.qp->qp_num);
    connect_qp(right.qp, left.qp->qp_num);
  }
  Verbs left;
  Verbs right;
};

TEST_F(Loopback, WrCallsPostAllOrNothing) {
  left.memory[0] = 10;
  left.memory[2] = 11;
  right.receive(right.words(4, 2));
  ibv_qp_ex* const qp = ibv_qp_to_qp_ex(left.qp);
  const auto [peer, key, address] = right.card();
  u64 word = 5;
  const auto add_one = [&](u64 to) {
    ibv_wr_atomic_fetch_add(qp, key, to, 1);
    ibv_wr_set_sge(qp, left.mr->lkey, left.words(8, 1).addr, 8);
  };
  ibv_wr_start(qp);
  add_one(address + 8);
  ibv_wr_abort(qp);
  ibv_wr_start(qp);
  for (int i = 0; i < 100; ++i) add_one(address + 8);
  EXPECT_EQ(ibv_wr_complete(qp), ENOMEM);

  ibv_wr_start(qp);
  ibv_wr_rdma_write(qp, key, address);
  ibv_wr_set_inline_data(qp, &word, sizeof word);
  word = 0;
  add_one(address);
  ibv_wr_send_imm(qp, htonl(77));
  const ibv_sge pieces[] = {left.words(2, 1), left.words(0, 1)};
  ibv_wr_set_sge_list(qp, 2, pieces);
  ASSERT_EQ(ibv_wr_complete(qp), 0);
  for (const auto opcode : {IBV_WC_RDMA_WRITE, IBV_WC_FETCH_ADD, IBV_WC_SEND})
    EXPECT_EQ(left.next().opcode, opcode);
  EXPECT_EQ(right.next().imm_data, htonl(77));
  EXPECT_THAT(std::span(right.memory).first(7), testing::ElementsAre(6, 0, 0, 0, 11, 10, 0));
  EXPECT_EQ(left.memory[8], 5);
}

TEST_F(Loopback, ChannelsAreRealDescriptors) {
  const auto readable = [](int fd, int milliseconds) {
    pollfd entry{fd, POLLIN};
    return poll(&entry, 1, milliseconds) == 1;
  };
  ibv_cq* cq = nullptr;
  void* context = nullptr;
  fcntl(left.channel->fd, F_SETFL, O_NONBLOCK);
  ibv_req_notify_cq(left.cq, 0);
  EXPECT_EQ(ibv_get_cq_event(left.channel, &cq, &context), -1);
  EXPECT_EQ(errno, EAGAIN);

  left.post(IBV_WR_RDMA_WRITE, left.words(0, 1), {});
  ASSERT_TRUE(readable(left.channel->fd, 60'000));
  ASSERT_EQ(ibv_get_cq_event(left.channel, &cq, &context), 0);
  EXPECT_EQ(context, &left);
  EXPECT_FALSE(readable(left.channel->fd, 0));
  ibv_ack_cq_events(cq, 1);
  EXPECT_EQ(left.next().status, IBV_WC_REM_ACCESS_ERR);

  ibv_async_event event{};
  ASSERT_TRUE(readable(right.context->async_fd, 0));
  ASSERT_EQ(ibv_get_async_event(right.context, &event), 0);
  EXPECT_EQ(event.event_type, IBV_EVENT_QP_ACCESS_ERR);
  EXPECT_EQ(event.element.qp, right.qp);
  ibv_ack_async_event(&event);
  EXPECT_EQ(ibv_destroy_qp(right.qp), 0);
}

TEST_F(Loopback, MistakesAreRefused) {
  EXPECT_EQ(ibv_reg_mr(left.pd, reinterpret_cast<void*>(4096), 1, 0), nullptr);
  EXPECT_EQ(errno, EFAULT);
  EXPECT_EQ(ibv_dealloc_pd(left.pd), EBUSY);
  EXPECT_EQ(ibv_destroy_cq(left.cq), EBUSY);
  EXPECT_EQ(ibv_attach_mcast(left.qp, nullptr, 0), EOPNOTSUPP);
  ibv_qp_attr attributes{IBV_QPS_RTR};
  EXPECT_EQ(ibv_modify_qp(left.qp, &attributes, IBV_QP_STATE), EINVAL);
  EXPECT_EQ(ibv_dereg_mr(left.mr), 0);
  EXPECT_EQ(ibv_dereg_mr(left.mr), EINVAL);
}

}  // namespace
}  // namespace softdpa::test
