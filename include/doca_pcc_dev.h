/* Device code of a PCC reaction point, which sets the rates of flows. Link with -ldoca_pcc_dev. */
#ifndef DOCA_PCC_DEV_H_
#define DOCA_PCC_DEV_H_

#include "doca_pcc_dev_algo_access.h"
#include "doca_pcc_dev_event.h"
#include "doca_pcc_dev_services.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The program defines these. */

/* Optional. Called first. */
void doca_pcc_dev_user_declare_memory(void);

/* Called once. Setting bit `1 << type` of the mask discards the events of that type. */
void doca_pcc_dev_user_init(uint32_t* disable_event_bitmask);

/* Called for each event. It must give a rate each time, even an unchanged one. */
void doca_pcc_dev_user_algo(doca_pcc_dev_algo_ctxt_t* algo_ctxt, doca_pcc_dev_event_t* event,
                            const doca_pcc_dev_attr_t* attr, doca_pcc_dev_results_t* results);

/*
 * Called when PPCC writes parameters that are within their limits. It must store those that it
 * accepts, at `params[param_id_base + i]`: nothing else does.
 */
doca_pcc_dev_error_t doca_pcc_dev_user_set_algo_params(uint32_t port_num, uint32_t algo_slot,
                                                       uint32_t param_id_base, uint32_t param_num,
                                                       const uint32_t* new_param_values,
                                                       uint32_t* params);

/* The library defines these. */

/* The built-in algorithm. Ours is DCQCN, which only stands in for a card's. */
void doca_pcc_dev_default_internal_algo(doca_pcc_dev_algo_ctxt_t* algo_ctxt,
                                        doca_pcc_dev_event_t* event,
                                        const doca_pcc_dev_attr_t* attr,
                                        doca_pcc_dev_results_t* results);

/*
 * Sets the words that this flow's CCMAD probes carry after their timestamp. Fails outside
 * doca_pcc_dev_user_algo, or with more words than doca_pcc_rp_set_ccmad_custom_header_size allowed.
 */
doca_pcc_dev_error_t doca_pcc_dev_custom_header_set(doca_pcc_dev_algo_ctxt_t* algo_ctxt,
                                                    doca_pcc_dev_event_t* event, uint32_t* header,
                                                    uint32_t header_size, uint32_t wait_completed);

/*
 * For doca_pcc_dev_user_declare_memory. Memory is made as it is needed here, so these only check
 * their arguments. Those of the first are inferred.
 */
doca_pcc_dev_error_t doca_pcc_dev_declare_slot_algo(uint32_t algo_slot, uint32_t algo_idx);
doca_pcc_dev_error_t doca_pcc_dev_declare_algo(uint32_t algo_idx, uint32_t param_num,
                                               uint32_t counter_num);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PCC_DEV_H_ */
