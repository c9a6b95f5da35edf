#include <string.h>

#include "../common/rings_device.h"
#include "counter.h"

static uint16_t read16(const uint8_t* bytes) {
  return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

/* False if the frame holds no IP packet. An IPv6 extension header counts as the protocol. */
static bool parse(const uint8_t* frame, uint32_t length, struct flow_key* key) {
  uint32_t at = 12;
  while (at + 2 <= length && (read16(frame + at) == 0x8100 || read16(frame + at) == 0x88a8))
    at += 4;
  if (at + 2 > length) return false;
  const uint16_t type = read16(frame + at);
  const uint8_t* ip = frame + at + 2;
  length -= at + 2;

  uint32_t header = 40;
  if (type == 0x0800 && length >= 20) {
    key->version = 4;
    key->protocol = ip[9];
    memcpy(key->source, ip + 12, 4);
    memcpy(key->destination, ip + 16, 4);
    if ((read16(ip + 6) & 0x3fff) != 0) return true; /* A fragment. */
    header = (ip[0] & 0xfU) * 4;
  } else if (type == 0x86dd && length >= header) {
    key->version = 6;
    key->protocol = ip[6];
    memcpy(key->source, ip + 8, 16);
    memcpy(key->destination, ip + 24, 16);
  } else {
    return false;
  }
  if ((key->protocol == 6 || key->protocol == 17) && length >= header + 4) {
    key->source_port = read16(ip + header);
    key->destination_port = read16(ip + header + 2);
  }
  return true;
}

static struct totals* totals_of(struct counter* counter, const struct flow_key* key) {
  uint64_t words[sizeof *key / 8];
  uint64_t hash = 0;
  memcpy(words, key, sizeof words);
  for (size_t i = 0; i < sizeof words / 8; i++)
    hash = (hash ^ hash >> 32 ^ words[i]) * 0x9e3779b97f4a7c15;

  for (uint64_t slot = hash >> 48;; slot++) {
    struct flow* flow = (struct flow*)counter->table + slot % table_size;
    if (flow->totals.frames == 0) {
      if (counter->flows == most_flows) return &counter->no_room;
      counter->flows++;
      flow->key = *key;
    }
    if (memcmp(&flow->key, key, sizeof *key) == 0) return &flow->totals;
  }
}

static void add(struct totals* totals, uint32_t length) {
  totals->frames++;
  totals->bytes += length;
}

__dpa_global__ void count(uint64_t argument) {
  struct counter* counter = (struct counter*)argument;
  struct flexio_dev_cqe64* cqe;
  while ((cqe = peek_completion(&counter->cq)) != NULL) {
    const uint32_t length = flexio_dev_cqe_get_byte_cnt(cqe);
    struct flow_key key = {0};
    const bool is_ip = parse(received_frame(&counter->rq, cqe), length, &key);
    add(is_ip ? totals_of(counter, &key) : &counter->not_ip, length);
    add(&counter->all, length);
    consume_completion(&counter->cq);
    repost_receive(&counter->rq);
  }
  arm(&counter->cq);
  flexio_dev_thread_reschedule();
}
