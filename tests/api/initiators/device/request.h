/* What the tests and their kernels share. */
#ifndef INITIATORS_REQUEST_H_
#define INITIATORS_REQUEST_H_

#include <stdint.h>

struct request {
  uint32_t opcode;
  uint32_t length;
  uint64_t local;
  uint64_t remote;
  uint32_t key;
  uint32_t remote_key;
  uint32_t operand; /* The immediate, or the addend. */
};

struct stream {
  struct request request;
  uint64_t qp, sends, receives;
  uint64_t written;
  uint32_t send_end, receive_end; /* The types of the elements that ended the waits. */
};

#endif
