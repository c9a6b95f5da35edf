/* What a reaction point asks about its slots on every event. The runtime fills the table. */
#include <doca_pcc_dev.h>
#include <softdpa/pcc_dev_state.h>

extern struct softdpa_pcc_state softdpa_pcc_state;

static const struct softdpa_pcc_slot* slot_at(uint32_t port, uint32_t slot) {
  return port < DOCA_PCC_DEV_MAX_NUM_PORTS && slot < SOFTDPA_PCC_SLOTS
             ? &softdpa_pcc_state.slots[port][slot]
             : &softdpa_pcc_state.unset;
}

static doca_pcc_dev_error_t status_of(int good) {
  return good ? DOCA_PCC_DEV_STATUS_OK : DOCA_PCC_DEV_STATUS_FAIL;
}

uint32_t* doca_pcc_dev_get_algo_params(uint32_t port_num, uint32_t algo_slot) {
  return (uint32_t*)slot_at(port_num, algo_slot)->params;
}

uint32_t doca_pcc_dev_get_algo_params_num(uint32_t port_num, uint32_t algo_slot) {
  return slot_at(port_num, algo_slot)->params_num;
}

uint32_t* doca_pcc_dev_get_counters(uint32_t port_num, uint32_t algo_slot) {
  return (uint32_t*)slot_at(port_num, algo_slot)->counters;
}

uint32_t doca_pcc_dev_get_counters_num(uint32_t port_num, uint32_t algo_slot) {
  return slot_at(port_num, algo_slot)->counters_num;
}

uint32_t doca_pcc_dev_get_algo_index(uint32_t port_num, uint32_t algo_slot) {
  return slot_at(port_num, algo_slot)->algo_index;
}

doca_pcc_dev_error_t doca_pcc_dev_declare_slot_algo(uint32_t algo_slot, uint32_t algo_idx) {
  return status_of(algo_slot < SOFTDPA_PCC_SLOTS && algo_idx <= DOCA_PCC_DEV_ALGO_INDEX_INTERNAL);
}

doca_pcc_dev_error_t doca_pcc_dev_declare_algo(uint32_t algo_idx, uint32_t param_num,
                                               uint32_t counter_num) {
  return status_of(algo_idx <= DOCA_PCC_DEV_ALGO_INDEX_INTERNAL &&
                   param_num <= SOFTDPA_PCC_MAX_ITEMS && counter_num <= SOFTDPA_PCC_MAX_ITEMS);
}

doca_pcc_dev_error_t doca_pcc_dev_declare_threads_per_counter_set(uint32_t threads) {
  return status_of(threads != 0 && threads <= 256);
}

doca_pcc_dev_error_t doca_pcc_dev_declare_num_of_histograms(uint32_t num_histograms) {
  return status_of(num_histograms <= DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS);
}

doca_pcc_dev_error_t doca_pcc_dev_histogram_enable(doca_pcc_dev_histogram_t h) {
  if (h != NULL) h->enabled = 1;
  return status_of(h != NULL);
}

doca_pcc_dev_error_t doca_pcc_dev_histogram_disable(doca_pcc_dev_histogram_t h) {
  if (h != NULL) h->enabled = 0;
  return status_of(h != NULL);
}

doca_pcc_dev_error_t doca_pcc_dev_histogram_clear(doca_pcc_dev_histogram_t h) {
  if (h == NULL || h->enabled) return DOCA_PCC_DEV_STATUS_FAIL;
  for (uint32_t bin = 0; bin < h->bins; ++bin) h->counts[bin] = 0;
  return DOCA_PCC_DEV_STATUS_OK;
}

void doca_pcc_dev_histogram_update(doca_pcc_dev_histogram_t h, uint32_t value) {
  if (h == NULL || !h->enabled) return;
  uint32_t bin = 0;
  while (bin + 1 < h->bins && value >= h->edges[bin + 1]) ++bin;
  ++h->counts[bin];
}
