#include "runtime/unsupported.h"

FAILS_WITH_NULL(efadv_cq_from_ibv_cq_ex)
FAILS_WITH_NULL(efadv_create_cq)
FAILS_WITH_NULL(efadv_create_driver_qp)
FAILS_WITH_NULL(efadv_create_qp_ex)
FAILS_WITH_ERRNO(efadv_query_ah)
FAILS_WITH_ERRNO(efadv_query_device)
