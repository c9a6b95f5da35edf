/* The host and a DPA thread exchange short messages over two Comch message queues, one each way.
 * Usage: doca_dpa_msgq [WORD]... */
#include <doca_comch_consumer.h>
#include <doca_comch_msgq.h>
#include <doca_comch_producer.h>
#include <doca_ctx.h>
#include <doca_pe.h>

#include "../common/thread.h"
#include "state.h"

extern doca_dpa_func_t post_receives, shout;

struct queue {
  struct doca_comch_msgq* msgq;
  struct doca_comch_producer* producer;
  struct doca_comch_consumer* consumer;
  struct doca_ctx *producer_ctx, *consumer_ctx;
  uint32_t consumer_id;
};

static int tasks_in_flight;

static void finish(struct doca_task* task) {
  CHECK(doca_task_get_status(task));
  doca_task_free(task);
  tasks_in_flight--;
}

static void on_sent(struct doca_comch_producer_task_send* task, union doca_data task_data,
                    union doca_data context_data) {
  (void)task_data, (void)context_data;
  finish(doca_comch_producer_task_send_as_task(task));
}

static void on_received(struct doca_comch_consumer_task_post_recv* task, union doca_data task_data,
                        union doca_data context_data) {
  (void)task_data, (void)context_data;
  printf("%.*s\n", (int)doca_comch_consumer_task_post_recv_get_imm_data_len(task),
         (const char*)doca_comch_consumer_task_post_recv_get_imm_data(task));
  finish(doca_comch_consumer_task_post_recv_as_task(task));
}

/* `put_on_dpa` says which end is the DPA's. */
static struct queue create_queue(struct doca_dev* device, struct doca_dpa* dpa,
                                 doca_error_t (*put_on_dpa)(struct doca_comch_msgq*,
                                                            struct doca_dpa*)) {
  struct queue made;
  CHECK(doca_comch_msgq_create(device, &made.msgq));
  CHECK(doca_comch_msgq_set_max_num_consumers(made.msgq, 1));
  CHECK(doca_comch_msgq_set_max_num_producers(made.msgq, 1));
  CHECK(put_on_dpa(made.msgq, dpa));
  CHECK(doca_comch_msgq_start(made.msgq));
  CHECK(doca_comch_msgq_consumer_create(made.msgq, &made.consumer));
  CHECK(doca_comch_consumer_set_imm_data_len(made.consumer, MESSAGE_BYTES));
  CHECK(doca_comch_msgq_producer_create(made.msgq, &made.producer));
  made.consumer_ctx = doca_comch_consumer_as_ctx(made.consumer);
  made.producer_ctx = doca_comch_producer_as_ctx(made.producer);
  return made;
}

static void start_queue(struct queue* queue) {
  CHECK(doca_ctx_start(queue->consumer_ctx));
  CHECK(doca_ctx_start(queue->producer_ctx));
  CHECK(doca_comch_consumer_get_id(queue->consumer, &queue->consumer_id));
}

static void destroy_queue(const struct queue* queue) {
  CHECK(doca_ctx_stop(queue->producer_ctx));
  CHECK(doca_ctx_stop(queue->consumer_ctx));
  CHECK(doca_comch_producer_destroy(queue->producer));
  CHECK(doca_comch_consumer_destroy(queue->consumer));
  CHECK(doca_comch_msgq_destroy(queue->msgq));
}

static void exchange(struct doca_pe* pe, const struct queue* to_dpa, const struct queue* to_host,
                     const char* word) {
  struct doca_comch_consumer_task_post_recv* receive;
  struct doca_comch_producer_task_send* send;
  CHECK(doca_comch_consumer_task_post_recv_alloc_init(to_host->consumer, NULL, &receive));
  CHECK(doca_task_submit(doca_comch_consumer_task_post_recv_as_task(receive)));
  CHECK(doca_comch_producer_task_send_alloc_init(to_dpa->producer, NULL, (uint8_t*)word,
                                                 strlen(word), to_dpa->consumer_id, &send));
  CHECK(doca_task_submit(doca_comch_producer_task_send_as_task(send)));
  for (tasks_in_flight = 2; tasks_in_flight > 0;) doca_pe_progress(pe);
}

int main(int argc, char** argv) {
  struct doca_dev* device = open_device(NULL);
  struct doca_dpa* dpa = start_dpa(device);
  const struct thread thread = start_thread(dpa, shout, sizeof(struct state));
  struct doca_pe* pe;
  CHECK(doca_pe_create(&pe));

  struct doca_comch_consumer_completion* arrivals;
  CHECK(doca_comch_consumer_completion_create(&arrivals));
  CHECK(doca_comch_consumer_completion_set_dpa_thread(arrivals, thread.thread));
  CHECK(doca_comch_consumer_completion_set_max_num_recv(arrivals, QUEUE_DEPTH));
  CHECK(doca_comch_consumer_completion_set_imm_data_len(arrivals, MESSAGE_BYTES));
  CHECK(doca_comch_consumer_completion_start(arrivals));

  struct queue to_dpa = create_queue(device, dpa, doca_comch_msgq_set_dpa_consumer);
  CHECK(doca_ctx_set_datapath_on_dpa(to_dpa.consumer_ctx, dpa));
  CHECK(doca_comch_consumer_set_completion(to_dpa.consumer, arrivals, 0));
  CHECK(doca_comch_consumer_set_dev_max_num_recv(to_dpa.consumer, QUEUE_DEPTH));
  CHECK(doca_comch_producer_task_send_set_conf(to_dpa.producer, on_sent, on_sent, 1));
  CHECK(doca_pe_connect_ctx(pe, to_dpa.producer_ctx));
  start_queue(&to_dpa);

  struct queue to_host = create_queue(device, dpa, doca_comch_msgq_set_dpa_producer);
  CHECK(doca_ctx_set_datapath_on_dpa(to_host.producer_ctx, dpa));
  CHECK(doca_comch_producer_dpa_completion_attach(to_host.producer, thread.completion));
  CHECK(doca_comch_producer_set_dev_max_num_send(to_host.producer, QUEUE_DEPTH));
  CHECK(doca_comch_consumer_task_post_recv_set_conf(to_host.consumer, on_received, on_received, 1));
  CHECK(doca_pe_connect_ctx(pe, to_host.consumer_ctx));
  start_queue(&to_host);

  struct state state = {.host_consumer_id = to_host.consumer_id};
  uint64_t unused;
  CHECK(doca_comch_consumer_get_dpa_handle(to_dpa.consumer, &state.consumer));
  CHECK(doca_comch_consumer_completion_get_dpa_handle(arrivals, &state.arrivals));
  CHECK(doca_comch_producer_get_dpa_handle(to_host.producer, &state.producer));
  run_thread(dpa, &thread, &state, sizeof state);
  CHECK(doca_dpa_rpc(dpa, post_receives, &unused, state.consumer));

  if (argc == 1) exchange(pe, &to_dpa, &to_host, "hello from the host");
  for (int i = 1; i < argc; i++) exchange(pe, &to_dpa, &to_host, argv[i]);

  CHECK(doca_dpa_thread_stop(thread.thread));
  destroy_queue(&to_dpa);
  destroy_queue(&to_host);
  CHECK(doca_comch_consumer_completion_destroy(arrivals));
  destroy_thread(dpa, &thread);
  CHECK(doca_pe_destroy(pe));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return EXIT_SUCCESS;
}
