#pragma once

#include "../../samples/flexio/common/rings.h"

struct reflector {
  struct cq_ring cq;
  struct rq_ring rq;
  struct sq_ring sq;
};
