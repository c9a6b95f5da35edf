/* The kernel's argument, in the DPA's memory. The NIC reaches it through `key`. */
#pragma once

#include "../common/protocol.h"

enum step { WRITING, READING, COMPARING, SENDING, RECEIVING, FINISHED };

struct state {
  doca_dpa_dev_rdmi_connection_t connection;
  doca_rdmi_dev_poster_t poster;
  doca_dpa_dev_completion_t sends, receives;
  doca_dpa_dev_mmap_t key, remote_key;
  uint64_t remote_address;
  uint32_t step; /* How far the kernel has come. */
  struct message request, reply;
  uint8_t written[BLOCK_BYTES], read[BLOCK_BYTES];
};
