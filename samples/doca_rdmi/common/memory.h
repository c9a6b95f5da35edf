/* Maps of host memory, and of a peer's. */
#pragma once

#include <doca_mmap.h>

#include "../../doca_dpa/common/sample.h"
#include "exchange.h"

enum {
  PEER_ACCESS =
      DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE
};

static inline struct doca_mmap* map_for_peers(struct doca_dev* device, void* start, size_t size) {
  struct doca_mmap* mmap;
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_set_permissions(mmap, PEER_ACCESS));
  CHECK(doca_mmap_set_memrange(mmap, start, size));
  CHECK(doca_mmap_add_dev(mmap, device));
  CHECK(doca_mmap_start(mmap));
  return mmap;
}

static inline void tell_map(int peer, struct doca_mmap* mmap, struct doca_dev* device) {
  const void* description;
  size_t size;
  CHECK(doca_mmap_export_rdma(mmap, device, &description, &size));
  tell_blob(peer, description, size);
}

static inline struct doca_mmap* hear_map(int peer, struct doca_dev* device) {
  const struct blob description = hear_blob(peer);
  struct doca_mmap* mmap;
  CHECK(doca_mmap_create_from_export(NULL, description.bytes, description.size, device, &mmap));
  return mmap;
}
