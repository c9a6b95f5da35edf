/* Counts the frames and bytes of each flow, on 16 DPA threads that the NIC picks by a hash. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <net/ethernet.h>

#include "../common/command_line.h"
#include "../common/steering.h"
#include "counter.h"
#include "rss.h"

extern struct flexio_app* sample_app;
extern flexio_func_t count;

enum { threads = most_queues, log_ring_size = 7, buffer_size = 10240, kinds = 6 };

/* The first of these that matches a frame says how it is hashed. The last matches any. */
static const struct {
  uint16_t ethertype;
  uint8_t protocol;
  uint32_t fields;
} traffic[kinds] = {{ETHERTYPE_IP, IPPROTO_TCP, HASH_PORTS},
                    {ETHERTYPE_IP, IPPROTO_UDP, HASH_PORTS | HASH_UDP},
                    {ETHERTYPE_IPV6, IPPROTO_TCP, HASH_IPV6 | HASH_PORTS},
                    {ETHERTYPE_IPV6, IPPROTO_UDP, HASH_IPV6 | HASH_PORTS | HASH_UDP},
                    {ETHERTYPE_IPV6, 0, HASH_IPV6},
                    {0, 0, 0}};

static struct flexio_process* process;
static struct flexio_event_handler* handlers[threads];
static flexio_uintptr_t counters[threads];
static struct firmware_object objects[2 + kinds];

/* Gives the number of its RQ. */
static uint32_t start_thread(uint32_t index) {
  struct counter counter = {.table = allocate_zeros(process, table_size * sizeof(struct flow))};
  handlers[index] = create_handler(process, count, index);
  create_cq(process, describe_cq(process, log_ring_size, handlers[index]), &counter.cq);
  struct flexio_rq* rq = create_rq(process, &counter.cq, buffer_size, &counter.rq);
  CHECK(flexio_copy_from_host(process, &counter, sizeof counter, &counters[index]));
  CHECK(flexio_event_handler_run(handlers[index], counters[index]));
  return flexio_rq_get_wq_num(rq);
}

static struct steering spread(struct ibv_context* context, const uint32_t* queues) {
  struct steering steering = create_steering(context);
  objects[0] = create_transport_domain(context);
  objects[1] = create_queue_table(context, queues, threads);
  for (int i = 0; i < kinds; i++) {
    const struct headers value = {.ethertype = htons(traffic[i].ethertype),
                                  .ip_protocol = traffic[i].protocol};
    const struct headers mask = {.ethertype = value.ethertype != 0 ? 0xffff : 0,
                                 .ip_protocol = value.ip_protocol != 0 ? 0xff : 0};
    objects[2 + i] = create_tir(context, objects[0].number, objects[1].number,
                                HASH_ADDRESSES | traffic[i].fields);
    steer(&steering, mask, value, objects[2 + i].handle);
  }
  open_steering(&steering);
  return steering;
}

static void add(struct totals* sum, struct totals part) {
  sum->frames += part.frames;
  sum->bytes += part.bytes;
}

static struct counter sum_of_counters(void) {
  struct counter sum = {0};
  for (int i = 0; i < threads; i++) {
    struct counter counter;
    copy_to_host(process, &counter, counters[i], sizeof counter);
    sum.flows += counter.flows;
    add(&sum.all, counter.all);
    add(&sum.not_ip, counter.not_ip);
    add(&sum.no_room, counter.no_room);
  }
  return sum;
}

static void print_flows(int thread) {
  static struct flow table[table_size];
  struct counter counter;
  copy_to_host(process, &counter, counters[thread], sizeof counter);
  copy_to_host(process, table, counter.table, sizeof table);
  for (const struct flow* flow = table; flow < table + table_size; flow++) {
    if (flow->totals.frames == 0) continue;
    const struct flow_key* key = &flow->key;
    const int family = key->version == 4 ? AF_INET : AF_INET6;
    char source[INET6_ADDRSTRLEN], destination[INET6_ADDRSTRLEN];
    printf("%d %u %s %u %s %u %" PRIu64 " %" PRIu64 "\n", thread, key->protocol,
           inet_ntop(family, key->source, source, sizeof source), key->source_port,
           inet_ntop(family, key->destination, destination, sizeof destination),
           key->destination_port, flow->totals.frames, flow->totals.bytes);
  }
}

static void print_totals(const char* what, struct totals totals) {
  printf("%s: %" PRIu64 " frames, %" PRIu64 " bytes\n", what, totals.frames, totals.bytes);
}

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    fprintf(stderr, "usage: %s DEVICE [FRAMES]\nIt ends at Ctrl-C, or after FRAMES.\n", argv[0]);
    return 2;
  }
  const uint64_t wanted = argc == 3 ? parse_number(argv[2], INT64_MAX) : UINT64_MAX;
  const sigset_t interrupts = hold_interrupts();
  struct ibv_context* context = open_context(argv[1]);
  CHECK(flexio_process_create(context, sample_app, NULL, &process));
  uint32_t queues[threads];
  for (uint32_t i = 0; i < threads; i++) queues[i] = start_thread(i);
  struct steering steering = spread(context, queues);

  while (!is_interrupted(&interrupts) && flexio_err_status_get(process) == 0 &&
         sum_of_counters().all.frames < wanted) {
  }

  destroy_steering(&steering);
  for (int i = 2 + kinds; i-- > 0;) mlx5dv_devx_obj_destroy(objects[i].handle);
  for (int i = 0; i < threads; i++) CHECK(flexio_event_handler_destroy(handlers[i]));
  puts("thread protocol source port destination port frames bytes");
  for (int i = 0; i < threads; i++) print_flows(i);
  const struct counter sum = sum_of_counters();
  print_totals("Not IP", sum.not_ip);
  if (sum.no_room.frames != 0) print_totals("In flows that found no room", sum.no_room);
  print_totals("Total", sum.all);

  const int status = flexio_err_status_get(process);
  CHECK(flexio_process_destroy(process));
  ibv_close_device(context);
  return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
