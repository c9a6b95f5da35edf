/* Repeats published measurements of the DPA. Each workload times itself with the cycle counter. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>

#include "measurements.h"

#define TIMES_8(step) step step step step step step step step
#define WORD(address) (*(volatile uint64_t*)(address))

struct share {
  uint64_t mine;  /* Of the first memory. */
  uint64_t split; /* Of the first for even ranks, and of the second for odd ones. */
  uint64_t bytes;
  uint64_t first;
  uint64_t second;
  uint64_t seed;
};

static struct result since(uint64_t start, uint64_t operations) {
  return (struct result){operations, __dpa_thread_cycles() - start};
}

static uint64_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return *state >> 32;
}

static struct result multiply(struct share share) {
  uint64_t product = share.seed;
  const uint64_t start = __dpa_thread_cycles();
  for (int i = 0; i < 100; i++) {
    TIMES_8(TIMES_8(__asm__ volatile("mul %0, %0, %0" : "+r"(product));))
  }
  return since(start, 100 * 64);
}

/* A layer of a small integer neural network. */
static struct result infer(struct share share) {
  const volatile int8_t* const weights = (int8_t*)share.mine;
  volatile int8_t* const values = (int8_t*)share.mine + 256;
  uint64_t start = 0;
  for (int pass = 0; pass <= 16; pass++) {
    if (pass == 1) start = __dpa_thread_cycles();
    for (int row = 0; row < 16; row++) {
      int sum = 0;
      for (int column = 0; column < 16; column++)
        sum += weights[16 * row + column] * values[column];
      values[16 + row] = sum < 0 ? 0 : sum >> 8;
    }
  }
  return since(start, 16);
}

static struct result follow(uint64_t pointer, uint64_t loads) {
  const uint64_t start = __dpa_thread_cycles();
  for (uint64_t done = 0; done < loads; done += 64) {
    TIMES_8(TIMES_8(pointer = WORD(pointer);))
  }
  return since(start, (loads + 63) / 64 * 64);
}

/* The host has linked the lines in a random cycle. No line is reached twice. */
static struct result chase(struct share share) {
  return follow(share.mine, share.bytes / LINE);
}

/* The same, after a lap that leaves in the caches whatever fits. */
static struct result revisit(struct share share) {
  uint64_t pointer = share.mine;
  do pointer = WORD(pointer);
  while (pointer != share.mine);
  return follow(pointer, 1024);
}

static struct result read_all(struct share share) {
  const uint64_t start = __dpa_thread_cycles();
  for (uint64_t at = share.split; at < share.split + share.bytes;) {
    TIMES_8(TIMES_8((void)WORD(at); at += 8;))
  }
  return since(start, share.bytes);
}

static struct result write_all(struct share share) {
  const uint64_t start = __dpa_thread_cycles();
  for (uint64_t at = share.split; at < share.split + share.bytes;) {
    TIMES_8(TIMES_8(WORD(at) = 1; at += 8;))
  }
  __dpa_thread_window_writeback();
  return since(start, share.bytes);
}

static struct result poll_word(struct share share) {
  const uint64_t start = __dpa_thread_cycles();
  for (int i = 0; i < 100; i++) {
    __dpa_thread_window_read_inv();
    (void)WORD(share.mine);
  }
  return since(start, 100);
}

/* A lookup loads two lines of the root, eight more of the first memory and two of the second. */
static struct result look_up(struct share share, uint64_t root_bytes) {
  const uint64_t start = __dpa_thread_cycles();
  for (int lookup = 0; lookup < 32; lookup++) {
    for (int load = 0; load < 12; load++) {
      const uint64_t offset =
          next_random(&share.seed) * LINE & ((load < 2 ? root_bytes : TREE_BYTES) - 1);
      share.seed += WORD((load < 10 ? share.first : share.second) + offset);
    }
  }
  return since(start, 32);
}

static struct result walk_tree(struct share share) {
  return look_up(share, TREE_BYTES);
}

static struct result walk_cached_tree(struct share share) {
  return look_up(share, 16 * LINE);
}

/* Adds 16-byte records from the first memory into a table in the second. */
static struct result aggregate(struct share share) {
  const uint64_t start = __dpa_thread_cycles();
  for (uint64_t at = share.mine; at < share.mine + share.bytes; at += 16) {
    const uint64_t key = WORD(at) + next_random(&share.seed);
    WORD(share.second + key * 8 % TABLE_BYTES) += WORD(at + 8);
  }
  __dpa_thread_window_writeback();
  return since(start, share.bytes / 16);
}

static struct result read_headers(struct share share) {
  const uint64_t start = __dpa_thread_cycles();
  for (uint64_t at = share.mine; at < share.mine + share.bytes; at += PACKET_BYTES) (void)WORD(at);
  return since(start, 8 * share.bytes);
}

__dpa_global__ void measure(uint64_t address) {
#define X(name) name,
  static struct result (*const workloads[])(struct share) = {WORKLOADS(X)};
  const struct plan plan = *(struct plan*)address;
  const uint64_t rank = doca_dpa_dev_thread_rank();
  const uint64_t offset = rank * plan.bytes;
  const struct share share = {plan.first + offset, (rank % 2 ? plan.second : plan.first) + offset,
                              plan.bytes,          plan.first,
                              plan.second,         rank};
  ((struct result*)plan.results)[rank] = workloads[plan.workload](share);
}

__dpa_rpc__ uint64_t window_pointer(doca_dpa_dev_mmap_t mmap, uint64_t address) {
  return doca_dpa_dev_mmap_get_external_ptr(mmap, address);
}

__dpa_rpc__ uint64_t raise_event(doca_dpa_dev_sync_event_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1);
  return 0;
}
