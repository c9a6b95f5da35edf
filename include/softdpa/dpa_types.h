/* Types that host and device headers share. One source file may include headers of both sides. */
#ifndef SOFTDPA_DPA_TYPES_H_
#define SOFTDPA_DPA_TYPES_H_

#include <stdint.h>

/* An address in the DPA's memory. Device code may cast it to a pointer; host code may not. */
typedef uint64_t doca_dpa_dev_uintptr_t;

/* The device's names for host objects, from the matching ..._get_dpa_handle call. */
typedef uint64_t doca_dpa_dev_t;
typedef uint64_t doca_dpa_dev_async_ops_t;
typedef uint64_t doca_dpa_dev_buf_t;
typedef uint64_t doca_dpa_dev_buf_arr_t;
typedef uint64_t doca_dpa_dev_comch_consumer_t;
typedef uint64_t doca_dpa_dev_comch_consumer_completion_t;
typedef uint64_t doca_dpa_dev_comch_producer_t;
typedef uint64_t doca_dpa_dev_completion_t;
typedef uint64_t doca_dpa_dev_hash_table_t;
typedef uint64_t doca_dpa_dev_notification_completion_t;
typedef uint64_t doca_dpa_dev_rdma_t;
typedef uint64_t doca_dpa_dev_rdmi_connection_t;
typedef uint64_t doca_dpa_dev_sync_event_t;
typedef uint64_t doca_dpa_dev_sync_event_remote_net_t;
typedef uint64_t doca_dpa_dev_verbs_eth_rq_t;
typedef uint64_t doca_dpa_dev_verbs_eth_sq_t;
typedef uint64_t doca_dpa_dev_verbs_qp_t;
typedef uint64_t doca_dpa_dev_verbs_srq_t;
typedef uint64_t doca_rdmi_dev_poster_t;

/* An mmap's handle is its memory key, so it also serves as an lkey or an rkey. */
typedef uint32_t doca_dpa_dev_mmap_t;

/* A device log line is printed when its level is at most the context's. */
typedef enum doca_dpa_dev_log_level {
  DOCA_DPA_DEV_LOG_LEVEL_DISABLE = 10,
  DOCA_DPA_DEV_LOG_LEVEL_ERROR = 30,
  DOCA_DPA_DEV_LOG_LEVEL_WARNING = 40,
  DOCA_DPA_DEV_LOG_LEVEL_INFO = 50,
  DOCA_DPA_DEV_LOG_LEVEL_DEBUG = 60
} doca_dpa_dev_log_level_t;

#endif /* SOFTDPA_DPA_TYPES_H_ */
