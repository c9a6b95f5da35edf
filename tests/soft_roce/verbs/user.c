/* A plain rdmacm program, for both ends of a connection. All data is checked.
 *
 *   user listen ADDRESS PORT, user connect ADDRESS PORT
 *       Each end in turn sends, writes, reads and makes atomics. The one that connects goes first.
 *   user target ADDRESS PORT
 *       Listens, sends the address and the key of its memory, and expects a DPA kernel to fill it.
 */
#include <arpa/inet.h>
#include <rdma/rdma_cma.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../pattern.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)

enum { MOST = 200001, BURST = 12 };

/* Around the path MTU of 1024, with each amount of padding. */
static const uint32_t sizes[] = {0, 1, 2, 7, 1024, 1025, 4096, MOST};

static struct {
  uint64_t word, old_values[BURST], notes[2];
  uint8_t source[MOST], written[MOST], incoming[MOST];
} memory;

struct place {
  uint64_t address, key;
};

static struct rdma_event_channel* channel;
static struct rdma_cm_id* id;
static struct ibv_mr* region;
static struct place own, peer;
static uint32_t current_size;

static void expect(int holds, const char* condition, int line) {
  if (holds) return;
  printf("user.c:%d: not so, with %u bytes: %s\n", line, current_size, condition);
  exit(EXIT_FAILURE);
}

static void fill(uint8_t* bytes, uint32_t size, uint32_t seed) {
  for (uint32_t i = 0; i < size; i++) bytes[i] = pattern_at(seed, i);
}

static int is_filled(const uint8_t* bytes, uint32_t size, uint32_t seed) {
  uint32_t i = 0;
  while (i < size && bytes[i] == pattern_at(seed, i)) i++;
  return i == size;
}

/* The caller acknowledges it. */
static struct rdma_cm_event* await_event(enum rdma_cm_event_type type) {
  struct rdma_cm_event* event;
  EXPECT(rdma_get_cm_event(channel, &event) == 0);
  if (event->event != type) printf("got %s, %d\n", rdma_event_str(event->event), event->status);
  EXPECT(event->event == type);
  return event;
}

/* Sleeps, since the peer may need this CPU. */
static struct ibv_wc await_completion(struct ibv_cq* cq, enum ibv_wc_opcode opcode) {
  struct ibv_wc wc;
  for (;;) {
    void* unused;
    EXPECT(ibv_req_notify_cq(cq, 0) == 0);
    if (ibv_poll_cq(cq, 1, &wc) == 1) break;
    EXPECT(ibv_get_cq_event(cq->channel, &cq, &unused) == 0);
    ibv_ack_cq_events(cq, 1);
  }
  if (wc.status != IBV_WC_SUCCESS) printf("got %s\n", ibv_wc_status_str(wc.status));
  EXPECT(wc.status == IBV_WC_SUCCESS && wc.opcode == opcode);
  return wc;
}

static struct ibv_wc receive(void* into, uint32_t size, enum ibv_wc_opcode opcode) {
  struct ibv_sge piece = {(uintptr_t)into, size, region->lkey};
  struct ibv_recv_wr request = {.sg_list = &piece, .num_sge = 1}, *bad;
  /* Posted late, so that senders meet a receiver that is not ready. */
  EXPECT(ibv_post_recv(id->qp, &request, &bad) == 0);
  return await_completion(id->recv_cq, opcode);
}

static void post(struct ibv_send_wr request, void* local, uint32_t size) {
  struct ibv_sge piece = {(uintptr_t)local, size, region->lkey};
  struct ibv_send_wr* bad;
  request.sg_list = &piece;
  request.num_sge = size != 0;
  request.imm_data = htonl(size);
  EXPECT(ibv_post_send(id->qp, &request, &bad) == 0);
}

static void send_bytes(enum ibv_wr_opcode opcode, void* local, uint32_t size) {
  post((struct ibv_send_wr){.opcode = opcode}, local, size);
  await_completion(id->send_cq, IBV_WC_SEND);
}

/* The peer's twin of one of our fields. */
static uint64_t remote(const void* field) {
  return peer.address + ((uintptr_t)field - own.address);
}

static void access_written(enum ibv_wr_opcode opcode, void* local, uint32_t size) {
  post((struct ibv_send_wr){.opcode = opcode, .wr.rdma = {remote(memory.written), peer.key}}, local,
       size);
  await_completion(id->send_cq, opcode == IBV_WR_RDMA_READ ? IBV_WC_RDMA_READ : IBV_WC_RDMA_WRITE);
}

static void post_atomic(enum ibv_wr_opcode opcode, uint64_t first, uint64_t swap, uint64_t* old) {
  post((struct ibv_send_wr){.opcode = opcode,
                            .wr.atomic = {remote(&memory.word), first, swap, peer.key}},
       old, sizeof *old);
}

static const uint64_t step = 0x0102030405060708, swapped = 0xfedcba9876543210;

static void request_all(void) {
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const uint32_t size = current_size = sizes[i];
    fill(memory.source, size, 1);
    send_bytes(IBV_WR_SEND, memory.source, size);
    fill(memory.source, size, 2);
    access_written(IBV_WR_RDMA_WRITE, memory.source, size);
    memset(memory.incoming, 0, size);
    access_written(IBV_WR_RDMA_READ, memory.incoming, size);
    EXPECT(is_filled(memory.incoming, size, 2));
    fill(memory.source, size, 3);
    access_written(IBV_WR_RDMA_WRITE_WITH_IMM, memory.source, size);
    fill(memory.source, size, 4);
    send_bytes(IBV_WR_SEND_WITH_IMM, memory.source, size);
  }
  for (int i = 0; i < BURST; i++) {
    post_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, step, 0, &memory.old_values[i]);
  }
  for (int i = 0; i < BURST; i++) {
    await_completion(id->send_cq, IBV_WC_FETCH_ADD);
    EXPECT(memory.old_values[i] == i * step);
  }
  for (int matches = 0; matches < 2; matches++) {
    post_atomic(IBV_WR_ATOMIC_CMP_AND_SWP, matches ? BURST * step : 1, swapped, memory.old_values);
    await_completion(id->send_cq, IBV_WC_COMP_SWAP);
    EXPECT(memory.old_values[0] == BURST * step);
  }
  send_bytes(IBV_WR_SEND, NULL, 0);
}

static void respond_to_all(void) {
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const uint32_t size = current_size = sizes[i];
    struct ibv_wc wc = receive(memory.incoming, MOST, IBV_WC_RECV);
    EXPECT(wc.byte_len == size && !(wc.wc_flags & IBV_WC_WITH_IMM));
    EXPECT(is_filled(memory.incoming, size, 1));
    wc = receive(memory.incoming, MOST, IBV_WC_RECV_RDMA_WITH_IMM);
    EXPECT(ntohl(wc.imm_data) == size && is_filled(memory.written, size, 3));
    wc = receive(memory.incoming, MOST, IBV_WC_RECV);
    EXPECT(wc.byte_len == size && (wc.wc_flags & IBV_WC_WITH_IMM) && ntohl(wc.imm_data) == size);
    EXPECT(is_filled(memory.incoming, size, 4));
  }
  receive(memory.incoming, MOST, IBV_WC_RECV);
  EXPECT(memory.word == swapped);
}

static void be_target(void) {
  memory.notes[0] = (uintptr_t)memory.written;
  memory.notes[1] = region->rkey;
  send_bytes(IBV_WR_SEND, memory.notes, sizeof memory.notes);
  const struct ibv_wc wc = receive(memory.incoming, MOST, IBV_WC_RECV_RDMA_WITH_IMM);
  EXPECT(ntohl(wc.imm_data) == KERNEL_SEED);
  EXPECT(is_filled(memory.written, KERNEL_BYTES, KERNEL_SEED) && memory.written[KERNEL_BYTES] == 0);
  send_bytes(IBV_WR_SEND, NULL, 0);
}

static struct rdma_conn_param make_queues(void) {
  struct ibv_qp_init_attr attributes = {
      .cap = {BURST, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC, .sq_sig_all = 1};
  EXPECT(rdma_create_qp(id, NULL, &attributes) == 0);
  region = ibv_reg_mr(id->pd, &memory, sizeof memory,
                      IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                          IBV_ACCESS_REMOTE_ATOMIC);
  EXPECT(region != NULL);
  own = (struct place){(uintptr_t)&memory, region->rkey};
  return (struct rdma_conn_param){.private_data = &own,
                                  .private_data_len = sizeof own,
                                  .responder_resources = 4,
                                  .initiator_depth = 4,
                                  .retry_count = 7,
                                  .rnr_retry_count = 7};
}

static void take_peer(struct rdma_cm_event* event) {
  if (event->param.conn.private_data_len >= sizeof peer) {
    memcpy(&peer, event->param.conn.private_data, sizeof peer);
  }
  rdma_ack_cm_event(event);
}

static void accept_one(struct sockaddr_in address) {
  struct rdma_cm_id* listener;
  EXPECT(rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP) == 0);
  EXPECT(rdma_bind_addr(listener, (struct sockaddr*)&address) == 0);
  EXPECT(rdma_listen(listener, 1) == 0);
  printf("listening at %d\n", ntohs(address.sin_port));
  struct rdma_cm_event* event = await_event(RDMA_CM_EVENT_CONNECT_REQUEST);
  id = event->id;
  take_peer(event);
  struct rdma_conn_param parameters = make_queues();
  EXPECT(rdma_accept(id, &parameters) == 0);
  rdma_ack_cm_event(await_event(RDMA_CM_EVENT_ESTABLISHED));
}

static struct rdma_cm_event* dial(struct sockaddr_in address, enum rdma_cm_event_type outcome) {
  EXPECT(rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) == 0);
  EXPECT(rdma_resolve_addr(id, NULL, (struct sockaddr*)&address, 60000) == 0);
  rdma_ack_cm_event(await_event(RDMA_CM_EVENT_ADDR_RESOLVED));
  EXPECT(rdma_resolve_route(id, 60000) == 0);
  rdma_ack_cm_event(await_event(RDMA_CM_EVENT_ROUTE_RESOLVED));
  uint8_t timeout = 18; /* A second: an emulated CPU on a busy host is slow to answer. */
  EXPECT(rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, 1) == 0);
  struct rdma_conn_param parameters = make_queues();
  EXPECT(rdma_connect(id, &parameters) == 0);
  return await_event(outcome);
}

static void connect_to(struct sockaddr_in address) {
  struct sockaddr_in vacant = address;
  vacant.sin_port = htons(9);
  struct rdma_cm_event* refusal = dial(vacant, RDMA_CM_EVENT_REJECTED);
  EXPECT(refusal->status == 8); /* Invalid service ID. */
  rdma_ack_cm_event(refusal);
  take_peer(dial(address, RDMA_CM_EVENT_ESTABLISHED));
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  EXPECT(argc == 4);
  struct sockaddr_in address = {AF_INET, htons(strtoul(argv[3], NULL, 10)), {0}, {0}};
  EXPECT(inet_pton(AF_INET, argv[2], &address.sin_addr) == 1);
  channel = rdma_create_event_channel();
  EXPECT(channel != NULL);
  if (strcmp(argv[1], "connect") == 0) {
    connect_to(address);
    request_all();
    respond_to_all();
    /* The peer's last send is over once it has had this. */
    send_bytes(IBV_WR_SEND, NULL, 0);
    EXPECT(rdma_disconnect(id) == 0);
  } else if (strcmp(argv[1], "listen") == 0) {
    accept_one(address);
    respond_to_all();
    request_all();
    receive(memory.incoming, MOST, IBV_WC_RECV);
  } else {
    accept_one(address);
    be_target();
    EXPECT(rdma_disconnect(id) == 0);
  }
  rdma_ack_cm_event(await_event(RDMA_CM_EVENT_DISCONNECTED));
  printf("%s passed on %s\n", argv[1], id->verbs->device->name);
  return EXIT_SUCCESS;
}
