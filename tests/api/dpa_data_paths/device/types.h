/* What the tests and their kernels share. */
#ifndef DATA_PATHS_TYPES_H_
#define DATA_PATHS_TYPES_H_

#include <stdint.h>

enum { FLUSH = 1, QUIET = 2 };

/* How the kernel `drain` behaves. */
enum { ARMS = 1, ACKS = 2, ACKS_IN_FOURS = 4, FINISHES = 8, RETURNS = 16 };

/* A thread's argument. Each kernel uses what it needs. */
struct station {
  uint64_t completions;
  uint64_t queue;
  uint64_t consumer;
  uint64_t event;
  uint64_t to;
  uint64_t from;
  uint32_t to_key;
  uint32_t from_key;
  uint64_t length;
  uint64_t limit;
  uint64_t count;
  uint64_t sum;
};

/* All that the accessors say of an element. */
struct element {
  uint32_t type;
  uint32_t user_data;
  uint32_t immediate;
  uint32_t counter;
  uint32_t index;
  uint32_t qp;
  uint32_t srq;
  uint32_t bytes;
  uint32_t opcode;
  uint32_t syndrome;
};

enum operation { WRITE, WRITE_IMM, READ, SEND, SEND_IMM, FETCH_ADD };

#endif
