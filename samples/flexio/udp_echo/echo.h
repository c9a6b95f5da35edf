#pragma once

#include "../common/rings.h"

struct echo {
  struct cq_ring received;
  struct cq_ring sent;
  struct rq_ring rq;
  struct sq_ring sq;
  uint8_t mac[6];
  uint8_t address[4];
  uint64_t datagrams;
};
