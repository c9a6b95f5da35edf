/* What the two responders share. */
#pragma once

#include "exchange.h"
#include "protocol.h"

struct responder_memory {
  uint8_t block[BLOCK_BYTES];
  struct message request, reply;
};

/* Waits at the address in the arguments for an initiator, and tells it our kind. */
static inline int await_initiator(int argc, char** argv, char kind) {
  require(argc == 2 || argc == 3,
          "start; the arguments are HOST:PORT or a path, and then a device");
  const int peer = answer(listen_at(argv[1]), argv[1]);
  tell(peer, &kind, 1);
  return peer;
}

/* Says whether the initiator is still there, without taking what it has sent. */
static inline void require_initiator(int peer) {
  char token;
  require(recv(peer, &token, 1, MSG_PEEK | MSG_DONTWAIT) != 0, "go on: the initiator has gone");
}

/* Fills in the reply, and returns whether all is well. */
static inline int check_block(struct responder_memory* memory) {
  for (int i = 0; i < BLOCK_BYTES; i++)
    memory->reply.good_bytes += memory->block[i] == BLOCK_BYTE(i);
  printf("The responder holds %u of %d bytes as expected.\n", memory->reply.good_bytes,
         BLOCK_BYTES);
  return memory->reply.good_bytes == BLOCK_BYTES;
}
