/*
 * What the runtime keeps in a PCC program's memory, so that the calls made on every event need not
 * trap. It is private to the device library and the runtime. Stored images hold this layout, so it
 * never changes: a new one needs a new symbol.
 */
#ifndef SOFTDPA_PCC_DEV_STATE_H_
#define SOFTDPA_PCC_DEV_STATE_H_

#include "pcc_dev_types.h"

#define SOFTDPA_PCC_SLOTS 16
#define SOFTDPA_PCC_MAX_ITEMS 1024 /* Parameters or counters of one algorithm. */

struct softdpa_pcc_slot {
  uint64_t params; /* Addresses. */
  uint64_t counters;
  uint32_t params_num;
  uint32_t counters_num;
  uint32_t algo_index;
  uint32_t reserved;
};

struct softdpa_pcc_state {
  uint32_t rank;
  uint32_t live_ports;
  uint32_t port_gbps[DOCA_PCC_DEV_MAX_NUM_PORTS];
  struct softdpa_pcc_slot unset; /* For a port or a slot that cannot exist. */
  struct softdpa_pcc_slot slots[DOCA_PCC_DEV_MAX_NUM_PORTS][SOFTDPA_PCC_SLOTS];
};

struct softdpa_pcc_histogram {
  uint32_t enabled;
  uint32_t bins;
  uint32_t edges[DOCA_PCC_DEV_HISTOGRAM_MAX_BINS + 1];
  uint32_t counts[DOCA_PCC_DEV_HISTOGRAM_MAX_BINS];
};

#endif /* SOFTDPA_PCC_DEV_STATE_H_ */
