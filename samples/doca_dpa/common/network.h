/* A DPA context that reaches the network. On the card's Arm side the DPA belongs to the physical
 * function and RDMA to a subfunction, so the context is extended from the one to the other. */
#pragma once

#include <doca_mmap.h>

#include "sample.h"

struct network {
  struct doca_dev *pf, *device;
  struct doca_dpa *base, *dpa; /* Make everything for RDMA on `dpa`, with `device`. */
  doca_dpa_dev_t dpa_handle;   /* For doca_dpa_dev_device_set. */
  struct doca_sync_event* done;
  doca_dpa_dev_sync_event_t done_handle;
};

/* Takes over `device`, which is where the traffic goes. If it is NULL, that is the PF. */
static inline struct network start_network(const char* pf_name, struct doca_dev* device) {
  struct network made = {.pf = open_device(pf_name)};
  made.device = device != NULL ? device : made.pf;
  made.dpa = made.base = start_dpa(made.pf);
  if (device != NULL) CHECK(doca_dpa_device_extend(made.base, device, &made.dpa));
  CHECK(doca_dpa_get_dpa_handle(made.dpa, &made.dpa_handle));
  made.done = start_done_event(made.base, made.pf);
  CHECK(doca_sync_event_get_dpa_handle(made.done, made.base, &made.done_handle));
  return made;
}

/* Reads the options -pf_dev and -rdma_dev. */
static inline struct network start_network_from(int argc, char** argv) {
  const char* rdma_name = option(argc, argv, "-rdma_dev");
  return start_network(option(argc, argv, "-pf_dev"),
                       rdma_name != NULL ? open_device(rdma_name) : NULL);
}

static inline void destroy_network(const struct network* network) {
  CHECK(doca_sync_event_destroy(network->done));
  if (network->dpa != network->base) {
    CHECK(doca_dpa_destroy(network->dpa));
    CHECK(doca_dev_close(network->device));
  }
  CHECK(doca_dpa_destroy(network->base));
  CHECK(doca_dev_close(network->pf));
}

/* Lets the NIC, and peers that know `*key`, use some device memory. */
static inline struct doca_mmap* register_memory(const struct network* network,
                                                doca_dpa_dev_uintptr_t address, size_t size,
                                                doca_dpa_dev_mmap_t* key) {
  struct doca_mmap* mmap;
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_set_permissions(mmap,
                                  DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_RDMA_WRITE));
  CHECK(doca_mmap_set_dpa_memrange(mmap, network->dpa, address, size));
  CHECK(doca_mmap_start(mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(mmap, network->device, key));
  return mmap;
}
