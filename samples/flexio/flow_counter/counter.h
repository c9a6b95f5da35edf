#pragma once

#include "../common/rings.h"

enum { table_size = 1 << 16, most_flows = table_size / 8 * 7 };

/* One direction of a conversation. Only whole TCP and UDP packets have ports. */
struct flow_key {
  uint8_t source[16];
  uint8_t destination[16];
  uint16_t source_port;
  uint16_t destination_port;
  uint16_t protocol;
  uint16_t version;
};

struct totals {
  uint64_t frames;
  uint64_t bytes;
};

struct flow {
  struct flow_key key;
  struct totals totals;
};

/* The NIC gives all of a flow to one thread, so each has a table of its own and needs no lock. */
struct counter {
  struct cq_ring cq;
  struct rq_ring rq;
  uint64_t table; /* Of `table_size` flows. One with no frames is free. */
  uint64_t flows;
  struct totals all;
  struct totals not_ip;
  struct totals no_room;
};
