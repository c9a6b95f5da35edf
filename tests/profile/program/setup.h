#pragma once

#include <doca_mmap.h>

#include "../../../samples/doca_dpa/common/sample.h"

struct window {
  struct doca_mmap* mmap;
  doca_dpa_dev_mmap_t handle;
};

static inline struct window register_window(struct doca_dev* device, void* memory, size_t size) {
  struct window window;
  CHECK(doca_mmap_create(&window.mmap));
  CHECK(doca_mmap_set_memrange(window.mmap, memory, size));
  CHECK(doca_mmap_add_dev(window.mmap, device));
  CHECK(doca_mmap_start(window.mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(window.mmap, device, &window.handle));
  return window;
}

/* An event that device code raises and waits for. */
static inline struct doca_sync_event* start_device_event(struct doca_dpa* dpa,
                                                         doca_dpa_dev_sync_event_t* handle) {
  struct doca_sync_event* event;
  CHECK(doca_sync_event_create(&event));
  CHECK(doca_sync_event_add_publisher_location_dpa(event, dpa));
  CHECK(doca_sync_event_add_subscriber_location_dpa(event, dpa));
  CHECK(doca_sync_event_start(event));
  CHECK(doca_sync_event_get_dpa_handle(event, dpa, handle));
  return event;
}
