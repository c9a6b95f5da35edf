#pragma once

#include <stdint.h>

#define LINE 64
#define TREE_BYTES (64 << 20)
#define TABLE_BYTES (64 << 10)
#define PACKET_BYTES 1024

/* clang-format off */
#define WORKLOADS(X) \
  X(multiply) X(infer) X(chase) X(revisit) X(read_all) X(write_all) X(poll_word) \
  X(walk_tree) X(walk_cached_tree) X(aggregate) X(read_headers)
/* clang-format on */

struct result {
  uint64_t operations;
  uint64_t cycles;
};

/* Two stretches of memory. Each thread has `bytes` of each to itself. */
struct plan {
  uint64_t workload;
  uint64_t first;
  uint64_t second;
  uint64_t bytes;
  uint64_t results;
};
