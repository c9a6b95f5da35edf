/* Types that host and device headers share. One source file may include headers of both sides. */
#ifndef SOFTDPA_DPA_TYPES_H_
#define SOFTDPA_DPA_TYPES_H_

#include <stdint.h>

/* An address in the DPA's memory. Device code may cast it to a pointer; host code may not. */
typedef uint64_t doca_dpa_dev_uintptr_t;

/* The device's names for host objects, from the matching ..._get_dpa_handle call. */
typedef uint64_t doca_dpa_dev_t;
typedef uint64_t doca_dpa_dev_hash_table_t;
typedef uint64_t doca_dpa_dev_notification_completion_t;
typedef uint64_t doca_dpa_dev_sync_event_t;

/* A device log line is printed when its level is at most the context's. */
typedef enum doca_dpa_dev_log_level {
  DOCA_DPA_DEV_LOG_LEVEL_DISABLE = 10,
  DOCA_DPA_DEV_LOG_LEVEL_ERROR = 30,
  DOCA_DPA_DEV_LOG_LEVEL_WARNING = 40,
  DOCA_DPA_DEV_LOG_LEVEL_INFO = 50,
  DOCA_DPA_DEV_LOG_LEVEL_DEBUG = 60
} doca_dpa_dev_log_level_t;

#endif /* SOFTDPA_DPA_TYPES_H_ */
