#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>
#include <fmt/format.h>

#include "rig.h"

namespace softdpa::test {
namespace {

constexpr auto on_sent = record_and_free<doca_comch_task_send, doca_comch_task_send_as_task>;
constexpr auto on_produced =
    record_and_free<doca_comch_producer_task_send, doca_comch_producer_task_send_as_task>;

/// What the callbacks of a server or a client have been told.
struct Inbox {
  Results sent;
  std::vector<std::string> messages;
  std::vector<uint32_t> consumers;
  doca_comch_connection* connection = nullptr;
  int status_changes = 0;
};

Inbox inbox;

void on_message(doca_comch_event_msg_recv* /*event*/, uint8_t* bytes, uint32_t size,
                doca_comch_connection* connection) {
  inbox.messages.emplace_back(reinterpret_cast<char*>(bytes), size);
  inbox.connection = connection;
}

void on_consumer(doca_comch_event_consumer* /*event*/, doca_comch_connection* connection,
                 uint32_t id) {
  inbox.consumers.push_back(id);
  inbox.connection = connection;
}

doca_error_t start_context(const Rig& rig, doca_ctx* context, void* data) {
  ok(doca_ctx_set_user_data(context, {.ptr = data}));
  ok(doca_pe_connect_ctx(rig.engine, context));
  return doca_ctx_start(context);
}

doca_comch_server* start_server(const Rig& rig) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  doca_dev_rep* host = nullptr;
  ok(doca_devinfo_rep_create_list(rig.device, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  ok(doca_dev_rep_open(list[0], &host));
  ok(doca_devinfo_rep_destroy_list(list));
  doca_comch_server* server = nullptr;
  ok(doca_comch_server_create(rig.device, host, "../a name", &server));
  ok(doca_comch_server_task_send_set_conf(server, on_sent, on_sent, 256));
  ok(doca_comch_server_event_msg_recv_register(server, on_message));
  ok(doca_comch_server_event_consumer_register(server, on_consumer, on_consumer));
  const auto count_change = [](doca_comch_event_connection_status_changed*,
                               doca_comch_connection* connection, uint8_t) {
    ++inbox.status_changes;
    inbox.connection = connection;
  };
  ok(doca_comch_server_event_connection_status_changed_register(server, count_change,
                                                                count_change));
  ok(start_context(rig, doca_comch_server_as_ctx(server), &inbox.sent));
  return server;
}

void destroy_server(doca_comch_server* server) {
  doca_dev_rep* host = nullptr;
  ok(doca_comch_server_get_device_rep(server, &host));
  ok(doca_comch_server_destroy(server));
  ok(doca_dev_rep_close(host));
}

std::array<uint64_t, 4> counters_of(doca_comch_connection* connection) {
  std::array<uint64_t, 4> values{};
  ok(doca_comch_connection_update_info(connection));
  for (size_t i = 0; i < values.size(); ++i) {
    ok(doca_comch_connection_get_counter(connection, static_cast<doca_comch_counter>(i + 1),
                                         &values[i]));
  }
  return values;
}

void reply(doca_comch_server* server, const std::string& text) {
  doca_comch_task_send* task = nullptr;
  ok(doca_comch_server_task_send_alloc_init(server, inbox.connection, text.data(), text.size(),
                                            &task));
  ok(doca_task_submit(doca_comch_task_send_as_task(task)));
}

struct ClientRig : Rig {
  explicit ClientRig(uint32_t receive_queue = 16) {
    inbox = {};
    ok(doca_comch_client_create(device, "../a name", &client));
    context = doca_comch_client_as_ctx(client);
    ok(doca_comch_client_task_send_set_conf(client, on_sent, on_sent, 256));
    ok(doca_comch_client_set_recv_queue_size(client, receive_queue));
    ok(doca_comch_client_event_msg_recv_register(client, on_message));
    EXPECT_EQ(start_context(*this, context, &inbox.sent), DOCA_ERROR_IN_PROGRESS);
    await_state(context, DOCA_CTX_STATE_RUNNING);
    ok(doca_comch_client_get_connection(client, &connection));
  }
  ~ClientRig() {
    stop(context);
    ok(doca_comch_client_destroy(client));
  }

  doca_comch_client* client = nullptr;
  doca_ctx* context = nullptr;
  doca_comch_connection* connection = nullptr;
};

TEST(Comch, DeliversEveryMessageInOrderThoughTheServerStopsAtOnce) {
  const ArmProcess arm([](const auto& tell) {
    const Rig rig;
    doca_comch_server* const server = start_server(rig);
    tell("ready");
    rig.run_until([] { return inbox.messages.size() == 200; });
    for (const std::string& text : inbox.messages) reply(server, text);
    rig.stop(doca_comch_server_as_ctx(server));
    pause();
  });
  ASSERT_EQ(arm.hear(), "ready");
  const ClientRig rig;
  std::vector<std::string> texts;
  for (size_t i = 0; i < 200; ++i) {
    const std::string& text = texts.emplace_back(i * 4080 / 199, static_cast<char>(i));
    doca_comch_task_send* task = nullptr;
    ok(doca_comch_client_task_send_alloc_init(rig.client, rig.connection, text.data(), text.size(),
                                              &task));
    ok(doca_task_submit(doca_comch_task_send_as_task(task)));
  }
  rig.await_state(rig.context, DOCA_CTX_STATE_IDLE);
  EXPECT_TRUE(inbox.messages == texts) << inbox.messages.size();
  EXPECT_EQ(inbox.sent, Results(200, DOCA_SUCCESS));
  EXPECT_EQ(doca_ctx_start(rig.context), DOCA_ERROR_CONNECTION_ABORTED);
}

/// A client on the host that connects, and never makes progress again.
void connect_and_sleep(const ArmProcess::Tell& /*tell*/) {
  setenv("SOFTDPA_SIDE", "host", 1);
  raise(SIGSTOP);
  const ClientRig rig(50);
  pause();
}

TEST(Comch, AClientThatDoesNotPollTakesAQueueOfMessagesAndHoldsUpNoStop) {
  const ArmProcess client(connect_and_sleep);
  setenv("SOFTDPA_SIDE", "dpu", 1);
  const Rig rig;
  doca_comch_server* const server = start_server(rig);
  client.resume();
  rig.run_until([] { return inbox.status_changes == 1; });
  for (int i = 0; i < 100; ++i) reply(server, "abc");
  rig.run_until([] { return inbox.sent.size() == 50; });
  EXPECT_THAT(counters_of(inbox.connection), testing::ElementsAre(50, 150, 0, 0));
  rig.stop(doca_comch_server_as_ctx(server));
  Results expected(50, DOCA_SUCCESS);
  expected.resize(100, DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(inbox.sent, expected);
  destroy_server(server);
}

/// Sends the client's consumer the first three letters, and says so.
void produce_letters(const ArmProcess::Tell& tell) {
  Rig rig;
  rig.memory.replace(0, 3, "abc");
  doca_comch_server* const server = start_server(rig);
  tell("ready");
  rig.run_until([] { return !inbox.consumers.empty(); });
  Results results;
  doca_comch_producer* producer = nullptr;
  ok(doca_comch_producer_create(inbox.connection, &producer));
  ok(doca_comch_producer_task_send_set_conf(producer, on_produced, on_produced, 3));
  ok(start_context(rig, doca_comch_producer_as_ctx(producer), &results));
  for (uint8_t i = 0; i < 3; ++i) {
    uint8_t digit = '0' + i;
    doca_comch_producer_task_send* task = nullptr;
    ok(doca_comch_producer_task_send_alloc_init(producer, rig.list(rig.map, i, {1}, true), &digit,
                                                1, inbox.consumers[0], &task));
    ok(doca_task_submit(doca_comch_producer_task_send_as_task(task)));
  }
  reply(server, "sent");
  rig.run_until([] { return false; });
}

void on_consumed(doca_comch_consumer_task_post_recv* task, doca_data /*task_data*/,
                 doca_data text) {
  const auto* const immediate =
      reinterpret_cast<const char*>(doca_comch_consumer_task_post_recv_get_imm_data(task));
  static_cast<std::string*>(text.ptr)->append(
      immediate, doca_comch_consumer_task_post_recv_get_imm_data_len(task)) += ',';
  doca_task_free(doca_comch_consumer_task_post_recv_as_task(task));
}

TEST(Comch, ASendWaitsForItsReceiveAndADeadPeerStopsEverything) {
  ArmProcess arm(produce_letters);
  ASSERT_EQ(arm.hear(), "ready");
  ClientRig rig;
  std::string seen;
  doca_comch_consumer* consumer = nullptr;
  ok(doca_comch_consumer_create(rig.connection, rig.map, &consumer));
  doca_ctx* const context = doca_comch_consumer_as_ctx(consumer);
  ok(doca_comch_consumer_task_post_recv_set_conf(consumer, on_consumed, on_consumed, 4));
  EXPECT_EQ(start_context(rig, context, &seen), DOCA_ERROR_IN_PROGRESS);
  rig.run_until([] { return !inbox.messages.empty(); });
  EXPECT_THAT(counters_of(rig.connection), testing::ElementsAre(0, 0, 1, 4));
  for (size_t i = 0; i < 4; ++i) {
    doca_comch_consumer_task_post_recv* task = nullptr;
    ok(doca_comch_consumer_task_post_recv_alloc_init(consumer, rig.list(rig.map, 2 * i, {2}, false),
                                                     &task));
    ok(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
  }
  rig.run_until([&] { return seen.size() >= 6; });
  EXPECT_EQ(rig.memory.substr(0, 8), "a.b.c...");
  // The last receive is still in flight.
  ok(doca_buf_dec_refcount(rig.lists.back(), nullptr));
  rig.lists.pop_back();
  uint32_t free_buffers = 0;
  ok(doca_buf_inventory_get_num_free_elements(rig.inventory, &free_buffers));
  EXPECT_EQ(free_buffers, 1020);

  arm.kill();
  rig.await_state(context, DOCA_CTX_STATE_IDLE);
  rig.await_state(rig.context, DOCA_CTX_STATE_IDLE);
  EXPECT_EQ(seen, "0,1,2,,");
  EXPECT_EQ(doca_comch_client_destroy(rig.client), DOCA_ERROR_IN_USE);
  ok(doca_comch_consumer_destroy(consumer));
}

/// A client on the host whose consumer has one receive, of one byte.
void consume_a_byte(const ArmProcess::Tell& /*tell*/) {
  setenv("SOFTDPA_SIDE", "host", 1);
  raise(SIGSTOP);
  ClientRig rig;
  std::string seen;
  doca_comch_consumer* consumer = nullptr;
  doca_comch_consumer_task_post_recv* task = nullptr;
  ok(doca_comch_consumer_create(rig.connection, rig.map, &consumer));
  ok(doca_comch_consumer_task_post_recv_set_conf(consumer, on_consumed, on_consumed, 1));
  start_context(rig, doca_comch_consumer_as_ctx(consumer), &seen);
  rig.await_state(doca_comch_consumer_as_ctx(consumer), DOCA_CTX_STATE_RUNNING);
  ok(doca_comch_consumer_task_post_recv_alloc_init(consumer, rig.list(rig.map, 0, {1}, false),
                                                   &task));
  ok(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
  rig.run_until([] { return false; });
}

TEST(Comch, AMessageTooLongFailsAndADeadClientIsADisconnection) {
  ArmProcess client(consume_a_byte);
  setenv("SOFTDPA_SIDE", "dpu", 1);
  Rig rig;
  doca_comch_server* const server = start_server(rig);
  client.resume();
  rig.run_until([] { return !inbox.consumers.empty(); });
  EXPECT_EQ(inbox.status_changes, 1);

  uint32_t limit = 0;
  ok(doca_comch_producer_cap_get_max_producers(doca_dev_as_devinfo(rig.device), &limit));
  std::vector<doca_comch_producer*> others(limit);
  for (auto*& other : others) ok(doca_comch_producer_create(inbox.connection, &other));
  doca_comch_producer* producer = nullptr;
  EXPECT_EQ(doca_comch_producer_create(inbox.connection, &producer), DOCA_ERROR_NO_MEMORY);
  for (auto* const other : others) ok(doca_comch_producer_destroy(other));

  Results results;
  ok(doca_comch_producer_create(inbox.connection, &producer));
  ok(doca_comch_producer_task_send_set_conf(producer, on_produced, on_produced, 1));
  ok(start_context(rig, doca_comch_producer_as_ctx(producer), &results));
  const auto produce = [&](size_t size) {
    doca_comch_producer_task_send* task = nullptr;
    ok(doca_comch_producer_task_send_alloc_init(producer, rig.list(rig.map, 0, {size}, true),
                                                nullptr, 0, inbox.consumers[0], &task));
    ok(doca_task_submit(doca_comch_producer_task_send_as_task(task)));
  };
  const std::string notes = stderr_of([&] {
    produce(2);
    rig.run_until([&] { return !results.empty(); });
  });
  EXPECT_THAT(notes, testing::HasSubstr(fmt::format("send of 2 bytes, local address {}",
                                                    fmt::ptr(rig.memory.data()))));
  produce(1);
  client.kill();
  rig.await_state(doca_comch_producer_as_ctx(producer), DOCA_CTX_STATE_IDLE);
  rig.run_until([] { return inbox.status_changes == 2; });
  EXPECT_EQ(results, Results(2, DOCA_ERROR_IO_FAILED));
  EXPECT_THAT(inbox.consumers, testing::ElementsAre(1, 1));

  ok(doca_comch_producer_destroy(producer));
  rig.stop(doca_comch_server_as_ctx(server));
  destroy_server(server);
}

}  // namespace
}  // namespace softdpa::test
