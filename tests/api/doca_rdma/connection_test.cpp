#include <arpa/inet.h>
#include <rdma/rdma_cma.h>
#include <softdpa_conn_info.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "peer.h"

namespace softdpa::test {
namespace {

constexpr u16 server_port = 7471;

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (size_t i = 0; i < text.size(); i += 2)
    bytes.push_back(std::stoi(text.substr(i, 2), nullptr, 16));
  return bytes;
}

u32 id_of(const doca_rdma_connection* connection) {
  u32 id = UINT32_MAX;
  ok(doca_rdma_connection_get_id(connection, &id));
  return id;
}

/// Device 1 is at this address.
doca_error_t dial(Peer& client, const char* text = "127.0.0.2") {
  doca_rdma_addr* address = nullptr;
  ok(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, text, server_port, &address));
  const doca_error_t result = doca_rdma_connect_to_addr(client.rdma, address, {.u64 = 99});
  ok(doca_rdma_addr_destroy(address));
  return result;
}

void expect_delivery(Peer& from, Peer& to) {
  auto* const receive = to.receive(to.buffer(0, 5000, 0));
  from.task(KIND(send), from.connection, from.buffer(7000, 5000, 5000));
  ok(from.run());
  ok(to.wait_for(to.tasks.back()));
  EXPECT_EQ(to.bytes(0, 5000), from.bytes(7000, 5000));
  EXPECT_EQ(doca_rdma_task_receive_get_result_rdma_connection(receive), to.connection);
}

TEST(RdmaProperties, AreCheckedRoundedAndFixedByTheStart) {
  Peer peer(0);
  u32 most = 0;
  u32 size = 0;
  ok(doca_rdma_cap_get_max_send_queue_size(doca_dev_as_devinfo(peer.dev), &most));
  EXPECT_EQ(doca_rdma_set_send_queue_size(peer.rdma, most + 1), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_rdma_set_gid_index(peer.rdma, 4), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_rdma_set_transport_type(peer.rdma, DOCA_RDMA_TRANSPORT_TYPE_DC),
            DOCA_ERROR_NOT_SUPPORTED);
  ok(doca_rdma_set_send_queue_size(peer.rdma, most - 1));
  ok(doca_rdma_get_send_queue_size(peer.rdma, &size));
  EXPECT_EQ(size, most);

  // All the limits can be had at once.
  ok(doca_rdma_cap_get_max_send_buf_list_len(doca_dev_as_devinfo(peer.dev), &most));
  ok(doca_rdma_set_max_send_buf_list_len(peer.rdma, most));
  ok(doca_rdma_task_receive_set_dst_buf_list_len(peer.rdma, most));
  ok(doca_rdma_cap_get_max_recv_queue_size(doca_dev_as_devinfo(peer.dev), &most));
  ok(doca_rdma_set_recv_queue_size(peer.rdma, most));
  export_connection(peer.start());
  EXPECT_EQ(doca_rdma_set_sl(peer.rdma, 1), DOCA_ERROR_BAD_STATE);
}

TEST(RdmaConnections, HaveDenseIdsAndShareOneReceiveQueue) {
  Peer server(1);
  std::deque<Peer> clients;
  std::vector<doca_rdma_connection*> accepted;
  ok(doca_rdma_set_max_num_connections(server.rdma, 3));
  server.start();
  for (u32 id = 0; id < 3; ++id) {
    ok(doca_rdma_set_gid_index(clients.emplace_back(0).rdma, id + 1));
    connect_peers(clients.back().start(), server);
    EXPECT_EQ(id_of(accepted.emplace_back(server.connection)), id);
  }
  const void* details = nullptr;
  size_t size = 0;
  EXPECT_EQ(doca_rdma_export(server.rdma, &details, &size, &server.connection), DOCA_ERROR_FULL);
  for (const u32 id : {2, 0, 1}) {
    server.connection = accepted[id];
    expect_delivery(clients[id], server);
  }
  ok(doca_rdma_connection_disconnect(accepted[1]));
  export_connection(server);
  EXPECT_EQ(id_of(server.connection), 1);
}

TEST(RdmaConnections, CallsOutOfOrderNameTheMissingOne) {
  Peer peer(0);
  const void* details = nullptr;
  size_t size = 0;
  testing::internal::CaptureStderr();
  EXPECT_EQ(doca_rdma_export(peer.rdma, &details, &size, &peer.connection), DOCA_ERROR_BAD_STATE);
  export_connection(peer.start());
  peer.task(KIND(send), peer.connection, nullptr);
  EXPECT_EQ(peer.submit(), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(doca_rdma_destroy(peer.rdma), DOCA_ERROR_IN_USE);
  EXPECT_EQ(doca_rdma_stop_listen_to_port(peer.rdma, 1), DOCA_ERROR_BAD_STATE);
  const std::string printed = testing::internal::GetCapturedStderr();
  for (const char* call :
       {"doca_ctx_start", "doca_rdma_connect", "doca_ctx_stop", "doca_rdma_start_listen_to_port"}) {
    EXPECT_NE(printed.find(std::string("call ") + call + " first"), std::string::npos) << printed;
  }
}

TEST(RdmaConnections, ASendWaitsForThePeerToConnect) {
  Peer a(0);
  Peer b(1);
  const Bytes of_a = export_connection(a.start());
  const Bytes of_b = export_connection(b.start());
  b.receive(nullptr);
  ok(doca_rdma_connect(a.rdma, of_b.data(), of_b.size(), a.connection));
  a.task(KIND(send), a.connection, nullptr);
  ok(a.submit());
  ok(doca_rdma_connect(b.rdma, of_a.data(), of_a.size(), b.connection));
  ok(a.wait_for(a.tasks.back()));
  EXPECT_EQ(doca_rdma_connect(a.rdma, of_b.data(), of_b.size(), a.connection),
            DOCA_ERROR_BAD_STATE);
}

TEST(ConnectionDetails, AnyDamageIsRefusedAndDoesNoHarm) {
  Peer a(0);
  Peer b(1);
  const Bytes of_a = export_connection(a.start());
  Bytes of_b = export_connection(b.start());
  for (size_t bit = 0; bit < 8 * of_b.size(); ++bit) {
    Bytes damaged = of_b;
    damaged[bit / 8] ^= 1 << bit % 8;
    EXPECT_EQ(doca_rdma_connect(a.rdma, damaged.data(), damaged.size(), a.connection),
              DOCA_ERROR_CONNECTION_ABORTED);
    EXPECT_EQ(doca_rdma_connect(a.rdma, of_b.data(), bit / 8, a.connection),
              DOCA_ERROR_CONNECTION_ABORTED);
  }
  of_b.resize(200);  // As in a message of a fixed size.
  ok(doca_rdma_connect(a.rdma, of_b.data(), of_b.size(), a.connection));
  ok(doca_rdma_connect(b.rdma, of_a.data(), of_a.size(), b.connection));
  expect_delivery(a, b);
}

TEST(ConnectionDetails, KeepTheirFormat) {
  const softdpa_conn_info info{{0xfe, 0x80}, 0x123456, 0xabcdef, 1024, 7};
  Bytes blob(100);
  size_t size = 0;
  EXPECT_EQ(softdpa_conn_info_pack(&info, nullptr, &size), DOCA_ERROR_TOO_BIG);
  ok(softdpa_conn_info_pack(&info, blob.data(), &size));
  blob.resize(size);
  const Bytes expected = from_hex(
      "73647061636f6e6e0001002cfe8000000000000000000000000000000012345600abcdef040000070fac1a47");
  EXPECT_EQ(blob, expected);

  const Bytes extended = from_hex(
      "73647061636f6e6e0001002ffe8000000000000000000000000000000012345600abcdef04000007010203863b06"
      "f0");
  softdpa_conn_info read{};
  ok(softdpa_conn_info_unpack(extended.data(), extended.size(), &read));
  EXPECT_EQ(std::tuple(read.gid[1], read.qpn, read.psn, read.mtu_bytes, read.lid),
            std::tuple(0x80, 0x123456, 0xabcdef, 1024, 7));
  read.mtu_bytes = 1500;
  EXPECT_EQ(softdpa_conn_info_pack(&read, blob.data(), &size), DOCA_ERROR_INVALID_VALUE);
}

class RdmaManager : public testing::Test {
 protected:
  RdmaManager() {
    client.start();
    server.start();
  }
  void request() {
    ok(doca_rdma_start_listen_to_port(server.rdma, server_port));
    ok(dial(client));
    ASSERT_EQ(server.next_event(), "request");
  }

  Peer client{0};
  Peer server{1};
};

TEST_F(RdmaManager, ConnectsCarriesDataAndTellsOfTheEnd) {
  request();
  doca_rdma_addr* address = nullptr;
  doca_rdma_addr_type type{};
  const char* text = nullptr;
  u16 port = 0;
  ok(doca_rdma_connection_get_addr(server.connection, &address));
  ok(doca_rdma_addr_get_params(address, &type, &text, &port));
  EXPECT_STREQ(text, "127.0.0.1");
  ok(doca_rdma_connection_accept(server.connection, nullptr, 0));
  EXPECT_EQ(client.next_event(), "established");
  EXPECT_EQ(server.next_event(), "established");
  doca_data data{};
  ok(doca_rdma_connection_get_user_data(client.connection, &data));
  EXPECT_EQ(data.u64, 99);
  expect_delivery(client, server);
  expect_delivery(server, client);

  ok(doca_rdma_connection_disconnect(client.connection));
  EXPECT_EQ(server.next_event(), "disconnection");
  ok(doca_rdma_connection_disconnect(server.connection));
  ok(dial(client));
  EXPECT_EQ(server.next_event(), "request");
  EXPECT_EQ(id_of(server.connection), 0);
}

TEST_F(RdmaManager, AServerThatWasBusyHearsOfEverythingInOrder) {
  request();
  server.receive(nullptr);
  ok(doca_rdma_connection_accept(server.connection, nullptr, 0));
  EXPECT_EQ(client.next_event(), "established");
  client.task(KIND(send), client.connection, nullptr);
  ok(client.run());
  ok(doca_rdma_connection_disconnect(client.connection));

  ok(server.wait_for(server.tasks.back()));
  EXPECT_EQ(server.events_before_task, std::vector<size_t>{1});
  EXPECT_EQ(server.next_event(), "established");
  EXPECT_EQ(server.next_event(), "disconnection");
}

TEST_F(RdmaManager, EveryRefusalIsAFailureThatFreesTheConnection) {
  EXPECT_EQ(dial(client, "192.0.2.1"), DOCA_ERROR_CONNECTION_ABORTED);
  ok(dial(client));
  EXPECT_EQ(client.next_event(), "failure");
  request();
  ok(doca_rdma_connection_reject(server.connection));
  EXPECT_EQ(client.next_event(), "failure");

  export_connection(server);  // It has no connection left.
  ok(dial(client));
  until([&] { return (doca_pe_progress(server.pe), doca_pe_progress(client.pe)) != 0; });
  EXPECT_EQ(client.next_event(), "failure");
  EXPECT_TRUE(server.events.empty());

  Peer rival(1);
  EXPECT_EQ(doca_rdma_start_listen_to_port(rival.start().rdma, server_port),
            DOCA_ERROR_CONNECTION_ABORTED);
  ok(doca_rdma_stop_listen_to_port(server.rdma, server_port));
  ok(doca_rdma_start_listen_to_port(rival.rdma, server_port));
}

TEST_F(RdmaManager, TakesOverARequestFromLibrdmacm) {
  rdma_event_channel* const channel = rdma_create_event_channel();
  const auto expect_event = [&](rdma_cm_event_type type) {
    rdma_cm_event* event = nullptr;
    EXPECT_EQ(rdma_get_cm_event(channel, &event), 0);
    EXPECT_EQ(event->event, type);
    rdma_cm_id* const id = event->id;
    rdma_ack_cm_event(event);
    return id;
  };
  rdma_cm_id* listener = nullptr;
  sockaddr_in address{AF_INET, htons(server_port), {inet_addr("127.0.0.2")}};
  ASSERT_EQ(rdma_create_id(channel, &listener, nullptr, RDMA_PS_TCP), 0);
  ASSERT_EQ(rdma_bind_addr(listener, reinterpret_cast<sockaddr*>(&address)), 0);
  ASSERT_EQ(rdma_listen(listener, 1), 0);

  ok(dial(client));
  ok(doca_rdma_bridge_prepare_connection(server.rdma, expect_event(RDMA_CM_EVENT_CONNECT_REQUEST),
                                         &server.connection));
  EXPECT_EQ(doca_rdma_bridge_established(server.rdma, server.connection), DOCA_ERROR_BAD_STATE);
  ok(doca_rdma_bridge_accept(server.rdma, nullptr, 0, server.connection));
  EXPECT_EQ(client.next_event(), "established");
  expect_event(RDMA_CM_EVENT_ESTABLISHED);
  ok(doca_rdma_bridge_established(server.rdma, server.connection));
  expect_delivery(server, client);
  ok(doca_rdma_connection_disconnect(server.connection));
  EXPECT_EQ(client.next_event(), "disconnection");
  rdma_destroy_id(listener);
  rdma_destroy_event_channel(channel);
}

/// A client in a process of its own, which connects once it is told to.
class ClientProcess : Pinned {
 public:
  explicit ClientProcess(void (*body)(Peer& client)) {
    id_ = pipe(go_) == 0 ? fork() : -1;
    if (id_ < 0) throw std::runtime_error("cannot fork");
    if (id_ != 0) return;
    close(go_[1]);
    try {
      char byte = 0;
      if (read(go_[0], &byte, 1) != 1) _exit(1);
      Peer client(0);
      ok(dial(client.start()));
      if (client.next_event() != "established") _exit(1);
      body(client);
    } catch (const std::exception&) {
      _exit(1);
    }
    _exit(0);
  }

  void connect_to(Peer& server) {
    ok(doca_rdma_start_listen_to_port(server.rdma, server_port));
    ASSERT_EQ(write(go_[1], "", 1), 1);
    ASSERT_EQ(server.next_event(), "request");
    ok(doca_rdma_connection_accept(server.connection, nullptr, 0));
    ASSERT_EQ(server.next_event(), "established");
  }

  void kill() const { ::kill(id_, SIGKILL); }
  int wait() const {
    int status = -1;
    waitpid(id_, &status, 0);
    return status;
  }

 private:
  int go_[2]{};
  pid_t id_ = 0;
};

TEST(RdmaProcesses, ASendSucceedsThoughItsReceiverLeavesAtOnce) {
  ClientProcess process([](Peer& client) {
    client.receive(client.buffer(0, 200000, 0));
    ok(client.wait_for(client.tasks.back()));
    ok(doca_rdma_connection_disconnect(client.connection));
    _exit(client.bytes(0, 200000) == random_bytes(200000, 1) ? 0 : 1);
  });
  Peer server(1);
  process.connect_to(server.start());
  server.task(KIND(send), server.connection, server.buffer(0, 200000, 200000));
  EXPECT_EQ(server.run(), DOCA_SUCCESS);
  EXPECT_EQ(server.next_event(), "disconnection");
  EXPECT_EQ(process.wait(), 0);
}

TEST(RdmaProcesses, ThePeersDeathFailsItsTasksAndIsADisconnection) {
  ClientProcess process([](Peer& client) { client.next_event(); });
  Peer server(1);
  process.connect_to(server.start());
  server.task(KIND(send), server.connection, nullptr);
  ok(server.submit());
  process.kill();
  process.wait();
  EXPECT_EQ(server.wait_for(server.tasks.back()), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(server.next_event(), "disconnection");
  EXPECT_EQ(server.state(), DOCA_CTX_STATE_RUNNING);
}

}  // namespace
}  // namespace softdpa::test
