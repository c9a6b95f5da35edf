/* A UDP echo server on the DPA. It answers ARP too, so an ordinary socket can talk to it. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <net/ethernet.h>

#include "../common/command_line.h"
#include "../common/steering.h"
#include "echo.h"

extern struct flexio_app* sample_app;
extern flexio_func_t serve;

enum { log_ring_size = 8, buffer_size = 10240 };

static struct steering steer_to(struct ibv_context* context, struct flexio_rq* rq,
                                struct in_addr address, uint16_t port) {
  struct steering steering = create_steering(context);
  steer(&steering, (struct headers){.ethertype = 0xffff},
        (struct headers){.ethertype = htons(ETHERTYPE_ARP)}, flexio_rq_get_tir(rq));
  steer(&steering,
        (struct headers){.ethertype = 0xffff,
                         .ip_protocol = 0xff,
                         .udp_ports[1] = 0xffff,
                         .destination_ip[3] = 0xffffffff},
        (struct headers){.ethertype = htons(ETHERTYPE_IP),
                         .ip_protocol = IPPROTO_UDP,
                         .udp_ports[1] = htons(port),
                         .destination_ip[3] = address.s_addr},
        flexio_rq_get_tir(rq));
  open_steering(&steering);
  return steering;
}

int main(int argc, char** argv) {
  struct in_addr address;
  if (argc != 4 || inet_pton(AF_INET, argv[2], &address) != 1) {
    fprintf(stderr, "usage: %s DEVICE IPV4_ADDRESS PORT\n", argv[0]);
    return 2;
  }
  const uint16_t port = parse_number(argv[3], UINT16_MAX);
  const sigset_t interrupts = hold_interrupts();
  struct ibv_context* context = open_context(argv[1]);
  struct flexio_process* process;
  CHECK(flexio_process_create(context, sample_app, NULL, &process));

  struct echo echo = {.mac = {0x02, 0xec}}; /* A private MAC, which ends in the address. */
  memcpy(echo.address, &address, sizeof address);
  memcpy(echo.mac + 2, &address, sizeof address);
  struct flexio_event_handler* handler = create_handler(process, serve, 0);
  create_cq(process, describe_cq(process, log_ring_size, handler), &echo.received);
  create_cq(process, describe_cq(process, log_ring_size, handler), &echo.sent);
  struct flexio_rq* rq = create_rq(process, &echo.received, buffer_size, &echo.rq);
  create_sq(process, &echo.sent, &echo.sq);
  flexio_uintptr_t state;
  CHECK(flexio_copy_from_host(process, &echo, sizeof echo, &state));
  CHECK(flexio_event_handler_run(handler, state));

  struct steering steering = steer_to(context, rq, address, port);
  printf("Echoing on %s:%u\n", argv[2], port);
  fflush(stdout);
  while (!is_interrupted(&interrupts) && flexio_err_status_get(process) == 0) {
  }

  destroy_steering(&steering);
  CHECK(flexio_event_handler_destroy(handler));
  copy_to_host(process, &echo, state, sizeof echo);
  printf("Echoed %" PRIu64 " datagrams\n", echo.datagrams);
  const int status = flexio_err_status_get(process);
  CHECK(flexio_process_destroy(process));
  ibv_close_device(context);
  return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
