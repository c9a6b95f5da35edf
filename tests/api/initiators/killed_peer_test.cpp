// The peer is a child process, which is killed while data streams to it.
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "rig.h"

namespace softdpa::test {
namespace {

class KilledPeer : public Initiators {
 protected:
  struct Offer {
    std::array<u8, 128> details;
    u64 address;
    u32 key;

    Bytes blob() const { return {details.begin(), details.end()}; }
  };

  /// Both processes return from this, before either has touched softdpa.
  void SetUp() override {
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    child_ = fork();
    socket_ = ends[is_peer()];
    close(ends[!is_peer()]);
    if (!is_peer()) return Initiators::SetUp();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    device = open_device(0);
    open_verbs();
  }

  void TearDown() override {
    if (is_peer()) _exit(1);
    take_reports();
    Initiators::TearDown();
  }

  bool is_peer() const { return child_ == 0; }

  Offer swap(const Bytes& details, const Area& memory) const {
    Offer offer{{}, memory.at(0), memory.key};
    std::ranges::copy(details, offer.details.begin());
    EXPECT_EQ(send(socket_, &offer, sizeof offer, 0), sizeof offer);
    EXPECT_EQ(recv(socket_, &offer, sizeof offer, 0), sizeof offer);
    return offer;
  }

  /// Only the parent returns, once the peer is ready.
  void leave_peer_serving(const Area& memory) const {
    swap({}, memory);
    while (is_peer()) pause();
  }

  void kill_peer() const {
    ASSERT_EQ(kill(child_, SIGKILL), 0);
    ASSERT_EQ(waitpid(child_, nullptr, 0), child_);
  }

  /// Returns a write of a mebibyte to the peer.
  request connect_rdmi(Datapath datapath) {
    const Area& memory = make_area(MiB);
    end = make_end(is_peer() ? Datapath::host : datapath);
    const Offer peer = swap(end.details(), memory);
    end.connect(peer.blob());
    end.start();
    leave_peer_serving(memory);
    return {write_op, MiB, memory.at(0), peer.address, memory.key, peer.key};
  }

  /// Endpoint 1 leads to another channel of this process, which lives on.
  GpiEnd connect_gpi() {
    const GpiEnd own = make_gpi({.endpoints = 2, .ring_slots = 4, .in_flight = 4, .memory = MiB});
    connect(own, 1, make_gpi(), 0);
    const Offer peer = swap(own.details(), *own.memory);
    own.connect(0, peer.blob(), peer.address, MiB, peer.key);
    leave_peer_serving(*own.memory);
    return own;
  }

  RdmiEnd end;

 private:
  pid_t child_ = -1;
  int socket_ = -1;
};

TEST_F(KilledPeer, EndsAKernelsWaitsForSendsAndReceives) {
  const request what = connect_rdmi(Datapath::dpa);
  const u64 state = allocate(sizeof(stream));
  write(state, stream{what, call(get_qp, end.poster_handle(), end.connection_handle()), end.sends,
                      end.receives});
  doca_sync_event* const done = make_event();
  launch(done, 1, stream_writes, state);
  until([&] { return read<stream>(state).written > 3; });
  kill_peer();
  wait_for(done, 1);
  EXPECT_EQ(read<stream>(state).send_end, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_EQ(read<stream>(state).receive_end, DOCA_DPA_DEV_COMP_RECV_ERR);
}

TEST_F(KilledPeer, EndsTheHostsWaitsForEveryRequest) {
  request what = connect_rdmi(Datapath::host);
  what.opcode = send_op;
  what.length = 8;
  for (u64 id = 0; id < 12; ++id) end.post(what, id);  // The peer's window takes four.
  for (int id = 0; id < 4; ++id) EXPECT_EQ(next_completion(end.send_cq).status, IBV_WC_SUCCESS);
  kill_peer();
  EXPECT_EQ(next_completion(end.send_cq).status, IBV_WC_RETRY_EXC_ERR);
  for (int id = 5; id < 12; ++id)
    EXPECT_EQ(next_completion(end.send_cq).status, IBV_WC_WR_FLUSH_ERR);
  EXPECT_EQ(next_completion(end.receive_cq).status, IBV_WC_WR_FLUSH_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("the peer's process has ended"));
}

TEST_F(KilledPeer, EndsAWaitForAMessageWithNothingInFlight) {
  connect_rdmi(Datapath::dpa);
  kill_peer();
  EXPECT_EQ(next_element(end.receives).type, DOCA_DPA_DEV_COMP_RECV_ERR);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("warning: peer-gone"), HasSubstr("which died")));
}

/// Each thread is in another kind of wait. All but the last also wait for room in the ring.
__global__ void wait_in_every_way(doca_gpu_gpi_channel* ring, doca_error_t* results) {
  doca_error_t& result = results[threadIdx.x];
  for (u64 round = 1; result == DOCA_SUCCESS; ++round) {
    if (threadIdx.x == 0) {
      softdpa_gpi_dev_put(ring, 0, 0, 0, 0, 0, MiB / 2, {.counter = 0, .signal = 0});
      result = softdpa_gpi_dev_wait_counter(ring, 0, round);
    } else if (threadIdx.x == 1) {
      for (int i = 0; i < 16; ++i) softdpa_gpi_dev_get(ring, 0, 0, MiB / 2, 0, MiB / 2, 64 * KiB);
      result = softdpa_gpi_dev_flush(ring, 0);
    } else {
      result = softdpa_gpi_dev_wait_signal(ring, 0, 1);
    }
  }
}

TEST_F(KilledPeer, EndsEveryWaitOfAGpuKernel) {
  const GpiEnd own = connect_gpi();
  std::array<doca_error_t, 3> results{};
  std::jthread kernel(
      [&] { EXPECT_OK(softdpa_gpu_launch(1, 3, wait_in_every_way, own.ring, results.data())); });
  until([&] { return softdpa_gpi_dev_read_counter(own.ring, 0) > 3; });
  kill_peer();
  kernel.join();
  EXPECT_THAT(results, testing::Each(DOCA_ERROR_DRIVER));
  EXPECT_EQ(doca_gpi_channel_get_error_state(own.channel), DOCA_ERROR_DRIVER);
  EXPECT_OK(softdpa_gpi_dev_flush(own.ring, 1));
}

TEST_F(KilledPeer, EndsAWaitForASignalWithNothingInFlight) {
  const GpiEnd own = connect_gpi();
  kill_peer();
  EXPECT_EQ(softdpa_gpi_dev_wait_signal(own.ring, 0, 1), DOCA_ERROR_DRIVER);
}

}  // namespace
}  // namespace softdpa::test
