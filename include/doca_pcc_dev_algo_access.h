/*
 * Algorithms, their parameters and their counters. An index names an algorithm's description. A
 * slot, on a port, is an instance of one, with its own values. Calls that return an error fail on
 * an index, port, slot or ID that is out of range. Descriptions are copied, and read "NAME, text".
 */
#ifndef DOCA_PCC_DEV_ALGO_ACCESS_H_
#define DOCA_PCC_DEV_ALGO_ACCESS_H_

#include "doca_pcc_dev_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For doca_pcc_dev_user_init, in this order. */

/* Once for each index. Up to 1024 parameters and counters; PPCC's bulk commands reach 55. */
doca_pcc_dev_error_t doca_pcc_dev_algo_init_metadata(
    uint32_t algo_idx, const struct doca_pcc_dev_algo_meta_data* user_def, uint32_t param_num,
    uint32_t counter_num);
/* The maximum comes before the minimum. `permissions` is 0 for read-only and 1 for writable. */
doca_pcc_dev_error_t doca_pcc_dev_algo_init_param(uint32_t algo_idx, uint32_t param_id,
                                                  uint32_t default_value, uint32_t max_value,
                                                  uint32_t min_value, uint32_t permissions,
                                                  uint32_t param_desc_size,
                                                  uint64_t param_desc_addr);
/* `permissions` is 2 if reading may clear it. */
doca_pcc_dev_error_t doca_pcc_dev_algo_init_counter(uint32_t algo_idx, uint32_t counter_id,
                                                    uint32_t max_value, uint32_t permissions,
                                                    uint32_t counter_desc_size,
                                                    uint64_t counter_desc_addr);
/* Gives the slot the algorithm's defaults, and zero counters. */
doca_pcc_dev_error_t doca_pcc_dev_init_algo_slot(uint32_t portid, uint32_t algo_slot,
                                                 uint32_t algo_idx, uint32_t algo_en);

/* For any time. A slot that was never set has parameters that are all zero. */

uint32_t* doca_pcc_dev_get_algo_params(uint32_t port_num, uint32_t algo_slot);
uint32_t doca_pcc_dev_get_algo_params_num(uint32_t port_num, uint32_t algo_slot);
/* NULL while PPCC has the slot's counters switched off. They are on at first. */
uint32_t* doca_pcc_dev_get_counters(uint32_t port_num, uint32_t algo_slot);
uint32_t doca_pcc_dev_get_counters_num(uint32_t port_num, uint32_t algo_slot);
/* DOCA_PCC_DEV_ALGO_INDEX_INTERNAL for a slot that was never set (inferred). */
uint32_t doca_pcc_dev_get_algo_index(uint32_t port_num, uint32_t algo_slot);

/*
 * A card can give threads their own sets of counters, and combine them when they are read. Here
 * handlers never overlap, so one set gives the same sum, minimum or maximum, and these two only
 * check their arguments. The names of the types are inferred.
 */
enum {
  DOCA_PCC_DEV_COUNTER_TYPE_ACCUMULATE = 0,
  DOCA_PCC_DEV_COUNTER_TYPE_MIN = 1,
  DOCA_PCC_DEV_COUNTER_TYPE_MAX = 2
};
doca_pcc_dev_error_t doca_pcc_dev_set_counter_type(uint32_t algo_idx, uint32_t counter_id,
                                                   uint32_t type);
doca_pcc_dev_error_t doca_pcc_dev_declare_threads_per_counter_set(uint32_t threads);

/* Histograms. What the reference leaves open is inferred: the modes' names, and all behaviour. */

/* Only checks that the number is within DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS. */
doca_pcc_dev_error_t doca_pcc_dev_declare_num_of_histograms(uint32_t num_histograms);
/*
 * Makes a disabled histogram. `edges` has `num_bins` + 1 rising values, whatever the mode. Bin i
 * counts from edge i up to the next, and the outer bins also count what lies beyond them.
 */
doca_pcc_dev_error_t doca_pcc_dev_histogram_init(uint32_t port_num, uint32_t target_app,
                                                 uint32_t counter_group_id, uint32_t histogram_id,
                                                 const uint32_t* edges, uint32_t num_bins,
                                                 doca_pcc_dev_histogram_mode_t mode,
                                                 const char* description,
                                                 doca_pcc_dev_histogram_t* h);
/* Says which histograms are an algorithm's. */
doca_pcc_dev_error_t doca_pcc_dev_algo_register_hist_ids(uint32_t algo_idx,
                                                         const uint32_t* hist_ids,
                                                         uint32_t num_hist_ids);
doca_pcc_dev_error_t doca_pcc_dev_histogram_enable(doca_pcc_dev_histogram_t h);
doca_pcc_dev_error_t doca_pcc_dev_histogram_disable(doca_pcc_dev_histogram_t h);
/* Fails while it is enabled. */
doca_pcc_dev_error_t doca_pcc_dev_histogram_clear(doca_pcc_dev_histogram_t h);
/* Does nothing while it is disabled, or if `h` is NULL. */
void doca_pcc_dev_histogram_update(doca_pcc_dev_histogram_t h, uint32_t value);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PCC_DEV_ALGO_ACCESS_H_ */
