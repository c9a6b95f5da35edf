/* A client of doca_dpa_kv_server, in plain libibverbs. KEY=VALUE stores, and KEY looks up.
 * Usage: kv_client SOCKET [KEY=VALUE | KEY]... */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../common/address.h"
#include "protocol.h"

static struct message request_and_reply[2];

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "kv_client: cannot %s\n", what);
  exit(EXIT_FAILURE);
}

/* Gives the server half a minute to start. */
static int call_server(const char* path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  require(strlen(path) < sizeof address.sun_path, "use so long a path");
  strcpy(address.sun_path, path);
  const int server = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  for (int tries = 0; connect(server, (struct sockaddr*)&address, sizeof address) != 0; tries++) {
    require(tries < 3000, "reach the server");
    usleep(10000);
  }
  return server;
}

static void connect_qp(struct ibv_qp* qp, int server) {
  struct qp_address address = {.number = qp->qp_num};
  struct ibv_qp_attr attr = {
      .qp_state = IBV_QPS_INIT,
      .port_num = 1,
      .path_mtu = IBV_MTU_1024,
      .min_rnr_timer = 1,
      .timeout = 18,
      .retry_cnt = 7,
      .rnr_retry = 7,
      .ah_attr = {
          .is_global = 1, .port_num = 1, .grh = {.sgid_index = GID_INDEX, .hop_limit = 64}}};
  union ibv_gid gid;
  require(ibv_query_gid(qp->context, 1, GID_INDEX, &gid) == 0, "read our GID");
  memcpy(address.gid, gid.raw, sizeof gid.raw);
  require(write(server, &address, sizeof address) == sizeof address &&
              read(server, &address, sizeof address) == sizeof address,
          "exchange addresses");
  memcpy(attr.ah_attr.grh.dgid.raw, address.gid, sizeof address.gid);
  attr.dest_qp_num = address.number;

  require(ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) == 0,
          "bring the QP to INIT");
  attr.qp_state = IBV_QPS_RTR;
  require(ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                            IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER) == 0,
          "bring the QP to RTR");
  attr.qp_state = IBV_QPS_RTS;
  require(ibv_modify_qp(qp, &attr,
                        IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                            IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC) == 0,
          "bring the QP to RTS");
}

static void exchange(struct ibv_qp* qp, uint32_t lkey) {
  struct ibv_sge out = {(uintptr_t)&request_and_reply[0], sizeof(struct message), lkey};
  struct ibv_sge in = {(uintptr_t)&request_and_reply[1], sizeof(struct message), lkey};
  struct ibv_recv_wr receive = {.sg_list = &in, .num_sge = 1}, *bad_receive;
  struct ibv_send_wr send = {.sg_list = &out,
                             .num_sge = 1,
                             .opcode = IBV_WR_SEND,
                             .send_flags = IBV_SEND_SIGNALED},
                     *bad_send;
  require(
      ibv_post_recv(qp, &receive, &bad_receive) == 0 && ibv_post_send(qp, &send, &bad_send) == 0,
      "post a request");
  for (int completions = 0; completions < 2;) {
    struct ibv_wc completion;
    const int count = ibv_poll_cq(qp->send_cq, 1, &completion);
    require(count == 0 || (count == 1 && completion.status == IBV_WC_SUCCESS),
            "complete a request");
    completions += count;
  }
}

static void ask(struct ibv_qp* qp, uint32_t lkey, const char* text) {
  struct message *request = &request_and_reply[0], *reply = &request_and_reply[1];
  const size_t key_length = strcspn(text, "=");
  const char* value = text[key_length] == '=' ? text + key_length + 1 : NULL;
  require(key_length < KEY_BYTES && (value == NULL || strlen(value) < VALUE_BYTES),
          "send so long a key or value");
  *request = (struct message){.code = value != NULL ? PUT : GET};
  memcpy(request->key, text, key_length);
  if (value != NULL) strcpy(request->value, value);
  exchange(qp, lkey);
  require(reply->code != FULL, "store more: the table is full");
  printf("%s %s: %.*s\n", value != NULL ? "put" : "get", request->key, VALUE_BYTES,
         reply->code == DONE ? reply->value : "(not found)");
}

int main(int argc, char** argv) {
  require(argc >= 2, "start without a socket; usage: kv_client SOCKET [KEY=VALUE | KEY]...");
  struct ibv_device** devices = ibv_get_device_list(NULL);
  require(devices != NULL && devices[0] != NULL, "find a device");
  struct ibv_context* context = ibv_open_device(devices[0]);
  ibv_free_device_list(devices);
  require(context != NULL, "open the device");
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_cq* cq = ibv_create_cq(context, 4, NULL, NULL, 0);
  require(pd != NULL && cq != NULL, "make a PD and a CQ");
  struct ibv_mr* mr =
      ibv_reg_mr(pd, request_and_reply, sizeof request_and_reply, IBV_ACCESS_LOCAL_WRITE);
  struct ibv_qp_init_attr shape = {
      .send_cq = cq,
      .recv_cq = cq,
      .qp_type = IBV_QPT_RC,
      .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1}};
  struct ibv_qp* qp = ibv_create_qp(pd, &shape);
  require(mr != NULL && qp != NULL, "make a region and a QP");

  const int server = call_server(argv[1]);
  connect_qp(qp, server);
  for (int i = 2; i < argc; i++) ask(qp, mr->lkey, argv[i]);
  fflush(stdout);
  close(server);
  return ibv_destroy_qp(qp) || ibv_dereg_mr(mr) || ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) ||
         ibv_close_device(context);
}
