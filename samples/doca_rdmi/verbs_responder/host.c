/* A responder for the RDMI and GPI samples, in plain libibverbs.
 * Usage: verbs_responder ADDRESS [DEVICE] */
#include <infiniband/verbs.h>

#include "../common/responder.h"

enum { ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ };
enum { GID_INDEX = 1, FIRST_PSN = 0x1234 };

static struct responder_memory memory;

static struct ibv_context* open_named(const char* name) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  require(devices != NULL, "list the devices");
  struct ibv_device** device = devices;
  while (*device != NULL && name != NULL && strcmp(ibv_get_device_name(*device), name) != 0)
    device++;
  struct ibv_context* context = *device != NULL ? ibv_open_device(*device) : NULL;
  ibv_free_device_list(devices);
  require(context != NULL, "open the device");
  return context;
}

static void connect_qp(struct ibv_qp* qp, const struct ibv_mr* mr, int peer) {
  union ibv_gid gid;
  struct ibv_port_attr port;
  require(ibv_query_gid(qp->context, 1, GID_INDEX, &gid) == 0 &&
              ibv_query_port(qp->context, 1, &port) == 0,
          "read our GID and MTU");
  struct plain_end end = {.qpn = qp->qp_num,
                          .psn = FIRST_PSN,
                          .mtu_bytes = 128U << port.active_mtu,
                          .rkey = mr->rkey,
                          .address = (uintptr_t)memory.block};
  memcpy(end.gid, gid.raw, sizeof end.gid);
  tell(peer, &end, sizeof end);
  hear(peer, &end, sizeof end);

  struct ibv_qp_attr attr = {
      .qp_access_flags = ACCESS,
      .port_num = 1,
      .path_mtu = port.active_mtu,
      .dest_qp_num = end.qpn,
      .rq_psn = end.psn,
      .sq_psn = FIRST_PSN,
      .max_dest_rd_atomic = 16,
      .min_rnr_timer = 1,
      .timeout = 18,
      .retry_cnt = 7,
      .rnr_retry = 7,
      .ah_attr = {
          .is_global = 1, .port_num = 1, .grh = {.sgid_index = GID_INDEX, .hop_limit = 64}}};
  while (attr.path_mtu > IBV_MTU_256 && 128U << attr.path_mtu > end.mtu_bytes) attr.path_mtu--;
  memcpy(attr.ah_attr.grh.dgid.raw, end.gid, sizeof end.gid);
  const int masks[] = {[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
                       [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                                       IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                                       IBV_QP_MIN_RNR_TIMER,
                       [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                       IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC};
  for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
    require(ibv_modify_qp(qp, &attr, IBV_QP_STATE | masks[attr.qp_state]) == 0, "connect the QP");
}

static void await_completion(struct ibv_cq* cq, int peer) {
  struct ibv_wc completion;
  int count;
  while ((count = ibv_poll_cq(cq, 1, &completion)) == 0) {
    require_initiator(peer);
    usleep(100);
  }
  require(count == 1 && completion.status == IBV_WC_SUCCESS, "complete a request");
}

int main(int argc, char** argv) {
  const int peer = await_initiator(argc, argv, VERBS_RESPONDER);
  struct ibv_context* context = open_named(argv[2]);
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_cq* cq = ibv_create_cq(context, 2, NULL, NULL, 0);
  require(pd != NULL && cq != NULL, "make a PD and a CQ");
  struct ibv_mr* mr = ibv_reg_mr(pd, &memory, sizeof memory, ACCESS);
  struct ibv_qp_init_attr shape = {
      .send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = {1, 1, 1, 1, 0}, .sq_sig_all = 1};
  struct ibv_qp* qp = ibv_create_qp(pd, &shape);
  require(mr != NULL && qp != NULL, "make a region and a QP");
  connect_qp(qp, mr, peer);

  struct ibv_sge piece = {(uintptr_t)&memory.request, sizeof memory.request, mr->lkey};
  struct ibv_recv_wr receive = {.sg_list = &piece, .num_sge = 1}, *bad_receive;
  require(ibv_post_recv(qp, &receive, &bad_receive) == 0, "post a receive");
  meet(peer);
  await_completion(cq, peer);
  const int good = check_block(&memory);
  if (memory.request.wants_reply) {
    piece.addr = (uintptr_t)&memory.reply;
    struct ibv_send_wr reply = {.sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND}, *bad_send;
    require(ibv_post_send(qp, &reply, &bad_send) == 0, "post the reply");
    await_completion(cq, peer);
  }
  meet(peer);
  return ibv_destroy_qp(qp) || ibv_dereg_mr(mr) || ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) ||
         ibv_close_device(context) || !good;
}
