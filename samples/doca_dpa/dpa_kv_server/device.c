#include <doca_dpa_dev_verbs.h>
#include <string.h>

#include "protocol.h"

enum { SLOTS = 4096 };

/* A slot is a PUT that was kept, or zero. */
static struct message table[SLOTS];

static enum code answer(struct message* message) {
  uint32_t hash = 2166136261;
  for (int i = 0; i < KEY_BYTES; i++) hash = (hash ^ message->key[i]) * 16777619;
  for (uint32_t probe = 0; probe < SLOTS; probe++) {
    struct message* slot = &table[(hash + probe) % SLOTS];
    if (slot->code == PUT && memcmp(slot->key, message->key, KEY_BYTES) != 0) continue;
    if (message->code == PUT) *slot = *message;
    if (slot->code != PUT) return NOT_FOUND;
    memcpy(message->value, slot->value, VALUE_BYTES);
    return DONE;
  }
  return message->code == PUT ? FULL : NOT_FOUND;
}

static void post_receive(struct session* session) {
  struct doca_dpa_dev_verbs_sge buffer = {
      .addr = (uint64_t)&session->request, .length = sizeof session->request, .lkey = session->key};
  struct doca_dpa_dev_verbs_recv_wr request;
  doca_dpa_dev_verbs_recv_wr_set_sg_list(&request, &buffer);
  doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_qp_post_recv_wr(session->qp, &request);
  doca_dpa_dev_verbs_qp_commit_recv(session->qp);
}

static void send_reply(struct session* session) {
  struct doca_dpa_dev_verbs_sge buffer = {
      .addr = (uint64_t)&session->reply, .length = sizeof session->reply, .lkey = session->key};
  struct doca_dpa_dev_verbs_send_wr request;
  doca_dpa_dev_verbs_send_wr_set_opcode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&request, &buffer);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_qp_post_send_wr(session->qp, &request);
  doca_dpa_dev_verbs_qp_commit_send(session->qp);
}

__dpa_rpc__ uint64_t open_session(doca_dpa_dev_uintptr_t address) {
  struct session* session = (struct session*)address;
  doca_dpa_dev_device_set(session->device);
  post_receive(session);
  return 0;
}

/* The next receive is posted only when the reply has gone, so neither buffer is ever in use twice.
 */
__dpa_global__ void serve(doca_dpa_dev_uintptr_t address) {
  struct session* session = (struct session*)address;
  doca_dpa_dev_completion_element_t element;
  doca_dpa_dev_device_set(session->device);
  while (doca_dpa_dev_get_completion(session->completion, &element)) {
    const doca_dpa_dev_completion_type_t type = doca_dpa_dev_get_completion_type(element);
    doca_dpa_dev_completion_ack(session->completion, 1);
    if (type == DOCA_DPA_DEV_COMP_SEND) post_receive(session);
    if (type != DOCA_DPA_DEV_COMP_RECV_SEND) continue;
    session->reply = session->request;
    session->reply.code = answer(&session->reply);
    session->requests++;
    send_reply(session);
  }
  doca_dpa_dev_completion_request_notification(session->completion);
  doca_dpa_dev_thread_reschedule();
}
