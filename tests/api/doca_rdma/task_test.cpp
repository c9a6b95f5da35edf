#include <doca_sync_event.h>
#include <poll.h>

#include "peer.h"

namespace softdpa::test {
namespace {

/// Each test compares all of both memories with what they should have become.
class RdmaTasks : public testing::Test {
 protected:
  void connect() { connect_peers(a.start(), b.start()); }
  void TearDown() override {
    EXPECT_TRUE(a.memory == expected_a);
    EXPECT_TRUE(b.memory == expected_b);
  }
  static void put(Bytes& memory, size_t offset, const Bytes& bytes) {
    std::ranges::copy(bytes, &memory[offset]);
  }
  static void put(Bytes& memory, size_t offset, u64 word) {
    std::memcpy(&memory[offset], &word, sizeof word);
  }

  Peer a{0};
  Peer b{1};
  Bytes expected_a = a.memory;
  Bytes expected_b = b.memory;
};

TEST_F(RdmaTasks, ASendIsAppendedToTheReceiveBuffer) {
  connect();
  doca_buf* const into = b.buffer(100, 70000, 5);
  auto* const receive = b.receive(into);
  a.task(KIND(send), a.connection, a.buffer(3, 69000, 66001));
  ok(a.run());
  ok(b.wait_for(b.tasks.back()));
  EXPECT_EQ(doca_rdma_task_receive_get_result_opcode(receive), DOCA_RDMA_OPCODE_RECV_SEND);
  EXPECT_EQ(doca_rdma_task_receive_get_result_len(receive), 66001);
  EXPECT_EQ(doca_rdma_task_receive_get_result_rdma_connection(receive), b.connection);
  EXPECT_EQ(data_length(into), 66006);
  put(expected_b, 105, a.bytes(3, 66001));
}

TEST_F(RdmaTasks, ABufferThatIsReleasedInFlightIsNotGivenOutAgain) {
  connect();
  doca_buf* const into = b.buffer(0, 64, 0);
  b.receive(into);
  ok(doca_buf_dec_refcount(into, nullptr));
  doca_buf* const other = b.buffer(4096, 64, 0);
  EXPECT_NE(other, into);
  a.task(KIND(send), a.connection, a.buffer(0, 8, 8));
  ok(a.run());
  ok(b.wait_for(b.tasks.back()));
  EXPECT_EQ(data_length(other), 0);
  EXPECT_EQ(b.buffer(0, 1, 0), into);
  put(expected_b, 0, a.bytes(0, 8));
}

TEST_F(RdmaTasks, AnMmapServesOnlyItsOwnDevices) {
  Peer c{0};
  Peer d{1};
  connect();
  connect_peers(c.start(), d.start());
  testing::internal::CaptureStderr();
  b.receive(b.buffer(0, 8, 0));
  doca_buf* const foreign = a.foreign_buffer(b, 8, 8);
  a.task(KIND(send), a.connection, foreign);
  EXPECT_EQ(a.run(), DOCA_ERROR_IO_FAILED);
  // The peer's device does not have this memory.
  c.task(KIND(write), c.connection, c.buffer(0, 8, 8), c.buffer_of(a, 0, 8, 0));
  EXPECT_EQ(c.run(), DOCA_ERROR_IO_FAILED);
  const std::string notes = testing::internal::GetCapturedStderr();
  EXPECT_NE(notes.find("an mmap that the QP's device was not added to"), std::string::npos)
      << notes;
  ok(doca_buf_dec_refcount(foreign, nullptr));
}

TEST_F(RdmaTasks, ListsAreGatheredAndScattered) {
  ok(doca_rdma_set_max_send_buf_list_len(a.rdma, 2));
  ok(doca_rdma_task_receive_set_dst_buf_list_len(b.rdma, 2));
  connect();
  doca_buf* const into = b.buffer(0, 10, 0);
  doca_buf* const rest = b.buffer(500, 100, 0);
  ok(doca_buf_chain_list(into, rest));
  b.receive(into);
  doca_buf* const from = a.buffer(1000, 30, 30);
  ok(doca_buf_chain_list(from, a.buffer(0, 20, 7)));
  a.task(KIND(send), a.connection, from);
  ok(a.run());
  ok(b.wait_for(b.tasks.back()));
  EXPECT_EQ(data_length(rest), 27);
  put(expected_b, 0, a.bytes(1000, 10));
  put(expected_b, 500, a.bytes(1010, 20));
  put(expected_b, 520, a.bytes(0, 7));

  ok(doca_buf_chain_list(from, a.buffer(50, 1, 1)));
  EXPECT_EQ(a.submit(), DOCA_ERROR_INVALID_VALUE);
}

TEST_F(RdmaTasks, ImmediatesArriveUnchangedAndNeedNoBuffers) {
  connect();
  auto* const first = b.receive(nullptr);
  auto* const second = b.receive(nullptr);
  doca_buf* const unused = b.buffer(0, 64, 0);
  auto* const third = b.receive(unused);
  a.task(KIND(send_imm), a.connection, nullptr, 0x01020304);
  ok(a.run());
  a.task(KIND(write_imm), a.connection, nullptr, nullptr, 7);
  ok(a.run());
  a.task(KIND(write_imm), a.connection, a.buffer(9, 50, 50), a.buffer_of(b, 200, 50, 0), 0xabcd);
  ok(a.run());
  ok(b.wait_for(b.tasks.back()));
  EXPECT_EQ(doca_rdma_task_receive_get_result_opcode(first), DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM);
  EXPECT_EQ(doca_rdma_task_receive_get_result_immediate_data(first), 0x01020304);
  EXPECT_EQ(doca_rdma_task_receive_get_result_opcode(second), DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM);
  EXPECT_EQ(doca_rdma_task_receive_get_result_immediate_data(third), 0xabcd);
  EXPECT_EQ(doca_rdma_task_receive_get_result_len(third), 50);
  EXPECT_EQ(data_length(unused), 0);
  put(expected_b, 200, a.bytes(9, 50));
}

TEST_F(RdmaTasks, WritesAndReadsAppendToTheirDestinations) {
  ok(doca_rdma_set_mtu(b.rdma, DOCA_MTU_SIZE_256_BYTES));
  connect();
  doca_buf* const target = a.buffer_of(b, 1, 20002, 2);
  a.task(KIND(write), a.connection, a.buffer(0, 10000, 10000), target);
  ok(a.run());
  ok(a.run());
  EXPECT_EQ(data_length(target), 20002);
  EXPECT_EQ(a.submit(), DOCA_ERROR_INVALID_VALUE);
  put(expected_b, 3, a.bytes(0, 10000));
  put(expected_b, 10003, a.bytes(0, 10000));

  doca_buf* const into = a.buffer(50000, 9000, 1000);
  auto* const read = a.task(KIND(read), a.connection, a.buffer_of(b, 70000, 6000, 5000), into);
  ok(a.run());
  EXPECT_EQ(doca_rdma_task_read_get_result_len(read), 5000);
  ok(a.run());
  EXPECT_EQ(doca_rdma_task_read_get_result_len(read), 3000);
  EXPECT_EQ(data_length(into), 9000);
  put(expected_a, 51000, b.bytes(70000, 5000));
  put(expected_a, 56000, b.bytes(70000, 3000));
}

TEST_F(RdmaTasks, AtomicsGiveTheOldValue) {
  connect();
  put(b.memory, 64, 40);
  doca_buf* const word = a.buffer_of(b, 64, 8, 8);
  doca_buf* const results = a.buffer(0, 24, 0);
  a.task(KIND(atomic_fetch_add), a.connection, word, results, 2);
  ok(a.run());
  auto* const swap = a.task(KIND(atomic_cmp_swp), a.connection, word, results, 41, 1);
  ok(a.run());
  doca_rdma_task_atomic_cmp_swp_set_cmp_data(swap, 42);
  doca_rdma_task_atomic_cmp_swp_set_swap_data(swap, 1ULL << 40);
  ok(a.run());
  EXPECT_EQ(a.submit(), DOCA_ERROR_INVALID_VALUE);
  put(expected_a, 0, 40);
  put(expected_a, 8, 42);
  put(expected_a, 16, 42);
  put(expected_b, 64, 1ULL << 40);
}

TEST_F(RdmaTasks, ARemoteEventIsSetAddedToAndRead) {
  connect();
  doca_sync_event* event = nullptr;
  ok(doca_sync_event_create(&event));
  ok(doca_sync_event_add_publisher_location_remote_net(event));
  ok(doca_sync_event_add_subscriber_location_cpu(event, b.dev));
  ok(doca_sync_event_start(event));
  const u8* descriptor = nullptr;
  size_t size = 0;
  doca_sync_event_remote_net* remote = nullptr;
  ok(doca_sync_event_export_to_remote_net(event, &descriptor, &size));
  ok(doca_sync_event_remote_net_create_from_export(a.dev, descriptor, size, &remote));

  put(a.memory, 0, 1000);
  a.task(KIND(remote_net_sync_event_notify_set), a.connection, remote, a.buffer(0, 8, 8));
  ok(a.submit());
  ok(doca_sync_event_wait_gt(event, 999, UINT64_MAX));
  a.task(KIND(remote_net_sync_event_notify_add), a.connection, remote, a.buffer(8, 8, 0), 5);
  ok(a.run());
  ok(doca_sync_event_update_add(event, 1, nullptr));
  a.task(KIND(remote_net_sync_event_get), a.connection, remote, a.buffer(16, 100, 0));
  ok(a.run());
  put(expected_a, 0, 1000);
  put(expected_a, 8, 1000);
  put(expected_a, 16, 1006);
  ok(doca_sync_event_remote_net_destroy(remote));
  ok(doca_sync_event_destroy(event));
}

TEST_F(RdmaTasks, AFullQueueRefusesAndLosesNothing) {
  ok(doca_rdma_set_send_queue_size(a.rdma, 3));
  ok(doca_rdma_set_recv_queue_size(b.rdma, 4));
  connect();
  for (size_t round = 0; round < 50; ++round) {
    const size_t base = round * 400;
    for (size_t i = 0; i <= 4; ++i) {
      a.task(KIND(send), a.connection, a.buffer(base + i * 100, 100, 100));
      EXPECT_EQ(a.submit(), i < 4 ? DOCA_SUCCESS : DOCA_ERROR_FULL);
    }
    for (size_t i = 0; i <= 4; ++i) {  // The sends have been waiting for these.
      b.task(KIND(receive), b.buffer(base + i * 100, 100, 0));
      EXPECT_EQ(b.submit(), i < 4 ? DOCA_SUCCESS : DOCA_ERROR_FULL);
    }
    ok(a.wait_for(a.tasks[3]));
    ok(b.wait_for(b.tasks[3]));
    a.free_tasks();
    b.free_tasks();
  }
  put(expected_b, 0, a.bytes(0, 20000));
}

TEST_F(RdmaTasks, WhatIsNotTheContextsOwnIsRefused) {
  connect();
  a.task(KIND(send), b.connection, nullptr);
  EXPECT_EQ(a.submit(), DOCA_ERROR_INVALID_VALUE);
  a.task(KIND(write), a.connection, a.buffer_of(b, 0, 8, 8), a.buffer(0, 8, 0));
  EXPECT_EQ(a.submit(), DOCA_ERROR_INVALID_VALUE);
  a.task(KIND(remote_net_sync_event_get), a.connection, nullptr, a.buffer(0, 8, 0));
  EXPECT_EQ(doca_task_try_submit(a.tasks.back()), DOCA_ERROR_INVALID_VALUE);
}

TEST_F(RdmaTasks, ARefusedWriteFailsItsConnectionOnly) {
  ok(doca_rdma_set_permissions(b.rdma, DOCA_ACCESS_FLAG_RDMA_READ));
  for (Peer* peer : {&a, &b}) ok(doca_rdma_set_max_num_connections(peer->rdma, 2));
  connect();
  doca_buf* const target = a.buffer_of(b, 0, 64, 0);
  a.task(KIND(write), a.connection, a.buffer(0, 8, 8), target);
  EXPECT_EQ(a.run(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(data_length(target), 0);
  auto* const read = a.task(KIND(read), a.connection, a.buffer_of(b, 0, 8, 8), a.buffer(0, 8, 0));
  EXPECT_EQ(a.run(), DOCA_ERROR_IO_FAILED);

  connect_peers(a, b);
  doca_rdma_task_read_set_rdma_connection(read, a.connection);
  ok(a.run());
  put(expected_a, 0, b.bytes(0, 8));
}

TEST_F(RdmaTasks, ASendThatDoesNotFitFailsAtBothEnds) {
  connect();
  b.receive(b.buffer(0, 10, 0));
  a.task(KIND(send), a.connection, a.buffer(0, 11, 11));
  EXPECT_EQ(a.run(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(b.wait_for(b.tasks.back()), DOCA_ERROR_IO_FAILED);
}

TEST_F(RdmaTasks, StoppingFlushesWhatIsInFlight) {
  connect();
  a.receive(nullptr);
  a.task(KIND(send), a.connection, nullptr);
  ok(a.submit());
  EXPECT_EQ(doca_ctx_stop(a.ctx), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(doca_rdma_destroy(a.rdma), DOCA_ERROR_IN_USE);
  ok(doca_rdma_connection_disconnect(a.connection));
  for (doca_task* task : a.tasks) EXPECT_EQ(a.wait_for(task), DOCA_ERROR_IO_FAILED);
  a.free_tasks();
  until([&] { return doca_pe_progress(a.pe) != 0 && a.state() == DOCA_CTX_STATE_IDLE; });

  ok(doca_ctx_stop(b.ctx));
  connect();
  b.receive(nullptr);
  a.task(KIND(send), a.connection, nullptr);
  ok(a.run());
}

TEST_F(RdmaTasks, ACallbackMayFreeItsTaskReadItAndStop) {
  const doca_rdma_task_send_completion_cb_t finish = [](auto* task, doca_data, doca_data context) {
    Peer& peer = *static_cast<Peer*>(context.ptr);
    peer.free_tasks();
    EXPECT_EQ(data_length(doca_rdma_task_send_get_src_buf(task)), 5);
    ok(doca_rdma_connection_disconnect(peer.connection));
    EXPECT_EQ(doca_ctx_stop(peer.ctx), DOCA_ERROR_IN_PROGRESS);
  };
  ok(doca_rdma_task_send_set_conf(a.rdma, finish, finish, 1));
  connect();
  b.receive(b.buffer(0, 5, 0));
  a.task(KIND(send), a.connection, a.buffer(0, 5, 5));
  ok(a.submit());
  until([&] { return doca_pe_progress(a.pe) != 0 && a.state() == DOCA_CTX_STATE_IDLE; });
  put(expected_b, 0, a.bytes(0, 5));
}

TEST_F(RdmaTasks, AMessageWakesASleepingEngine) {
  connect();
  b.receive(nullptr);
  pollfd descriptor{.events = POLLIN};
  ok(doca_pe_get_notification_handle(b.pe, &descriptor.fd));
  ok(doca_pe_request_notification(b.pe));
  EXPECT_EQ(poll(&descriptor, 1, 0), 0);
  a.task(KIND(send), a.connection, nullptr);
  ok(a.submit());
  EXPECT_EQ(poll(&descriptor, 1, 60000), 1);
  EXPECT_EQ(doca_pe_progress(b.pe), 1);
}

}  // namespace
}  // namespace softdpa::test
