/* What the host's tests and their kernels share. */
#pragma once

#include <stdint.h>

#ifndef __DPA__
#include <doca_dpa.h>
#endif

struct mixed {
  uint8_t tag;
  uint64_t values[9];
  int16_t last;
} __dpa_global__;

/* A thread's local storage. */
struct mailbox {
  uint64_t event;  /* Gets 1 added by each activation. */
  uint64_t next;   /* A notification completion to notify, or 0. */
  uint64_t shared; /* The address of a word that all threads can reach. */
  uint64_t activations;
  uint64_t argument;
  uint32_t rank;
  uint32_t ranks;
};
