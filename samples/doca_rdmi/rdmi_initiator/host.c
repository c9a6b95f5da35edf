/* A DPA kernel writes a block to a responder in another process, reads it back, sends a message and
 * takes the reply. Start rdma_responder or verbs_responder with the same address.
 * Usage: doca_rdmi_initiator ADDRESS [DEVICE] */
#include <doca_verbs.h>
#include <softdpa_rdmi.h>

#include "commands.h"
#include "state.h"

extern doca_dpa_func_t initiate;

static _Alignas(64) uint8_t window[16 * 4096];
static struct state state;

struct initiator {
  struct doca_verbs_context* verbs;
  struct doca_verbs_pd* pd;
  struct doca_dev* device;
  struct doca_dpa* dpa;
  struct doca_dpa_completion *sends, *receives;
  struct doca_rdmi_connection* connection;
  struct doca_rdmi_poster* poster;
};

static struct doca_dpa_completion* start_completions(struct doca_dpa* dpa,
                                                     doca_dpa_dev_completion_t* handle) {
  struct doca_dpa_completion* completions;
  CHECK(doca_dpa_completion_create(dpa, 16, &completions));
  CHECK(doca_dpa_completion_start(completions));
  CHECK(doca_dpa_completion_get_dpa_handle(completions, handle));
  return completions;
}

static struct initiator configure(const char* device_name) {
  struct initiator made;
  struct doca_dev* named = open_device(device_name);
  CHECK(doca_verbs_context_create(doca_dev_as_devinfo(named), DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE,
                                  &made.verbs));
  CHECK(doca_dev_close(named));
  CHECK(doca_verbs_pd_create(made.verbs, &made.pd));
  CHECK(doca_verbs_pd_as_doca_dev(made.pd, &made.device));
  made.dpa = start_dpa(made.device);
  made.sends = start_completions(made.dpa, &state.sends);
  made.receives = start_completions(made.dpa, &state.receives);

  CHECK(doca_rdmi_connection_create(made.verbs, NULL, &made.connection));
  CHECK(doca_rdmi_connection_set_pd(made.connection, made.pd));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdmi_connection_as_ctx(made.connection), made.dpa));
  CHECK(doca_rdmi_connection_dpa_completion_attach(made.connection, made.receives));
  CHECK(doca_rdmi_connection_init_receive(made.connection, window, sizeof window));

  CHECK(doca_rdmi_poster_create(made.verbs, &made.poster));
  CHECK(doca_rdmi_poster_set_pd(made.poster, made.pd));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdmi_poster_as_ctx(made.poster), made.dpa));
  CHECK(doca_rdmi_poster_dpa_completion_attach(made.poster, made.sends));
  return made;
}

/* Notes where the responder's block is. Returns its map, if it has one. */
static struct doca_mmap* connect_to_responder(const struct initiator* self, int peer) {
  char kind;
  hear(peer, &kind, 1);
  if (kind == VERBS_RESPONDER) {
    const struct plain_end theirs = connect_by_commands(self->connection, self->verbs, peer);
    state.remote_key = theirs.rkey;
    state.remote_address = theirs.address;
    return NULL;
  }
  require(kind == DOCA_RDMA_RESPONDER, "talk to that kind of responder");
  const struct blob theirs = hear_blob(peer);
  struct doca_mmap* remote = hear_map(peer, self->device);
  const void* own;
  void* block;
  size_t size;
  CHECK(softdpa_rdmi_connection_export(self->connection, &own, &size));
  tell_blob(peer, own, size);
  CHECK(softdpa_rdmi_connection_connect(self->connection, theirs.bytes, theirs.size));
  CHECK(doca_mmap_dev_get_dpa_handle(remote, self->device, &state.remote_key));
  CHECK(doca_mmap_get_memrange(remote, &block, &size));
  state.remote_address = (uintptr_t)block;
  return remote;
}

static void run_kernel(const struct initiator* self) {
  doca_dpa_dev_uintptr_t address;
  struct doca_mmap* mmap;
  CHECK(doca_dpa_mem_alloc(self->dpa, sizeof state, &address));
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_set_dpa_memrange(mmap, self->dpa, address, sizeof state));
  CHECK(doca_mmap_start(mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(mmap, self->device, &state.key));
  CHECK(doca_rdmi_connection_get_dpa_handle(self->connection, &state.connection));
  CHECK(doca_rdmi_poster_get_dpa_handle(self->poster, &state.poster));
  CHECK(doca_dpa_h2d_memcpy(self->dpa, address, &state, sizeof state));

  struct doca_sync_event* done = start_done_event(self->dpa, self->device);
  CHECK(doca_dpa_kernel_launch_update_set(self->dpa, NULL, 0, done, 1, 1, initiate, address));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_dpa_d2h_memcpy(self->dpa, &state, address, sizeof state));
  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_mmap_destroy(mmap));
  CHECK(doca_dpa_mem_free(self->dpa, address));
}

static void tear_down(const struct initiator* self, struct doca_mmap* remote) {
  CHECK(doca_ctx_stop(doca_rdmi_poster_as_ctx(self->poster)));
  CHECK(doca_ctx_stop(doca_rdmi_connection_as_ctx(self->connection)));
  CHECK(doca_rdmi_poster_destroy(self->poster));
  CHECK(doca_rdmi_connection_destroy(self->connection));
  if (remote != NULL) CHECK(doca_mmap_destroy(remote));
  CHECK(doca_dpa_completion_destroy(self->sends));
  CHECK(doca_dpa_completion_destroy(self->receives));
  CHECK(doca_dpa_destroy(self->dpa));
  CHECK(doca_dev_close(self->device));
  CHECK(doca_verbs_pd_destroy(self->pd));
  CHECK(doca_verbs_context_destroy(self->verbs));
}

int main(int argc, char** argv) {
  static const char* const steps[] = {"write", "read", "read what was written", "send",
                                      "receive a reply"};
  require(argc == 2 || argc == 3,
          "start; the arguments are HOST:PORT or a path, and then a device");
  const struct initiator self = configure(argv[2]);
  const int peer = dial(argv[1]);
  struct doca_mmap* remote = connect_to_responder(&self, peer);
  CHECK(doca_ctx_start(doca_rdmi_connection_as_ctx(self.connection)));
  CHECK(doca_ctx_start(doca_rdmi_poster_as_ctx(self.poster)));
  meet(peer);

  run_kernel(&self);
  if (state.step != FINISHED) require(0, steps[state.step]);
  CHECK(doca_rdmi_connection_recv_ack(self.connection, 1)); /* Only the host can free the slot. */
  printf("The kernel wrote %d bytes and read them back. The reply confirms %u.\n", BLOCK_BYTES,
         state.reply.good_bytes);
  meet(peer);
  tear_down(&self, remote);
  return state.reply.good_bytes == BLOCK_BYTES ? EXIT_SUCCESS : EXIT_FAILURE;
}
