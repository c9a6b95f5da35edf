/* What the DPA thread works with. */
#pragma once

#include <stdint.h>

enum { MESSAGE_BYTES = 32, QUEUE_DEPTH = 8 };

struct state {
  uint64_t consumer, arrivals; /* The end of the queue from the host, and its completions. */
  uint64_t producer;           /* The start of the queue to the host. */
  uint32_t host_consumer_id;
};
