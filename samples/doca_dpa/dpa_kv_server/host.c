/* A key-value server on the DPA. The host only introduces the two QPs to each other, over a Unix
 * socket; it sees none of the requests. The server ends when its client does.
 * Usage: doca_dpa_kv_server -socket PATH [-pf_dev DEVICE] [-rdma_dev DEVICE] */
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../common/verbs.h"
#include "protocol.h"

extern doca_dpa_func_t open_session, serve;

static void require(int holds, const char* what) {
  if (holds) return;
  perror(what);
  exit(EXIT_FAILURE);
}

static int accept_client(const char* path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strcpy(address.sun_path, path);
  const int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  require(
      bind(listener, (struct sockaddr*)&address, sizeof address) == 0 && listen(listener, 1) == 0,
      path);
  const int client = accept(listener, NULL, NULL);
  require(client >= 0, "accept");
  close(listener);
  unlink(path);
  return client;
}

int main(int argc, char** argv) {
  const char* path = option(argc, argv, "-socket");
  if (path == NULL || strlen(path) >= sizeof((struct sockaddr_un){0}).sun_path) {
    fprintf(stderr, "usage: %s -socket SHORT_PATH [-pf_dev DEVICE] [-rdma_dev DEVICE]\n", argv[0]);
    return EXIT_FAILURE;
  }
  const struct verbs verbs = start_verbs(argc, argv);
  struct doca_dpa* dpa = verbs.network.dpa;
  const struct thread thread = start_thread(dpa, serve, sizeof(struct session));
  const struct dpa_qp qp = create_qp(&verbs, &thread);
  struct session session = {
      .device = verbs.network.dpa_handle, .qp = qp.handle, .completion = thread.completion_handle};
  struct doca_mmap* mmap =
      register_memory(&verbs.network, thread.state, sizeof session, &session.key);
  run_thread(dpa, &thread, &session, sizeof session);

  const int client = accept_client(path);
  struct qp_address peer;
  uint64_t unused;
  require(read(client, &peer, sizeof peer) == sizeof peer, "reading the client's address");
  connect_qp(&verbs, &qp, &peer);
  CHECK(doca_dpa_rpc(dpa, open_session, &unused, thread.state));
  require(write(client, &qp.address, sizeof qp.address) == sizeof qp.address,
          "writing our address");
  require(read(client, &unused, 1) == 0, "waiting for the client to end");

  CHECK(doca_dpa_thread_stop(thread.thread));
  CHECK(doca_dpa_d2h_memcpy(dpa, &session, thread.state, sizeof session));
  printf("The DPA answered %lu requests.\n", session.requests);
  destroy_qp(&verbs, &qp);
  CHECK(doca_mmap_destroy(mmap));
  destroy_thread(dpa, &thread);
  destroy_verbs(&verbs);
  return EXIT_SUCCESS;
}
