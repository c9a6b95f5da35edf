/* Usage: program CYCLES. Makes and destroys each kind of object, and prints what has grown. */
#include <doca_buf_inventory.h>
#include <doca_dma.h>
#include <doca_pe.h>
#include <doca_verbs.h>
#include <libflexio/flexio.h>
#include <rdma/rdma_cma.h>

#include "../../../samples/doca_dpa/common/rdma.h"
#include "usage.h"

#define ZERO(call) check((call) == 0 ? DOCA_SUCCESS : DOCA_ERROR_DRIVER, #call)

extern doca_dpa_func_t nothing;

static struct network network;
static struct ibv_device* adapter;
static struct ibv_context* context;
static struct flexio_process* process;
static _Alignas(64) char memory[4096];

static void verbs_context(void) {
  ZERO(ibv_close_device(ibv_open_device(adapter)));
}

static void verbs_queues(void) {
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_mr* mr = ibv_reg_mr(pd, memory, sizeof memory, IBV_ACCESS_LOCAL_WRITE);
  struct ibv_comp_channel* channel = ibv_create_comp_channel(context);
  struct ibv_cq* cq = ibv_create_cq(context, 16, NULL, channel, 0);
  struct ibv_srq* srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {16, 1, 0}});
  const enum ibv_qp_type types[] = {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD, IBV_QPT_RAW_PACKET};
  for (int i = 0; i < 4; i++) {
    struct ibv_qp_init_attr attributes = {
        .send_cq = cq, .recv_cq = cq, .cap = {4, 4, 1, 1, 0}, .qp_type = types[i]};
    ZERO(ibv_destroy_qp(ibv_create_qp(pd, &attributes)));
  }
  ZERO(ibv_destroy_ah(ibv_create_ah(pd, &(struct ibv_ah_attr){.is_global = 1, .port_num = 1})));
  ZERO(ibv_destroy_srq(srq) | ibv_destroy_cq(cq) | ibv_dereg_mr(mr));
  ZERO(ibv_destroy_comp_channel(channel) | ibv_dealloc_pd(pd));
}

static void listener(void) {
  struct rdma_event_channel* channel = rdma_create_event_channel();
  struct rdma_cm_id* id;
  ZERO(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
  ZERO(rdma_bind_addr(id, (struct sockaddr*)&(struct sockaddr_in){.sin_family = AF_INET}));
  ZERO(rdma_listen(id, 1));
  ZERO(rdma_destroy_id(id));
  rdma_destroy_event_channel(channel);
}

static void device_and_memory(void) {
  struct doca_dev* device = open_device("mlx5_1");
  struct doca_mmap* mmap;
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_add_dev(mmap, device));
  CHECK(doca_mmap_set_memrange(mmap, memory, sizeof memory));
  CHECK(doca_mmap_start(mmap));
  struct doca_buf_inventory* inventory;
  CHECK(doca_buf_inventory_create(8, &inventory));
  CHECK(doca_buf_inventory_start(inventory));
  CHECK(doca_buf_inventory_destroy(inventory));
  CHECK(doca_mmap_destroy(mmap));
  CHECK(doca_dev_close(device));
}

static void dma(void) {
  struct doca_pe* engine;
  struct doca_dma* made;
  CHECK(doca_pe_create(&engine));
  CHECK(doca_dma_create(network.pf, &made));
  CHECK(doca_pe_connect_ctx(engine, doca_dma_as_ctx(made)));
  CHECK(doca_dma_destroy(made));
  CHECK(doca_pe_destroy(engine));
}

static void doca_verbs(void) {
  struct doca_verbs_context* made;
  struct doca_verbs_pd* pd;
  CHECK(doca_verbs_context_create(doca_dev_as_devinfo(network.pf), 0, &made));
  CHECK(doca_verbs_pd_create(made, &pd));
  CHECK(doca_verbs_pd_destroy(pd));
  CHECK(doca_verbs_context_destroy(made));
}

static void dpa_context(void) {
  CHECK(doca_dpa_destroy(start_dpa(network.pf)));
}

static void launch(void) {
  struct doca_sync_event* done = start_done_event(network.dpa, network.pf);
  CHECK(doca_dpa_kernel_launch_update_set(network.dpa, NULL, 0, done, 1, 2, nothing, (uint64_t)0));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_sync_event_destroy(done));
}

static void dpa_threads_and_rdma(void) {
  const struct rdma_peer one = start_rdma_peer(&network, nothing);
  const struct rdma_peer other = start_rdma_peer(&network, nothing);
  connect_rdma_peers(&one, &other);
  destroy_rdma_peer(&network, &one);
  destroy_rdma_peer(&network, &other);
}

static void dpa_tables_and_operations(void) {
  struct doca_dpa_hash_table* table;
  CHECK(doca_dpa_hash_table_create(network.dpa, 16, &table));
  CHECK(doca_dpa_hash_table_destroy(table));
  struct doca_dpa_async_ops* operations;
  CHECK(doca_dpa_async_ops_create(network.dpa, 16, 0, &operations));
  CHECK(doca_dpa_async_ops_destroy(operations));
}

static void flexio_process(void) {
  struct flexio_process* made;
  ZERO(flexio_process_create(context, (struct flexio_app*)sample_app, NULL, &made));
  ZERO(flexio_process_destroy(made));
}

static void flexio_objects(void) {
  struct flexio_event_handler* handler;
  struct flexio_event_handler_attr attributes = {.host_stub_func = nothing};
  ZERO(flexio_event_handler_create(process, &attributes, &handler));
  struct flexio_window* window;
  ZERO(flexio_window_create(process, flexio_process_get_pd(process), &window));
  flexio_uintptr_t address;
  ZERO(flexio_buf_dev_alloc(process, 64, &address));
  struct flexio_mkey* key;
  struct flexio_mkey_attr range = {flexio_process_get_pd(process), address, 64, 0};
  ZERO(flexio_device_mkey_create(process, &range, &key));
  ZERO(flexio_device_mkey_destroy(key));
  ZERO(flexio_buf_dev_free(process, address));
  ZERO(flexio_window_destroy(window));
  ZERO(flexio_event_handler_destroy(handler));
}

/* A freed device block is remembered until 64 MiB more have been freed. */
static struct usage measure_with_blocks_forgotten(void) {
  for (int i = 0; i < 16; i++) {
    uint64_t address;
    CHECK(doca_dpa_mem_alloc(network.dpa, 4 << 20, &address));
    CHECK(doca_dpa_mem_free(network.dpa, address));
    ZERO(flexio_buf_dev_alloc(process, 4 << 20, &address));
    ZERO(flexio_buf_dev_free(process, address));
  }
  return measure_usage();
}

/* Destroyed objects are remembered for a while, to explain later uses. The first cycles fill that.
 */
static void cycle(const char* name, void (*once)(void), long cycles) {
  for (long i = 0; i < cycles; i++) once();
  const struct usage before = measure_with_blocks_forgotten();
  for (long i = 0; i < cycles; i++) once();
  const struct usage after = measure_with_blocks_forgotten();
  printf("%s %ld %ld %ld %ld\n", name, after.descriptors - before.descriptors,
         after.threads - before.threads, after.mappings - before.mappings,
         after.heap_bytes - before.heap_bytes);
}

int main(int argc, char** argv) {
  const long cycles = strtol(argv[argc - 1], NULL, 10);
  network = start_network(NULL, NULL);
  struct ibv_device** adapters = ibv_get_device_list(NULL);
  adapter = adapters[0];
  context = ibv_open_device(adapter);
  ZERO(flexio_process_create(context, (struct flexio_app*)sample_app, NULL, &process));

#define CYCLE(kind) cycle(#kind, kind, cycles)
  CYCLE(verbs_context);
  CYCLE(verbs_queues);
  CYCLE(listener);
  CYCLE(device_and_memory);
  CYCLE(dma);
  CYCLE(doca_verbs);
  CYCLE(dpa_context);
  CYCLE(launch);
  CYCLE(dpa_threads_and_rdma);
  CYCLE(dpa_tables_and_operations);
  CYCLE(flexio_process);
  CYCLE(flexio_objects);

  ZERO(flexio_process_destroy(process));
  ZERO(ibv_close_device(context));
  ibv_free_device_list(adapters);
  destroy_network(&network);
  return 0;
}
