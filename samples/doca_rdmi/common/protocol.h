/* What an initiator and a responder agree on. The GPI samples use it too.
 *
 * 1. The responder tells its kind. Then each side tells how to connect to it: a verbs responder
 *    and its caller in a struct plain_end, and the others in DOCA's own blobs, of which the
 *    responder adds one for its memory. They meet.
 * 2. The initiator writes a block, reads it back, and sends a message.
 * 3. The responder checks the block, and replies if it is asked to. They meet again. */
#pragma once

#include <stdint.h>

enum { BLOCK_BYTES = 4096 };
enum responder_kind { DOCA_RDMA_RESPONDER = 'd', VERBS_RESPONDER = 'v', GPI_RESPONDER = 'g' };

struct plain_end {
  uint8_t gid[16];
  uint32_t qpn, psn, mtu_bytes;
  uint32_t rkey; /* The responder's block. */
  uint64_t address;
};

struct message {
  uint32_t wants_reply;
  uint32_t good_bytes; /* In a reply: how much of the block was as expected. */
};

/* A macro, so that every kind of kernel can use it. */
#define BLOCK_BYTE(index) ((uint8_t)((index) % 251 + 1))
