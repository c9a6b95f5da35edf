/*
 * Makes a program of one algorithm, in slot 0. Include it last, after defining ALGORITHM as the
 * algorithm's description and REACT as the function that handles its events.
 */
#ifndef SAMPLES_PCC_ENTRY_POINTS_H_
#define SAMPLES_PCC_ENTRY_POINTS_H_

#include "algorithm.h"

void doca_pcc_dev_user_init(uint32_t* disable_event_bitmask) {
  install(&ALGORITHM, 0, 0);
  *disable_event_bitmask = ALGORITHM.discarded_events;
}

void doca_pcc_dev_user_algo(doca_pcc_dev_algo_ctxt_t* context, doca_pcc_dev_event_t* event,
                            const doca_pcc_dev_attr_t* attr, doca_pcc_dev_results_t* results) {
  /* A connection that negotiated no slot comes with the internal one. */
  if (attr->algo_slot != 0) {
    doca_pcc_dev_default_internal_algo(context, event, attr, results);
    return;
  }
  const uint32_t port = doca_pcc_dev_get_ev_attr(event).port_num;
  REACT((void*)context, event, doca_pcc_dev_get_algo_params(port, 0),
        doca_pcc_dev_get_counters(port, 0), results);
}

/* The library has checked the values against their limits. */
doca_pcc_dev_error_t doca_pcc_dev_user_set_algo_params(uint32_t port, uint32_t slot, uint32_t first,
                                                       uint32_t number, const uint32_t* values,
                                                       uint32_t* parameters) {
  (void)port;
  (void)slot;
  memcpy(parameters + first, values, number * sizeof *values);
  return DOCA_PCC_DEV_STATUS_OK;
}

#endif /* SAMPLES_PCC_ENTRY_POINTS_H_ */
