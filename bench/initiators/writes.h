/* A stream of writes, all from one place to one place, as ib_write_bw makes. */
#pragma once

#include <stdint.h>

enum { DEPTH = 128 };

struct writes {
  uint64_t connection, poster, completions;
  uint64_t local, remote;
  uint32_t key, remote_key;
  uint32_t size;
  uint32_t batch; /* The last of so many asks for a completion. It divides DEPTH and `count`. */
  uint64_t count;
};
