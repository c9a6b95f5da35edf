/* The algorithm of the internal slot. A card's is not public, so DCQCN stands in for it. */
#include "../../samples/doca_pcc/dcqcn/dcqcn.h"

/* The host calls it before the program's own initialisation. */
__attribute__((used, retain)) void softdpa_pcc_default_init(void) {
  install(&dcqcn, DOCA_PCC_DEV_ALGO_INDEX_INTERNAL, DOCA_PCC_DEV_ALGO_SLOT_INTERNAL);
}

void doca_pcc_dev_default_internal_algo(doca_pcc_dev_algo_ctxt_t* algo_ctxt,
                                        doca_pcc_dev_event_t* event,
                                        const doca_pcc_dev_attr_t* attr,
                                        doca_pcc_dev_results_t* results) {
  (void)attr;
  const uint32_t port = doca_pcc_dev_get_ev_attr(event).port_num;
  dcqcn_react((struct dcqcn_flow*)algo_ctxt, event,
              doca_pcc_dev_get_algo_params(port, DOCA_PCC_DEV_ALGO_SLOT_INTERNAL),
              doca_pcc_dev_get_counters(port, DOCA_PCC_DEV_ALGO_SLOT_INTERNAL), results);
}
