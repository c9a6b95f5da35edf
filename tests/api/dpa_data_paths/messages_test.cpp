#include <doca_comch_consumer.h>
#include <doca_comch_msgq.h>
#include <doca_comch_producer.h>
#include <doca_ctx.h>
#include <doca_pe.h>

#include <numeric>

#include "paths.h"
#include "support/stalls.h"

extern "C" doca_dpa_func_t msgq_copy, msgq_count, msgq_echo, msgq_is_empty, msgq_receive;

namespace softdpa::test {
namespace {

/// A queue in each direction, and a thread that echoes.
class MessageQueues : public WithPaths<OneBuild> {
 protected:
  void SetUp() override {
    make_stalls_wait_for_tests();
    OneBuild::SetUp();
    ASSERT_OK(doca_pe_create(&engine));
    own(engine, doca_pe_destroy);
    const Thread thread = make_thread(msgq_echo);
    echo = thread.object;
    station argument{};
    make_way_in(thread, argument);
    make_way_out(argument);
    device_consumer = argument.consumer;
    device_producer = argument.queue;
    run(thread, argument);
  }

  doca_comch_msgq* make_queue(doca_error_t (*place)(doca_comch_msgq*, doca_dpa*),
                              doca_comch_producer*& sender, doca_comch_consumer*& receiver) {
    doca_comch_msgq* queue = nullptr;
    EXPECT_OK(doca_comch_msgq_create(device, &queue));
    own(queue, doca_comch_msgq_destroy);
    EXPECT_OK(place(queue, dpa));
    EXPECT_OK(doca_comch_msgq_start(queue));
    EXPECT_OK(doca_comch_msgq_producer_create(queue, &sender));
    own(sender, doca_comch_producer_destroy);
    EXPECT_OK(doca_comch_msgq_consumer_create(queue, &receiver));
    own(receiver, doca_comch_consumer_destroy);
    return queue;
  }

  void start_context(doca_ctx* context, bool on_host) {
    if (on_host) {
      EXPECT_OK(doca_pe_connect_ctx(engine, context));
      EXPECT_OK(doca_ctx_set_user_data(context, {.ptr = this}));
    }
    EXPECT_OK(doca_ctx_start(context));
    own(context, doca_ctx_stop);
  }

  void make_way_in(const Thread& thread, station& argument) {
    doca_comch_consumer_completion* completion = nullptr;
    ASSERT_OK(doca_comch_consumer_completion_create(&completion));
    own(completion, doca_comch_consumer_completion_destroy);
    ASSERT_OK(doca_comch_consumer_completion_set_max_num_recv(completion, 2));
    ASSERT_OK(doca_comch_consumer_completion_set_dpa_thread(completion, thread.object));
    ASSERT_OK(doca_comch_consumer_completion_start(completion));
    ASSERT_OK(doca_comch_consumer_completion_get_dpa_handle(completion, &argument.completions));

    doca_comch_consumer* receiver = nullptr;
    way_in = make_queue(doca_comch_msgq_set_dpa_consumer, producer, receiver);
    inner_consumer = receiver;
    ASSERT_OK(doca_ctx_set_datapath_on_dpa(doca_comch_consumer_as_ctx(receiver), dpa));
    ASSERT_OK(doca_comch_consumer_set_completion(receiver, completion, 1000));
    ASSERT_OK(doca_comch_consumer_set_dev_max_num_recv(receiver, 2));
    start_context(doca_comch_consumer_as_ctx(receiver), false);
    ASSERT_OK(doca_comch_consumer_get_dpa_handle(receiver, &argument.consumer));
    ASSERT_OK(doca_comch_producer_task_send_set_conf(producer, on_sent, on_sent, 32));
    start_context(doca_comch_producer_as_ctx(producer), true);
  }

  void make_way_out(station& argument) {
    results = make_completions(2);
    doca_comch_producer* sender = nullptr;
    make_queue(doca_comch_msgq_set_dpa_producer, sender, consumer);
    ASSERT_OK(doca_comch_consumer_task_post_recv_set_conf(consumer, on_received, on_received, 32));
    start_context(doca_comch_consumer_as_ctx(consumer), true);
    ASSERT_OK(doca_ctx_set_datapath_on_dpa(doca_comch_producer_as_ctx(sender), dpa));
    ASSERT_OK(doca_comch_producer_dpa_completion_attach(sender, results.object));
    ASSERT_OK(doca_comch_producer_set_dev_max_num_send(sender, device_sends));
    start_context(doca_comch_producer_as_ctx(sender), false);
    ASSERT_OK(doca_comch_producer_get_dpa_handle(sender, &argument.queue));
  }

  static void on_sent(doca_comch_producer_task_send* task, doca_data /*unused*/, doca_data self) {
    doca_task* const base = doca_comch_producer_task_send_as_task(task);
    auto& test = *static_cast<MessageQueues*>(self.ptr);
    ++(doca_task_get_status(base) == DOCA_SUCCESS ? test.sent : test.failed);
    doca_task_free(base);
  }

  static void on_received(doca_comch_consumer_task_post_recv* task, doca_data /*unused*/,
                          doca_data self) {
    uint64_t& value = static_cast<MessageQueues*>(self.ptr)->received.emplace_back();
    ASSERT_EQ(doca_comch_consumer_task_post_recv_get_imm_data_len(task), sizeof value);
    std::memcpy(&value, doca_comch_consumer_task_post_recv_get_imm_data(task), sizeof value);
    doca_task_free(doca_comch_consumer_task_post_recv_as_task(task));
  }

  void send(uint64_t value) {
    doca_comch_producer_task_send* task = nullptr;
    ASSERT_OK(doca_comch_producer_task_send_alloc_init(
        producer, nullptr, reinterpret_cast<uint8_t*>(&value), sizeof value, 1, &task));
    ASSERT_OK(doca_task_submit(doca_comch_producer_task_send_as_task(task)));
  }

  void post_receive() {
    doca_comch_consumer_task_post_recv* task = nullptr;
    ASSERT_OK(doca_comch_consumer_task_post_recv_alloc_init(consumer, nullptr, &task));
    ASSERT_OK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(task)));
  }

  uint32_t device_sends = 32;
  doca_pe* engine = nullptr;
  doca_comch_msgq* way_in = nullptr;
  doca_comch_producer* producer = nullptr;
  doca_comch_consumer* consumer = nullptr;
  doca_comch_consumer* inner_consumer = nullptr;
  doca_dpa_thread* echo = nullptr;
  uint64_t device_consumer = 0;
  uint64_t device_producer = 0;
  Completions results;
  size_t sent = 0;
  size_t failed = 0;
  std::vector<uint64_t> received;
};

TEST_F(MessageQueues, NothingIsLostWhileEitherConsumerHasNoReceive) {
  constexpr size_t count = 20;
  std::vector<uint64_t> expected;
  for (uint64_t value = 0; value < count; ++value) {
    send(value);
    expected.push_back(10 * value + 8 + 1 + 1000);
  }
  EXPECT_EQ(doca_pe_progress(engine), 0);
  call(msgq_receive, device_consumer, 2);
  while (sent < count) doca_pe_progress(engine);
  for (size_t index = 0; index < count; ++index) post_receive();
  while (received.size() < count) doca_pe_progress(engine);
  EXPECT_EQ(received, expected);
}

class ShortMessageQueues : public MessageQueues {
 protected:
  ShortMessageQueues() { device_sends = 2; }
};

TEST_F(ShortMessageQueues, AMessageThatHadToWaitDoesNotMakeLaterOnesOverrun) {
  std::vector<uint64_t> expected(50 * 32);
  std::iota(expected.begin(), expected.end(), 0);
  for (uint64_t first = 0; first < expected.size(); first += 32) {
    call(msgq_count, device_producer, first, 1, 0);
    for (int index = 0; index < 32; ++index) post_receive();
    ASSERT_OK(try_call(msgq_count, device_producer, first + 1, 31, 1));
    while (received.size() < first + 32) doca_pe_progress(engine);
  }
  EXPECT_EQ(received, expected);
}

TEST_F(MessageQueues, AHostProducerOutlivesARestartOfItsConsumer) {
  doca_ctx* const restarted = doca_comch_consumer_as_ctx(inner_consumer);
  send(1);
  ASSERT_OK(doca_ctx_stop(restarted));
  while (failed == 0) doca_pe_progress(engine);
  EXPECT_THAT(take_reports(), HasSubstr("its consumer is not running"));
  ASSERT_OK(doca_ctx_start(restarted));
  send(2);
  while (doca_pe_progress(engine) != 0) {
  }
  EXPECT_EQ(failed, 1);
  ASSERT_OK(doca_comch_consumer_get_dpa_handle(inner_consumer, &device_consumer));
  ASSERT_OK(doca_dpa_thread_stop(echo));
  call(msgq_receive, device_consumer, 1);
  while (sent + failed < 2) doca_pe_progress(engine);
  EXPECT_EQ(sent, 1);
}

TEST_F(MessageQueues, ACopyComesBeforeItsMessage) {
  std::array<uint64_t, 2> words{5, 0};
  const uint32_t key = key_of(map_host(&words, sizeof words));
  EXPECT_EQ(call(msgq_is_empty, device_producer), 1);
  post_receive();
  EXPECT_EQ(call(msgq_is_empty, device_producer), 0);
  call(msgq_copy, device_producer, 1, key, address_of(&words[1]), address_of(&words));
  while (received.empty()) doca_pe_progress(engine);
  EXPECT_EQ(received[0], 99);
  EXPECT_EQ(words[1], 5);
  EXPECT_EQ(take(results).type, DOCA_DPA_DEV_COMP_SEND);

  call(msgq_copy, device_producer, 2, key, address_of(&words[1]), address_of(&words));
  EXPECT_EQ(take(results).type, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_THAT(take_reports(), HasSubstr("its consumer is not running"));
}

TEST_F(MessageQueues, AMessageThatFindsNoReceiveIsAStall) {
  send(1);
  let_a_stall_pass();
  EXPECT_THAT(take_reports(),
              testing::ContainsRegex(
                  "warning: receiver-not-ready: a message .*1 posted, 1 flushed, 0 completed.*"
                  "sender +doca_ctx_start .*receiver +doca_ctx_start"));
  post_receive();
  call(msgq_receive, device_consumer, 2);
  while (sent == 0 || received.empty()) doca_pe_progress(engine);
  let_a_stall_pass();
}

TEST_F(MessageQueues, KeepTheirLimits) {
  doca_comch_consumer* another = nullptr;
  EXPECT_EQ(doca_comch_msgq_consumer_create(way_in, &another), DOCA_ERROR_NO_MEMORY);
  EXPECT_EQ(doca_comch_msgq_stop(way_in), DOCA_ERROR_IN_USE);
  EXPECT_EQ(doca_dpa_completion_stop(results.object), DOCA_ERROR_IN_USE);
  EXPECT_EQ(try_call(msgq_receive, device_consumer, 3), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("0 of its 2 receives posted is given 3 more"));
}

}  // namespace
}  // namespace softdpa::test
