// What other processes do to a program on libibverbs and librdmacm.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <numeric>
#include <thread>

#include "verbs_rig.h"

namespace softdpa::test {
namespace {

/// A forked child, with a page that both can write. It is killed at the end of the scope.
class Peer : Pinned {
 public:
  struct Shared {
    std::atomic<u32> step;
    Verbs::Card parent;
    Verbs::Card child;
    void await(u32 wanted) const {
      while (step < wanted) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };

  /// The child connects a queue pair to `parent`'s, and exits with 0 if `body` returns true.
  Peer(Verbs& parent, const std::function<bool(Verbs&, Shared&)>& body, u8 timeout = 14,
       u32 connect_at_step = 1)
      : shared(*static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    shared.parent = parent.card();
    pid_ = fork();
    if (pid_ == 0) {
      alarm(200);
      Verbs own(parent.memory.size());
      shared.child = own.card();
      connect_qp(own.qp, shared.parent.qp);
      shared.step = 1;
      _exit(body(own, shared) ? 0 : 1);
    }
    shared.await(connect_at_step);
    EXPECT_EQ(connect_qp(parent.qp, shared.child.qp, timeout), 0);
  }
  ~Peer() {
    if (pid_ != 0) kill_now();
  }

  void send_signal(int number) const { kill(pid_, number); }
  int wait() {
    int status = -1;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }
  void kill_now() {
    send_signal(SIGKILL);
    wait();
  }

  Shared& shared;

 private:
  pid_t pid_;
};

bool sleep_for_ever(Verbs&, Peer::Shared&) {
  return pause() == 0;
}

TEST(Processes, AWriteLandsWhileItsTargetSpinsOutsideTheLibrary) {
  Verbs verbs(300'000);
  Peer peer(verbs, [](Verbs& own, Peer::Shared& shared) {
    for (u32 i = 0; i < 1000; ++i) {  // As if it were one that polls.
      ibv_wc unused;
      ibv_poll_cq(own.cq, 1, &unused);
    }
    while (std::atomic_ref(own.memory.back()).load() == 0) continue;
    std::vector<u64> expected(own.memory.size());
    std::iota(expected.begin(), expected.end(), 1);
    const bool same = own.memory == expected;
    shared.await(2);
    return same;
  });
  std::iota(verbs.memory.begin(), verbs.memory.end(), 1);
  verbs.post(IBV_WR_RDMA_WRITE, verbs.words(0, 300'000), peer.shared.child);
  EXPECT_EQ(verbs.next().status, IBV_WC_SUCCESS);
  peer.shared.step = 2;
  EXPECT_EQ(peer.wait(), 0);
}

TEST(Processes, APeerKilledInMidTransferGivesRetryExceededEvenWithNoTimeout) {
  for (const ibv_wr_opcode opcode : {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ}) {
    Verbs verbs(MiB);
    Peer peer(verbs, sleep_for_ever, 0);
    verbs.post(opcode, verbs.words(0, MiB), peer.shared.child);
    EXPECT_EQ(verbs.next().status, IBV_WC_SUCCESS);
    verbs.post(opcode, verbs.words(0, MiB), peer.shared.child);
    peer.kill_now();
    verbs.post(opcode, verbs.words(0, MiB), peer.shared.child);
    ibv_wc_status status = verbs.next().status;
    if (status == IBV_WC_SUCCESS) status = verbs.next().status;
    EXPECT_EQ(status, IBV_WC_RETRY_EXC_ERR);
  }
}

TEST(Processes, APeerThatIsStoppedIsWaitedFor) {
  Verbs verbs(MiB);
  Peer peer(verbs, sleep_for_ever, 8);
  peer.send_signal(SIGSTOP);
  verbs.post(IBV_WR_RDMA_WRITE, verbs.words(0, MiB), peer.shared.child);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  peer.send_signal(SIGCONT);
  EXPECT_EQ(verbs.next().status, IBV_WC_SUCCESS);
}

TEST(Processes, ForkAndSystemDoNoHarm) {
  Verbs verbs;
  Peer peer(verbs, sleep_for_ever);
  verbs.post(IBV_WR_RDMA_WRITE, verbs.words(0, 1024), peer.shared.child);
  // NOLINTNEXTLINE(bugprone-command-processor)
  EXPECT_EQ(std::system("! ls -l /proc/self/fd | grep softdpa-[lc]"), 0);
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = verbs.post(IBV_WR_RDMA_WRITE, {}, peer.shared.child) == EINVAL &&
                         ibv_alloc_pd(verbs.context) == nullptr;
    _exit(refused && ibv_close_device(verbs.context) == 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  verbs.post(IBV_WR_RDMA_READ, verbs.words(0, 1024), peer.shared.child);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(verbs.next().status, IBV_WC_SUCCESS);
}

TEST(Processes, AChildLeavesItsParentsEventsAndDeviceMemoryAlone) {
  Verbs verbs;
  ASSERT_EQ(connect_qp(verbs.qp, verbs.qp->qp_num), 0);
  ibv_alloc_dm_attr size{.length = 8};
  ibv_dm* const memory = ibv_alloc_dm(verbs.context, &size);
  ibv_req_notify_cq(verbs.cq, 0);
  verbs.post(IBV_WR_RDMA_WRITE, verbs.words(1, 1), verbs.card());
  pollfd channel{verbs.channel->fd, POLLIN};
  ASSERT_EQ(poll(&channel, 1, -1), 1);

  const pid_t child = fork();
  if (child == 0) {
    ibv_destroy_qp(verbs.qp);
    ibv_destroy_cq(verbs.cq);
    _exit(ibv_memcpy_to_dm(memory, 0, "children", 8) == EINVAL ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(poll(&channel, 1, 0), 1);
}

// The folder's permissions keep other users out. Here the peer becomes another user after it has
// opened the folder, which shows that the links themselves check too.
TEST(Processes, OfTwoUsersDoNotConnect) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can be two users";
  Verbs verbs;
  Peer peer(
      verbs,
      [](Verbs& own, Peer::Shared& shared) {
        const bool changed = seteuid(65534) == 0;
        shared.step = 2;
        shared.await(3);
        return changed && own.memory[0] == 0;
      },
      8, 2);
  verbs.memory[0] = 1;
  verbs.post(IBV_WR_RDMA_WRITE, verbs.words(0, 1), peer.shared.child);
  EXPECT_EQ(verbs.next().status, IBV_WC_RETRY_EXC_ERR);
  peer.shared.step = 3;
  EXPECT_EQ(peer.wait(), 0);
}

TEST(Processes, ADeadPeerDisconnects) {
  rdma_event_channel* const channel = rdma_create_event_channel();
  rdma_cm_id* listener = nullptr;
  rdma_create_id(channel, &listener, nullptr, RDMA_PS_TCP);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  ASSERT_EQ(rdma_bind_addr(listener, reinterpret_cast<sockaddr*>(&address)), 0);
  address.sin_port = rdma_get_src_port(listener);
  rdma_listen(listener, 1);
  EXPECT_STREQ(listener->verbs->device->name, "mlx5_0");
  const ibv_qp_init_attr shape{.cap = {1, 1, 1, 1}, .qp_type = IBV_QPT_RC};
  ibv_qp_init_attr attributes = shape;

  const pid_t child = fork();
  if (child == 0) {
    rdma_cm_id* id = nullptr;
    rdma_addrinfo info{.ai_qp_type = IBV_QPT_RC,
                       .ai_port_space = RDMA_PS_TCP,
                       .ai_dst_addr = reinterpret_cast<sockaddr*>(&address)};
    _exit(rdma_create_ep(&id, &info, nullptr, &attributes) != 0 || rdma_connect(id, nullptr) != 0);
  }
  rdma_cm_id* id = nullptr;
  for (const auto expected :
       {RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_ESTABLISHED, RDMA_CM_EVENT_DISCONNECTED}) {
    rdma_cm_event* event = nullptr;
    ASSERT_EQ(rdma_get_cm_event(channel, &event), 0);
    ASSERT_EQ(event->event, expected);
    id = event->id;
    rdma_ack_cm_event(event);
    if (id->qp != nullptr) continue;
    ASSERT_EQ(rdma_create_qp(id, nullptr, &attributes), 0);
    ASSERT_EQ(rdma_accept(id, nullptr), 0);
  }
  waitpid(child, nullptr, 0);
  rdma_destroy_ep(id);
  rdma_destroy_id(listener);
  rdma_destroy_event_channel(channel);
}

}  // namespace
}  // namespace softdpa::test
