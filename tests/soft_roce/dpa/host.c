/* host ADDRESS PORT: connects a DPA thread to `user target`, and waits until that hangs up. */
#include <doca_ctx.h>
#include <doca_pe.h>
#include <doca_rdma.h>
#include <stdbool.h>
#include <unistd.h>

#include "../../../samples/doca_dpa/common/network.h"
#include "../../../samples/doca_dpa/common/thread.h"
#include "state.h"

extern doca_dpa_func_t expect_target, on_message;

static bool ended;

#define CALLBACK(event, ends)                                                               \
  static void event(struct doca_rdma_connection* c, union doca_data a, union doca_data b) { \
    (void)c, (void)a, (void)b;                                                              \
    puts(#event);                                                                           \
    ended = ends;                                                                           \
  }
CALLBACK(established, false)
CALLBACK(failed, true)
CALLBACK(disconnected, true)

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  static struct state state;
  const struct network network = start_network(NULL, NULL);
  const struct thread thread = start_thread(network.dpa, on_message, sizeof state);
  struct doca_mmap* mmap = register_memory(&network, thread.state, sizeof state, &state.key);
  struct doca_pe* engine;
  struct doca_rdma* rdma;
  CHECK(doca_pe_create(&engine));
  CHECK(doca_rdma_create(network.device, &rdma));
  struct doca_ctx* context = doca_rdma_as_ctx(rdma);
  CHECK(doca_pe_connect_ctx(engine, context));
  CHECK(doca_ctx_set_datapath_on_dpa(context, network.dpa));
  CHECK(doca_rdma_dpa_completion_attach(rdma, thread.completion));
  CHECK(doca_rdma_set_connection_state_callbacks(rdma, NULL, established, failed, disconnected));
  CHECK(doca_ctx_start(context));
  CHECK(doca_rdma_get_dpa_handle(rdma, &state.rdma));
  state.completion = thread.completion_handle;
  run_thread(network.dpa, &thread, &state, sizeof state);

  uint64_t unused;
  struct doca_rdma_addr* address;
  CHECK(doca_dpa_rpc(network.dpa, expect_target, &unused, thread.state));
  CHECK(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, argv[1], strtoul(argv[2], NULL, 10),
                              &address));
  CHECK(doca_rdma_connect_to_addr(rdma, address, (union doca_data){0}));
  while (!ended) {
    if (!doca_pe_progress(engine)) usleep(1000);
  }

  CHECK(doca_rdma_addr_destroy(address));
  CHECK(doca_dpa_thread_stop(thread.thread));
  CHECK(doca_ctx_stop(context));
  CHECK(doca_rdma_destroy(rdma));
  CHECK(doca_pe_destroy(engine));
  CHECK(doca_mmap_destroy(mmap));
  destroy_thread(network.dpa, &thread);
  destroy_network(&network);
  return EXIT_SUCCESS;
}
