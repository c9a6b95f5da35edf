/*
 * A one-thread reflector on the DPA, beside a UDP echo over loopback. The reflector is fed in two
 * ways: from a capture in memory, and like the echo by a client thread that waits for the answers.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../samples/flexio/common/steering.h"
#include "reflector.h"

extern struct flexio_app* reflector_app;
extern flexio_func_t reflect;

enum { packet_size = 64, batch = 32, log_window = 7, window = 1 << log_window, rounds = 5 };
enum { frames = 1 << 19 };

/* Sends a batch of packets, or takes up to a batch of answers and gives their count. */
struct client {
  void (*send)(void);
  int (*receive)(void);
};

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Every packet must come back. */
static double packets_a_second(struct client client, long packets) {
  const double start = seconds();
  for (long sent = 0, answered = 0; answered < packets; answered += client.receive()) {
    for (; sent < packets && sent + batch - answered <= window; sent += batch) client.send();
  }
  return (double)packets / (seconds() - start);
}

/* UDP */

struct udp_end {
  int socket;
  struct mmsghdr messages[batch];
  struct iovec pieces[batch];
  char packets[batch][packet_size];
};

static struct udp_end udp_client, udp_server;

static int udp_take(struct udp_end* end) {
  const int count = recvmmsg(end->socket, end->messages, batch, MSG_WAITFORONE, NULL);
  require(count > 0, "recvmmsg");
  return count;
}

static void udp_give(struct udp_end* end, int count) {
  require(sendmmsg(end->socket, end->messages, count, 0) == count, "sendmmsg");
}

static void* udp_echo(void* unused) {
  (void)unused;
  for (;;) udp_give(&udp_server, udp_take(&udp_server));
  return NULL;
}

static void udp_send(void) {
  udp_give(&udp_client, batch);
}

static int udp_receive(void) {
  return udp_take(&udp_client);
}

static struct client start_udp(void) {
  struct udp_end* ends[2] = {&udp_client, &udp_server};
  struct sockaddr_in addresses[2];
  for (int i = 0; i < 2; i++) {
    struct udp_end* end = ends[i];
    socklen_t size = sizeof addresses[i];
    addresses[i] = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    end->socket = socket(AF_INET, SOCK_DGRAM, 0);
    require(bind(end->socket, (struct sockaddr*)&addresses[i], size) == 0, "bind");
    require(getsockname(end->socket, (struct sockaddr*)&addresses[i], &size) == 0, "getsockname");
    for (int j = 0; j < batch; j++) {
      end->pieces[j] = (struct iovec){end->packets[j], packet_size};
      end->messages[j].msg_hdr = (struct msghdr){.msg_iov = &end->pieces[j], .msg_iovlen = 1};
    }
  }
  for (int i = 0; i < 2; i++)
    require(connect(ends[i]->socket, (struct sockaddr*)&addresses[1 - i], sizeof addresses[0]) == 0,
            "connect");
  pthread_t server;
  require(pthread_create(&server, NULL, udp_echo, NULL) == 0, "pthread_create");
  return (struct client){udp_send, udp_receive};
}

/* The reflector is on mlx5_0, and its client is a raw queue pair on the port at the cable's other
 * end. */

static const uint8_t request[packet_size] = {2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 0x88, 0xb5};
static struct ibv_qp* raw_qp;
static uint8_t raw_frames[window + 1][packet_size]; /* The last is what is sent. */
static struct ibv_sge raw_pieces[window + 1];

static struct flexio_process* process;

/* Gives the address of its state. Frames start to come as it returns. */
static flexio_uintptr_t start_reflector(void) {
  struct ibv_context* context = open_context("mlx5_0");
  CHECK(flexio_process_create(context, reflector_app, NULL, &process));
  struct flexio_event_handler* handler = create_handler(process, reflect, 0);
  struct reflector state;
  struct cq_ring errors;
  create_cq(process, describe_cq(process, log_window + 1, handler), &state.cq);
  create_cq(process, describe_cq(process, log_window + 1, NULL), &errors);
  struct flexio_rq* rq = create_rq(process, &state.cq, 2048, &state.rq);
  create_sq(process, &errors, &state.sq);
  flexio_uintptr_t address;
  CHECK(flexio_copy_from_host(process, &state, sizeof state, &address));
  CHECK(flexio_event_handler_run(handler, address));

  struct headers mask = {0}, value = {0};
  memset(mask.destination_mac, 0xff, 6);
  memcpy(value.destination_mac, request, 6);
  add_rule(create_steering(context).root, 0, mask, value,
           mlx5dv_dr_action_create_dest_devx_tir(flexio_rq_get_tir(rq)));
  return address;
}

static void raw_post_receives(const struct ibv_wc* used, int count) {
  struct ibv_recv_wr requests[batch], *bad;
  for (int i = 0; i < count; i++) {
    requests[i] = (struct ibv_recv_wr){used[i].wr_id, i + 1 < count ? &requests[i + 1] : NULL,
                                       &raw_pieces[used[i].wr_id], 1};
  }
  require(count == 0 || ibv_post_recv(raw_qp, requests, &bad) == 0, "ibv_post_recv");
}

static void raw_send(void) {
  struct ibv_send_wr requests[batch], *bad;
  for (int i = 0; i < batch; i++) {
    requests[i].next = i + 1 < batch ? &requests[i + 1] : NULL;
    requests[i].wr_id = 0;
    requests[i].sg_list = &raw_pieces[window];
    requests[i].num_sge = 1;
    requests[i].opcode = IBV_WR_SEND;
    requests[i].send_flags = i + 1 < batch ? 0 : IBV_SEND_SIGNALED;
  }
  struct ibv_wc sent;
  require(ibv_post_send(raw_qp, requests, &bad) == 0, "ibv_post_send");
  require(ibv_poll_cq(raw_qp->send_cq, 1, &sent) == 1 && sent.status == IBV_WC_SUCCESS, "a send");
}

static int raw_receive(void) {
  struct ibv_wc answers[batch];
  const int count = ibv_poll_cq(raw_qp->recv_cq, batch, answers);
  for (int i = 0; i < count; i++) {
    uint8_t* frame = raw_frames[answers[i].wr_id];
    require(answers[i].status == IBV_WC_SUCCESS && answers[i].byte_len == packet_size &&
                frame[11] == request[5],
            "an answer");
    frame[11] = 0;
  }
  raw_post_receives(answers, count);
  if (count == 0) sched_yield(); /* As the UDP client gives up its CPU. */
  return count;
}

static struct client start_raw_client(void) {
  struct ibv_context* context = open_context("mlx5_1");
  struct ibv_pd* pd = ibv_alloc_pd(context);
  struct ibv_mr* region = ibv_reg_mr(pd, raw_frames, sizeof raw_frames, IBV_ACCESS_LOCAL_WRITE);
  struct ibv_qp_init_attr attributes = {.send_cq = ibv_create_cq(context, window, NULL, NULL, 0),
                                        .recv_cq = ibv_create_cq(context, window, NULL, NULL, 0),
                                        .cap = {window, window, 1, 1, 0},
                                        .qp_type = IBV_QPT_RAW_PACKET};
  REQUIRE(region);
  raw_qp = ibv_create_qp(pd, &attributes);
  REQUIRE(raw_qp);
  for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
    struct ibv_qp_attr step = {.qp_state = state, .port_num = 1};
    require(
        ibv_modify_qp(raw_qp, &step, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0)) == 0,
        "ibv_modify_qp");
  }
  memcpy(raw_frames[window], request, packet_size);
  for (int i = 0; i <= window; i++) {
    raw_pieces[i] = (struct ibv_sge){(uintptr_t)raw_frames[i], packet_size, region->lkey};
    if (i < window) raw_post_receives(&(struct ibv_wc){.wr_id = i}, 1);
  }
  struct ibv_flow_attr all = {.type = IBV_FLOW_ATTR_ALL_DEFAULT, .size = sizeof all, .port = 1};
  REQUIRE(ibv_create_flow(raw_qp, &all));
  return (struct client){raw_send, raw_receive};
}

/* A pcap file in memory. */
static int make_capture(void) {
  const int capture = memfd_create("frames", 0);
  FILE* file = fdopen(dup(capture), "w");
  REQUIRE(file);
  const uint32_t head[6] = {0xa1b2c3d4, 4 << 16 | 2, 0, 0, 0xffff, 1};
  const uint32_t record[4] = {0, 0, packet_size, packet_size};
  fwrite(head, sizeof head, 1, file);
  for (int i = 0; i < frames; i++) {
    fwrite(record, sizeof record, 1, file);
    fwrite(request, sizeof request, 1, file);
  }
  require(fclose(file) == 0, "fclose");
  return capture;
}

/* The reflected frames go out of the port, and nobody takes them. */
static double replayed_a_second(int capture) {
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", capture);
  setenv("SOFTDPA_PCAP_IN", path, 1);
  const flexio_uintptr_t address = start_reflector();
  struct reflector state;
  copy_to_host(process, &state, address, sizeof state);
  const uint32_t before = state.sq.next;
  const double start = seconds();
  while (state.sq.next != frames) {
    usleep(1000);
    copy_to_host(process, &state, address, sizeof state);
  }
  return (frames - before) / (seconds() - start);
}

/* A process replays a capture once, so each round has its own. With no capture it has a client. */
static void run_reflector(int capture, double* rate) {
  if (fork() == 0) {
    alarm(120); /* A lost packet would be awaited for ever. */
    if (capture < 0) start_reflector();
    *rate = capture < 0 ? packets_a_second(start_raw_client(), frames) : replayed_a_second(capture);
    _exit(0);
  }
  int status;
  require(wait(&status) > 0 && status == 0, "the reflector");
}

static int by_value(const void* one, const void* other) {
  return (*(const double*)one > *(const double*)other) -
         (*(const double*)one < *(const double*)other);
}

static double median(double* rates) {
  qsort(rates, rounds, sizeof *rates, by_value);
  return rates[rounds / 2];
}

static void print_row(const char* name, double* rates, double peer) {
  const double middle = median(rates);
  printf("| %s | %.2f (%.2f to %.2f) | %.1f |\n", name, middle / 1e6, rates[0] / 1e6,
         rates[rounds - 1] / 1e6, middle / peer);
}

int main(void) {
  const int capture = make_capture();
  const struct client udp = start_udp();
  double* rates = mmap(NULL, sizeof(double[3][rounds]), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(rates != MAP_FAILED, "mmap");
  double *replayed = rates, *answered = replayed + rounds, *echoed = answered + rounds;
  for (int round = 0; round < rounds; round++) {
    run_reflector(capture, &replayed[round]);
    run_reflector(-1, &answered[round]);
    echoed[round] = packets_a_second(udp, frames / 8);
  }
  puts("| Server | Million packets a second | Times the echo |\n|---|--:|--:|");
  const double peer = median(echoed);
  print_row("A reflector on one DPA thread, fed from memory", replayed, peer);
  print_row("The same, with a client", answered, peer);
  print_row("A UDP echo with recvmmsg and sendmmsg, with a client", echoed, peer);
  return 0;
}
