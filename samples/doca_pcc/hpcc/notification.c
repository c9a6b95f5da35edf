/*
 * HPCC's notification point. A response holds 12 bytes, and a flow's context 48, so the switches'
 * records are compared here and only the most loaded link is reported. It needs IFA2 probes.
 */
#include <doca_pcc_np_dev.h>
#include <string.h>

#include "load.h"

#define ONE 65536
/* A link's usage is measured over at least this, and is unknown after a gap of the next. */
#define WINDOW_NS 10000
#define STALE_NS 10000000
/* In comparing links, a queue that takes this long counts as much as full usage. */
#define HORIZON_NS 16000
/* One packet is no backlog. Slow flows meet one more often than fast ones, and would stay slow. */
#define PACKET_BYTES 4608

/* Offsets in a frame, and in a switch's record. */
enum { IP_PROTOCOL = 23, IFA_PROTOCOL = 253, UDP_BYTES = 8, IFA_BYTES = 4, RECORD_BYTES = 32 };
enum { DEVICE = 0, DEPTH_HIGH = 10, LEFT_NS = 18, DEPTH_LOW = 22, PORT = 26, SENT_BYTES = 28 };

struct link {
  uint32_t key;
  uint32_t since_ns;
  uint32_t sent_bytes;
  uint32_t usage;
};

static struct link links[1024];

static uint32_t read16(const uint8_t* at) {
  return at[0] << 8 | at[1];
}

static uint32_t read32(const uint8_t* at) {
  return read16(at) << 16 | read16(at + 2);
}

/* A record has two bits for the speed. Within our own port's class it is taken to be ours. */
static uint32_t speed_gbps(uint32_t speed_class, uint32_t own) {
  static const uint32_t fastest[] = {40, 100, 400, 800};
  const uint32_t slower = speed_class == 0 ? 0 : fastest[speed_class - 1];
  return own > slower && own <= fastest[speed_class] ? own : fastest[speed_class];
}

static struct load load_of(const uint8_t* record, uint32_t own_gbps) {
  const uint32_t key = (read32(record + DEVICE) << 12 ^ read16(record + PORT)) + 1;
  const uint32_t now = read32(record + LEFT_NS);
  const uint32_t sent = read32(record + SENT_BYTES);
  const uint64_t gbps = speed_gbps(record[DEVICE + 3] & 3, own_gbps);
  const uint64_t depth = read16(record + DEPTH_HIGH) << 16 | read16(record + DEPTH_LOW);

  struct link* link = &links[key * 0x9E3779B1u >> 22];
  const int32_t span = (int32_t)(now - link->since_ns);
  if (link->key != key || span > STALE_NS || span < -STALE_NS) {
    *link = (struct link){key, now, sent, depth != 0 ? ONE : 0};
  } else if (span >= WINDOW_NS) {
    const uint64_t bits = (uint64_t)(sent - link->sent_bytes) * 8;
    *link = (struct link){key, now, sent, bits * ONE / span / gbps};
  }
  const uint64_t backlog = depth > PACKET_BYTES ? depth - PACKET_BYTES : 0;
  return (struct load){.usage = link->usage, .queue_ns = backlog * 8 / gbps};
}

static uint64_t weight(struct load load) {
  return load.usage + (uint64_t)load.queue_ns * ONE / HORIZON_NS;
}

doca_pcc_dev_error_t doca_pcc_dev_np_user_packet_handler(
    struct doca_pcc_np_dev_request_packet* in, struct doca_pcc_np_dev_response_packet* out) {
  static int complained;
  if (doca_pcc_np_dev_get_raw_packet(in)[IP_PROTOCOL] != IFA_PROTOCOL) {
    if (!complained) doca_pcc_dev_printf("HPCC needs IFA2 probes, and gets another kind\n");
    complained = 1;
    return DOCA_PCC_DEV_STATUS_FAIL;
  }
  const uint32_t own_gbps = doca_pcc_dev_get_port_speed(doca_pcc_np_dev_get_port_num(in));
  const uint8_t* header = doca_pcc_np_dev_get_l4_header(in) + UDP_BYTES;
  const uint32_t records = header[3] * 4 / RECORD_BYTES;
  struct load worst = {0};
  for (uint32_t i = 0; i < records; ++i) {
    const struct load load = load_of(header + IFA_BYTES + i * RECORD_BYTES, own_gbps);
    if (weight(load) > weight(worst)) worst = load;
  }
  worst.sent_ns = read32(doca_pcc_np_dev_get_payload(in));
  memcpy(out->data, &worst, sizeof worst);
  return DOCA_PCC_DEV_STATUS_OK;
}
