/* A responder for the RDMI and GPI samples, on doca-rdma.
 * Usage: rdma_responder ADDRESS [DEVICE] */
#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_pe.h>
#include <doca_rdma.h>

#include "../common/memory.h"
#include "../common/responder.h"

static struct responder_memory memory;

/* main() looks at each task's status itself. */
static void on_receive(struct doca_rdma_task_receive* task, union doca_data own,
                       union doca_data ctx) {
  (void)task, (void)own, (void)ctx;
}
static void on_send(struct doca_rdma_task_send* task, union doca_data own, union doca_data ctx) {
  (void)task, (void)own, (void)ctx;
}

static void finish(struct doca_pe* pe, struct doca_task* task, int peer) {
  while (doca_pe_progress(pe) == 0) {
    require_initiator(peer);
    usleep(100);
  }
  CHECK(doca_task_get_status(task));
  doca_task_free(task);
}

static struct doca_rdma* start_rdma(struct doca_dev* device, struct doca_pe* pe) {
  struct doca_rdma* rdma;
  CHECK(doca_rdma_create(device, &rdma));
  CHECK(doca_rdma_set_permissions(rdma, PEER_ACCESS));
  CHECK(doca_rdma_task_receive_set_conf(rdma, on_receive, on_receive, 1));
  CHECK(doca_rdma_task_send_set_conf(rdma, on_send, on_send, 1));
  CHECK(doca_pe_connect_ctx(pe, doca_rdma_as_ctx(rdma)));
  CHECK(doca_ctx_start(doca_rdma_as_ctx(rdma)));
  return rdma;
}

int main(int argc, char** argv) {
  const int peer = await_initiator(argc, argv, DOCA_RDMA_RESPONDER);
  struct doca_dev* device = open_device(argv[2]);
  struct doca_mmap* mmap = map_for_peers(device, &memory, sizeof memory);
  struct doca_pe* pe;
  CHECK(doca_pe_create(&pe));
  struct doca_rdma* rdma = start_rdma(device, pe);

  struct doca_rdma_connection* connection;
  const void* own;
  size_t own_size;
  CHECK(doca_rdma_export(rdma, &own, &own_size, &connection));
  tell_blob(peer, own, own_size);
  tell_map(peer, mmap, device);
  const struct blob theirs = hear_blob(peer);
  CHECK(doca_rdma_connect(rdma, theirs.bytes, theirs.size, connection));

  struct doca_buf_inventory* inventory;
  struct doca_buf *request, *reply;
  CHECK(doca_buf_inventory_create(2, &inventory));
  CHECK(doca_buf_inventory_start(inventory));
  CHECK(doca_buf_inventory_buf_get_by_addr(inventory, mmap, &memory.request, sizeof memory.request,
                                           &request));
  CHECK(doca_buf_inventory_buf_get_by_data(inventory, mmap, &memory.reply, sizeof memory.reply,
                                           &reply));

  const union doca_data none = {0};
  struct doca_rdma_task_receive* receive;
  CHECK(doca_rdma_task_receive_allocate_init(rdma, request, none, &receive));
  CHECK(doca_task_submit(doca_rdma_task_receive_as_task(receive)));
  meet(peer);
  finish(pe, doca_rdma_task_receive_as_task(receive), peer);
  const int good = check_block(&memory);
  if (memory.request.wants_reply) {
    struct doca_rdma_task_send* send;
    CHECK(doca_rdma_task_send_allocate_init(rdma, connection, reply, none, &send));
    CHECK(doca_task_submit(doca_rdma_task_send_as_task(send)));
    finish(pe, doca_rdma_task_send_as_task(send), peer);
  }
  meet(peer);

  CHECK(doca_ctx_stop(doca_rdma_as_ctx(rdma)));
  CHECK(doca_rdma_destroy(rdma));
  CHECK(doca_pe_destroy(pe));
  CHECK(doca_buf_dec_refcount(request, NULL));
  CHECK(doca_buf_dec_refcount(reply, NULL));
  CHECK(doca_buf_inventory_destroy(inventory));
  CHECK(doca_mmap_destroy(mmap));
  CHECK(doca_dev_close(device));
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
