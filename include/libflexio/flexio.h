/*
 * Flex IO's host library: libflexio. docs/flexio.md has what spans the calls.
 *
 * The reason for a failure goes to DOCA's SDK log, which by default is stderr. On a bad handle, the
 * calls that give an ID give UINT32_MAX, and those that give a pointer give NULL. Destroying NULL
 * succeeds. Calls are safe from any thread, but an object must not be in use while it is destroyed.
 */
#ifndef LIBFLEXIO_FLEXIO_H_
#define LIBFLEXIO_FLEXIO_H_

#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>
#include <libflexio/flexio_ver.h>
#include <pthread.h>
#include <softdpa/dpa_arguments.h>
#include <softdpa/flexio_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef FLEXIO_VER_USED
#define FLEXIO_VER_USED FLEXIO_CURRENT_VERSION
#endif

#define FLEXIO_MAX_NAME_LEN 256

typedef enum flexio_status {
  FLEXIO_STATUS_SUCCESS = 0,
  FLEXIO_STATUS_FAILED = 1,
  FLEXIO_STATUS_TIMEOUT = 2,
  FLEXIO_STATUS_FATAL_ERR = 3 /* The process has ended: see flexio_err_status_get. */
} flexio_status;

/* The type of the host's symbol for a function marked __dpa_rpc__ or __dpa_global__. */
typedef void flexio_func_t(void);

struct flexio_app;
struct flexio_cmdq;
struct flexio_cq;
struct flexio_event_handler;
struct flexio_mkey;
struct flexio_msg_stream;
struct flexio_outbox;
struct flexio_process;
struct flexio_qp;
struct flexio_rq;
struct flexio_sq;
struct flexio_sq_tis;
struct flexio_thread;
struct flexio_transport_domain;
struct flexio_uar;
struct flexio_window;

/* Says which version the program was written for. Fails if that is above FLEXIO_CURRENT_VERSION, or
 * if another was set before. */
flexio_status flexio_version_set(uint64_t version);

/* Apps. `dpacc --app-name=NAME` defines `struct flexio_app *NAME`. */

enum flexio_hw_model_id { FLEXIO_HW_MODEL_DEF = 0 /* That of the card. */ };

struct flexio_app_select_attr {
  const char* app_name;
  enum flexio_hw_model_id hw_model_id;
  struct ibv_context* ibv_ctx;
};

/* Finds an app of the program, or of a library that it has loaded, by its name. */
flexio_status flexio_app_get(struct flexio_app_select_attr* attr, struct flexio_app** app);
flexio_status flexio_app_get_list(struct flexio_app*** apps, uint32_t* count);
flexio_status flexio_app_list_free(struct flexio_app** apps);

const char* flexio_app_get_name(struct flexio_app* app);
/* Of the executable for this card. 0 on an error. */
size_t flexio_app_get_elf_size(struct flexio_app* app);
/* Fails if the buffer is smaller than that. */
flexio_status flexio_app_get_elf(struct flexio_app* app, uint64_t* buffer, size_t size);
/* Copies up to `*size` bytes of a variable's initial value, and sets `*size` to their count: 0 if
 * there is no such symbol. */
flexio_status flexio_app_extract_symbol(struct flexio_app* app, const char* name, void* data,
                                        size_t* size);

/* Processes */

struct flexio_process_attr {
  struct ibv_pd* pd; /* NULL makes one. */
  int en_pcc;        /* Must be 0: congestion control runs through doca-pcc. */
  const char* name;  /* Not used. */
};

/* Loads a fresh copy of the app, with an empty heap. `attr` may be NULL. */
flexio_status flexio_process_create(struct ibv_context* ibv_ctx, struct flexio_app* app,
                                    const struct flexio_process_attr* attr,
                                    struct flexio_process** process);
/* Also destroys whatever is left of the objects that were made on it. */
flexio_status flexio_process_destroy(struct flexio_process* process);

struct flexio_uar* flexio_process_get_uar(struct flexio_process* process);
struct ibv_pd* flexio_process_get_pd(struct flexio_process* process);

/* Runs a __dpa_rpc__ function with the arguments that follow, and waits for it. A process serves
 * one call at a time. `result` may be NULL. */
flexio_status flexio_process_call(struct flexio_process* process, flexio_func_t* function,
                                  uint64_t* result, ...);

/* It is also a macro, which lets softdpa count the arguments (the rule argument-mismatch). */
flexio_status softdpa_flexio_call(struct flexio_process* process, flexio_func_t* function,
                                  uint64_t* result, ...);
#define flexio_process_call(...) softdpa_flexio_call(__VA_ARGS__, SOFTDPA_TRAILER)

/* Errors */

/* 0 while the process lives, and for NULL. docs/flexio.md lists the other codes. */
int flexio_err_status_get(struct flexio_process* process);
/* A descriptor that is readable once that is not 0. Poll it, and neither read nor close it. */
int flexio_err_handler_fd(struct flexio_process* process);
/* Writes why the process ended to stdout and to OUTFILE.PID.crash; NULL stands for "flexio_dev". A
 * relative name that cannot be written is tried in the temporary folder. Fails if it lives. */
flexio_status flexio_crash_data(struct flexio_process* process, const char* outfile);
/* Writes OUTFILE.PID.core likewise, for gdb-multiarch. Fails unless it had a fatal error. */
flexio_status flexio_coredump_create(struct flexio_process* process, const char* outfile);
/* What dpa-gdbserver must be given to debug the process. 0 on failure. */
uint64_t flexio_process_udbg_token_get(struct flexio_process* process);

/* Device memory. Allocations are aligned to 64 bytes. One that fails, or has no bytes, gives 0. */

flexio_status flexio_buf_dev_alloc(struct flexio_process* process, size_t size,
                                   flexio_uintptr_t* daddr);
/* `alignment` is a power of two, from 64 on. */
flexio_status flexio_buf_dev_memalign(struct flexio_process* process, size_t alignment, size_t size,
                                      flexio_uintptr_t* daddr);
/* Allocates, and copies into the allocation. */
flexio_status flexio_copy_from_host(struct flexio_process* process, const void* source, size_t size,
                                    flexio_uintptr_t* daddr);
/* 0 is allowed. */
flexio_status flexio_buf_dev_free(struct flexio_process* process, flexio_uintptr_t daddr);

flexio_status flexio_buf_dev_memset(struct flexio_process* process, int value, size_t size,
                                    flexio_uintptr_t daddr);
flexio_status flexio_host2dev_memcpy(struct flexio_process* process, const void* source,
                                     size_t size, flexio_uintptr_t daddr);

enum flexio_memtype { FLEXIO_MEMTYPE_DPA = 0, FLEXIO_MEMTYPE_HOST = 1, FLEXIO_MEMTYPE_CTRL = 1 };

struct flexio_mem {
  enum flexio_memtype mem_type;
  __extension__ union {
    flexio_uintptr_t daddr;
    uintptr_t haddr;
  };
};

/* In any direction. It can still read a process that has ended. */
flexio_status flexio_memcpy(struct flexio_process* process, struct flexio_mem* source,
                            struct flexio_mem* destination, size_t size);

struct flexio_heap_mem_info {
  flexio_uintptr_t base_addr;
  size_t size;      /* The `heap_size` setting. */
  size_t requested; /* By the program's live allocations. */
  size_t allocated; /* The same, rounded up to pages. */
};

flexio_status flexio_process_mem_info_get(const struct flexio_process* process,
                                          struct flexio_heap_mem_info* info);

struct flexio_mkey_attr {
  struct ibv_pd* pd; /* NULL is the process's, here and for queues. */
  flexio_uintptr_t daddr;
  size_t len;
  int access; /* IBV_ACCESS_* */
};

/* Registers device memory with the NIC. The ID is the local and the remote key. */
flexio_status flexio_device_mkey_create(struct flexio_process* process,
                                        struct flexio_mkey_attr* attr, struct flexio_mkey** mkey);
flexio_status flexio_device_mkey_destroy(struct flexio_mkey* mkey);
uint32_t flexio_mkey_get_id(struct flexio_mkey* mkey);

/* Lets device code reach the host's memory regions in `pd`. The ID has 16 bits. */
flexio_status flexio_window_create(struct flexio_process* process, struct ibv_pd* pd,
                                   struct flexio_window** window);
flexio_status flexio_window_destroy(struct flexio_window* window);
uint32_t flexio_window_get_id(struct flexio_window* window);

/* UARs and outboxes: the path of a thread's doorbells. A process comes with one of each. */

flexio_status flexio_uar_create(struct flexio_process* process, struct flexio_uar** uar);
/* Makes a UAR for the queues of another function of the card. */
flexio_status flexio_uar_extend(struct flexio_uar* uar, struct ibv_context* to_extend,
                                struct flexio_uar** extended);
flexio_status flexio_uar_destroy(struct flexio_uar* uar);
uint32_t flexio_uar_get_id(struct flexio_uar* uar);
/* For flexio_dev_outbox_config_uar_extension and flexio_dev_cross_device_ring_db. */
flexio_uar_device_id flexio_uar_get_extended_id(struct flexio_uar* uar);

struct flexio_outbox_attr {
  struct flexio_uar* uar; /* NULL is the process's. */
  uint32_t en_pcc;        /* Must be 0. */
};

flexio_status flexio_outbox_create(struct flexio_process* process, struct flexio_outbox_attr* attr,
                                   struct flexio_outbox** outbox);
flexio_status flexio_outbox_destroy(struct flexio_outbox* outbox);
uint32_t flexio_outbox_get_id(struct flexio_outbox* outbox);
struct flexio_uar* flexio_outbox_get_uar(struct flexio_outbox* outbox);

/* Event handlers */

enum flexio_affinity_type {
  FLEXIO_AFFINITY_NONE = 0,
  FLEXIO_AFFINITY_STRICT, /* `id` is an EU. */
  FLEXIO_AFFINITY_GROUP   /* `id` is an EU group. */
};

struct flexio_affinity {
  enum flexio_affinity_type type;
  uint32_t id;
};

struct flexio_event_handler_attr {
  flexio_func_t* host_stub_func; /* Marked __dpa_global__. */
  int continuable;               /* Lets it call flexio_dev_yield. */
  uint64_t arg;                  /* flexio_event_handler_run replaces it. */
  flexio_uintptr_t thread_local_storage_daddr;
  struct flexio_affinity affinity;
  const char* name; /* NULL is that of the function. */
};

flexio_status flexio_event_handler_create(struct flexio_process* process,
                                          struct flexio_event_handler_attr* attr,
                                          struct flexio_event_handler** handler);
flexio_status flexio_event_handler_destroy(struct flexio_event_handler* handler);
/* From now on, events start the handler with `user_arg`. One that came earlier has been kept. This
 * call is no event itself (inferred). */
flexio_status flexio_event_handler_run(struct flexio_event_handler* handler, uint64_t user_arg);

/* For flexio_cq_attr. */
struct flexio_thread* flexio_event_handler_get_thread(struct flexio_event_handler* handler);
/* Here these three are one number, which on a card they are not. */
uint32_t flexio_event_handler_get_id(struct flexio_event_handler* handler);
uint32_t flexio_event_handler_get_obj_id(struct flexio_event_handler* handler);
uint32_t flexio_event_handler_get_activation_id(struct flexio_event_handler* handler);

/* Command queues: RPCs that nobody waits for, on a pool of workers. */

enum flexio_cmdq_state { FLEXIO_CMDQ_STATE_PENDING = 0, FLEXIO_CMDQ_STATE_RUNNING = 1 };

struct flexio_cmdq_attr {
  int workers;
  int batch_size; /* At least 1. Here any idle worker takes the next task. */
  enum flexio_cmdq_state state;
  int set_workers_tls;                 /* 1 gives each worker its local storage, */
  flexio_uintptr_t* workers_tls_daddr; /* from this array. */
};

flexio_status flexio_cmdq_create(struct flexio_process* process, struct flexio_cmdq_attr* attr,
                                 struct flexio_cmdq** cmdq);
/* Drops the tasks that have not started. */
flexio_status flexio_cmdq_destroy(struct flexio_cmdq* cmdq);
/* `function` is marked __dpa_rpc__, and takes one integer or nothing. */
flexio_status flexio_cmdq_task_add(struct flexio_cmdq* cmdq, flexio_func_t* function, uint64_t arg);
/* Lets a pending queue start. */
flexio_status flexio_cmdq_state_running(struct flexio_cmdq* cmdq);
/* 1 if every task so far has ended, as all have once the process has; otherwise 0. */
int flexio_cmdq_is_empty(struct flexio_cmdq* cmdq);

/* Message streams. Each message is written at once, in every mode. */

enum flexio_msg_dev_sync_mode {
  FLEXIO_MSG_DEV_SYNC_MODE_SYNC = 0,
  FLEXIO_MSG_DEV_SYNC_MODE_ASYNC = 1,
  FLEXIO_MSG_DEV_SYNC_MODE_BATCH = 2,
  FLEXIO_MSG_DEV_SYNC_MODE_TRACER = 3, /* For flexio_dev_trace_*, and not for flexio_dev_msg. */
  FLEXIO_LOG_DEV_SYNC_MODE_SYNC = 0,
  FLEXIO_LOG_DEV_SYNC_MODE_ASYNC = 1,
  FLEXIO_LOG_DEV_SYNC_MODE_BATCH = 2,
  FLEXIO_LOG_DEV_SYNC_MODE_TRACER = 3
};

enum flexio_msg_transport {
  FLEXIO_MSG_TRANSPORT_QP_RC = 0,
  FLEXIO_MSG_TRANSPORT_QP_UC,
  FLEXIO_MSG_TRANSPORT_QP_UD
};

/* The logarithm of the unit in which programs size `data_bsize` (inferred). */
#define FLEXIO_MSG_DEV_LOG_DATA_CHUNK_BSIZE 9

/* Only `data_bsize`, `sync_mode`, `level` and a tracer's formats are read. */
typedef struct flexio_msg_stream_attr {
  struct flexio_uar* uar;
  size_t data_bsize; /* A power of two, from 2048 on. */
  enum flexio_msg_dev_sync_mode sync_mode;
  const char* stream_name;
  flexio_msg_dev_level level; /* Stream 0 starts at FLEXIO_MSG_DEV_INFO instead. */
  struct flexio_affinity mgmt_affinity;
  __extension__ union {
    enum flexio_msg_transport tracer_mode;
    enum flexio_msg_transport transport_mode;
  };
  char* const* tracer_msg_formats; /* Ends with NULL. They are copied. */
} flexio_msg_stream_attr_t;

/* A stream gets the lowest free ID, and 0 is the default stream. `out` must outlive it. If `thread`
 * is not NULL, it gets a thread that lives as long as the stream, which must not be joined. */
flexio_status flexio_msg_stream_create(struct flexio_process* process,
                                       flexio_msg_stream_attr_t* attr, FILE* out, pthread_t* thread,
                                       struct flexio_msg_stream** stream);
flexio_status flexio_msg_stream_destroy(struct flexio_msg_stream* stream);
/* -1 on a bad handle. */
int flexio_msg_stream_get_id(struct flexio_msg_stream* stream);
flexio_status flexio_msg_stream_level_set(struct flexio_msg_stream* stream,
                                          flexio_msg_dev_level level);
flexio_status flexio_msg_stream_flush(struct flexio_msg_stream* stream);

/* The EUs and the EU groups that a resources file gives to one application. */
struct flexio_resource;

/* Reads the application `key` from the text of a resources file, which need not end in a zero. */
flexio_status flexio_resources_create(const char* key, const char* buffer, size_t size,
                                      struct flexio_resource** resource);

/* NULL is allowed. */
flexio_status flexio_resources_destroy(struct flexio_resource* resource);

/* IDs in rising order, valid until the object is destroyed. A bad handle gives -1 or NULL. */
int flexio_resources_get_eus_num(struct flexio_resource* resource);
uint32_t* flexio_resources_get_eus(struct flexio_resource* resource);
int flexio_resources_get_eugs_num(struct flexio_resource* resource);
uint32_t* flexio_resources_get_eugs(struct flexio_resource* resource);

#ifdef __cplusplus
}
#endif

#include <softdpa/flexio_queues.h>

#endif /* LIBFLEXIO_FLEXIO_H_ */
