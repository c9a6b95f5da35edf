/* A client sends one message at a time, and the server sends it back with the answer filled in. */
#pragma once

#include <stdint.h>

enum { KEY_BYTES = 32, VALUE_BYTES = 92 };
enum code { GET, PUT, DONE, NOT_FOUND, FULL };

struct message {
  uint32_t code;
  char key[KEY_BYTES]; /* Both are padded with zeros. */
  char value[VALUE_BYTES];
};

/* What the server's DPA thread works with. */
struct session {
  uint64_t device, qp, completion;
  uint32_t key; /* Of this struct. */
  uint64_t requests;
  struct message request, reply;
};
