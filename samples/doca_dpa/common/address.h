/* What one QP must know to connect to another. Packet sequence numbers start at 0. */
#pragma once

#include <stdint.h>

enum { GID_INDEX = 1 }; /* RoCEv2, link-local. */

struct qp_address {
  uint8_t gid[16];
  uint32_t number;
};
