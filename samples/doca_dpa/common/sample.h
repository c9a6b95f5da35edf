/* What the samples' host programs share. To stay short, they exit at the first failure. */
#pragma once

#include <doca_dpa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* dpacc defines this, because meson.build passes it --app-name=sample_app. */
extern struct doca_dpa_app* sample_app;

#define CHECK(call) check(call, #call)

static inline void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%.*s failed: %s\n", (int)strcspn(call, "("), call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

/* The argument after the option `name`, or NULL. */
static inline const char* option(int argc, char** argv, const char* name) {
  for (int i = 1; i + 1 < argc; i++) {
    if (strcmp(argv[i], name) == 0) return argv[i + 1];
  }
  return NULL;
}

/* Opens the device of that name, such as mlx5_0, or with NULL the first that has a DPA. */
static inline struct doca_dev* open_device(const char* name) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* device = NULL;
  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && device == NULL; i++) {
    char own_name[DOCA_DEVINFO_IBDEV_NAME_SIZE];
    CHECK(doca_devinfo_get_ibdev_name(list[i], own_name, sizeof own_name));
    if (doca_dpa_cap_is_supported(list[i]) == DOCA_SUCCESS &&
        (name == NULL || strcmp(name, own_name) == 0)) {
      CHECK(doca_dev_open(list[i], &device));
    }
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (device == NULL) {
    fprintf(stderr, "there is no device %s; doca_caps --list-devs names them\n",
            name != NULL ? name : "with a DPA");
    exit(EXIT_FAILURE);
  }
  return device;
}

/* Loads the sample's device program. */
static inline struct doca_dpa* start_dpa(struct doca_dev* device) {
  struct doca_dpa* dpa;
  CHECK(doca_dpa_create(device, &dpa));
  CHECK(doca_dpa_set_app(dpa, sample_app));
  CHECK(doca_dpa_start(dpa));
  return dpa;
}

/* An event that the DPA raises and the host waits for. */
static inline struct doca_sync_event* start_done_event(struct doca_dpa* dpa,
                                                       struct doca_dev* device) {
  struct doca_sync_event* event;
  CHECK(doca_sync_event_create(&event));
  CHECK(doca_sync_event_add_publisher_location_dpa(event, dpa));
  CHECK(doca_sync_event_add_subscriber_location_cpu(event, device));
  CHECK(doca_sync_event_start(event));
  return event;
}
