/*
 * Flex IO for device code: threads, windows, messages and spinlocks. Library: libflexio_dev, which
 * dpacc always links.
 *
 * There are two dialects. The older passes the thread's context to the window calls, where the
 * newer passes a window entity. Each call here takes either, and a context means entity 0.
 */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_H_

#include <dpaintrin.h>
#include <libflexio-dev/flexio_dev_endianity.h>
#include <libflexio-dev/flexio_dev_ver.h>
#include <softdpa/flexio_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef FLEXIO_DEV_VER_USED
#define FLEXIO_DEV_VER_USED FLEXIO_DEV_CURRENT_VERSION
#endif

#ifndef __unused
#define __unused __attribute__((__unused__))
#endif

#define FLEXIO_DEV_ALWAYS_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

/* Older programs put these around their entry points. */
#define __FLEXIO_ENTRY_POINT_START
#define __FLEXIO_ENTRY_POINT_END

typedef enum flexio_dev_status {
  FLEXIO_DEV_STATUS_SUCCESS = 0,
  FLEXIO_DEV_STATUS_FAILED = 1
} flexio_dev_status_t;

typedef void flexio_dev_event_handler_t(uint64_t thread_arg);
typedef uint64_t flexio_dev_rpc_handler_t(uint64_t arg);
/* A task of a command queue. Its result is dropped. */
typedef uint64_t flexio_dev_async_rpc_handler_t(uint64_t arg);

/* Threads */

struct flexio_dev_thread_ctx;

/* Gives 0, or -1 in code that DOCA DPA started, which has no such context. */
int flexio_dev_get_thread_ctx(struct flexio_dev_thread_ctx** dtctx);

/* These three are about the calling thread. An event handler's ID is flexio_event_handler_get_id.
 */
uint32_t flexio_dev_get_thread_id(void* dtctx);
flexio_uintptr_t flexio_dev_get_thread_local_storage(void* dtctx);
const char* flexio_dev_get_current_thread_name(void);

/* Event handlers: ends this activation, and does not return. The next event starts the handler
 * from its entry. */
void flexio_dev_thread_reschedule(void);
/* The same, but the next activation needs no event. */
void flexio_dev_thread_retrigger(void);
/* Ends the handler for good, as returning from it does (inferred). */
void flexio_dev_thread_finish(void);

#define flexio_dev_reschedule flexio_dev_thread_reschedule
#define flexio_dev_finish flexio_dev_thread_finish

/* A `continuable` handler gives up its EU, and returns from this call at its next event. In other
 * code it does nothing. */
void flexio_dev_yield(void* dtctx);
/* The same, but it needs no event. */
void flexio_dev_yield_and_retrigger(void);

/* Gives an event to the handler with this flexio_event_handler_get_activation_id. */
void flexio_dev_event_handler_activate(uint32_t activation_id);

/* Ends all threads of the process, whose status becomes 0x40. It does not return. */
void flexio_dev_process_finish(void);

/* Outboxes. A thread starts with the process's own, on the process's function. */

/* Fails if the process has no outbox of that flexio_outbox_get_id. */
flexio_dev_status_t flexio_dev_outbox_config(void* dtctx, uint16_t outbox_config_id);

FLEXIO_DEV_ALWAYS_INLINE void flexio_dev_outbox_config_fast(void* dtctx,
                                                            uint16_t outbox_config_id) {
  (void)flexio_dev_outbox_config(dtctx, outbox_config_id);
}

/* From now on the thread's doorbells go to the queues of that function. */
flexio_dev_status_t flexio_dev_outbox_config_uar_extension(void* dtctx,
                                                           flexio_uar_device_id device_id);

/* Rings one send queue of that function. */
flexio_dev_status_t flexio_dev_cross_device_ring_db(flexio_uar_device_id device_id, uint32_t qpn,
                                                    uint32_t pi);

/* Windows onto the host's registered memory. A thread keeps its settings between activations. */

enum flexio_window_entity {
  FLEXIO_DEV_WINDOW_ENTITY_0 = 0,
  FLEXIO_DEV_WINDOW_ENTITY_1 = 1,
  FLEXIO_DEV_WINDOW_ENTITY_NUM = 2
};

/* `mkey` is the lkey of a memory region in the window's protection domain. */
flexio_dev_status_t flexio_dev_multi_window_config(enum flexio_window_entity entity,
                                                   uint16_t window_config_id, uint32_t mkey);
flexio_dev_status_t flexio_dev_multi_window_mkey_config(enum flexio_window_entity entity,
                                                        uint32_t mkey);

/* Gives a pointer for loads and stores anywhere in the region. Those are cached: see
 * __dpa_thread_window_writeback and __dpa_thread_window_read_inv. */
flexio_dev_status_t flexio_dev_multi_window_ptr_acquire(enum flexio_window_entity entity,
                                                        uint64_t haddr, flexio_uintptr_t* daddr);

/* Behind the two copies. `daddr` is in the DPA's own memory. */
flexio_dev_status_t softdpa_dev_window_copy(enum flexio_window_entity entity, uint64_t haddr,
                                            const void* daddr, uint32_t size, int to_host);

/* The copies need no writeback or invalidation (inferred). */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_multi_window_copy_to_host(
    enum flexio_window_entity entity, uint64_t haddr, const void* daddr, uint32_t size) {
  __dpa_thread_window_fence(__DPA_W, __DPA_R);
  return softdpa_dev_window_copy(entity, haddr, daddr, size, 1);
}

FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_multi_window_copy_from_host(
    enum flexio_window_entity entity, void* daddr, uint64_t haddr, uint32_t size) {
  __dpa_thread_window_writeback();
  return softdpa_dev_window_copy(entity, haddr, daddr, size, 0);
}

#define _DPACC_ENTITY(first)    \
  ((enum flexio_window_entity)( \
      (uintptr_t)(first) * (__builtin_classify_type(first) != __builtin_classify_type((void*)0))))

#define flexio_dev_window_config(first, ...) \
  flexio_dev_multi_window_config(_DPACC_ENTITY(first), __VA_ARGS__)
#define flexio_dev_window_mkey_config(first, ...) \
  flexio_dev_multi_window_mkey_config(_DPACC_ENTITY(first), __VA_ARGS__)
#define flexio_dev_window_ptr_acquire(first, ...) \
  flexio_dev_multi_window_ptr_acquire(_DPACC_ENTITY(first), __VA_ARGS__)
#define flexio_dev_window_copy_to_host(first, ...) \
  flexio_dev_multi_window_copy_to_host(_DPACC_ENTITY(first), __VA_ARGS__)
#define flexio_dev_window_copy_from_host(first, ...) \
  flexio_dev_multi_window_copy_from_host(_DPACC_ENTITY(first), __VA_ARGS__)

/* Messages */

/* Formats as printf does, and writes to a stream in one piece. Gives the count of characters: 0 if
 * no stream took the message. */
int flexio_dev_msg(int stream_id, flexio_msg_dev_level level, const char* format, ...);

#define flexio_dev_msg_dflt(level, ...) \
  flexio_dev_msg(FLEXIO_MSG_DEV_DEFAULT_STREAM_ID, level, __VA_ARGS__)
#define flexio_dev_msg_broadcast(level, ...) \
  flexio_dev_msg(FLEXIO_MSG_DEV_BROADCAST_STREAM, level, __VA_ARGS__)
#define flexio_dev_print(...) flexio_dev_msg_dflt(FLEXIO_MSG_DEV_INFO, __VA_ARGS__)

/* Adds no newline (inferred). */
FLEXIO_DEV_ALWAYS_INLINE int flexio_dev_puts(void* dtctx, const char* text) {
  (void)dtctx;
  return flexio_dev_print("%s", text);
}

/* Copies and fills of aligned memory. `n` counts bytes. */

#define _DPACC_ALIGNED_COPY(bits, type)                                                           \
  FLEXIO_DEV_ALWAYS_INLINE void flexio_dev_memcpy##bits(type* to, const type* from, uint64_t n) { \
    memcpy(to, from, n);                                                                          \
  }
#define _DPACC_ALIGNED_FILL(bits)                                                        \
  FLEXIO_DEV_ALWAYS_INLINE void flexio_dev_bzero##bits(uint##bits##_t* to, uint64_t n) { \
    memset(to, 0, n);                                                                    \
  }

_DPACC_ALIGNED_COPY(16, uint16_t)
_DPACC_ALIGNED_COPY(32, uint32_t)
_DPACC_ALIGNED_COPY(64, uint64_t)
_DPACC_ALIGNED_COPY(128, void)
_DPACC_ALIGNED_FILL(16)
_DPACC_ALIGNED_FILL(32)
_DPACC_ALIGNED_FILL(64)

/* Spinlocks */

struct spinlock_s {
  uint32_t locked;
};

FLEXIO_DEV_ALWAYS_INLINE void spin_init(struct spinlock_s* lock) {
  __atomic_store_n(&lock->locked, 0, __ATOMIC_SEQ_CST);
}

/* Gives 0 if it has taken the lock. */
FLEXIO_DEV_ALWAYS_INLINE int spin_trylock(struct spinlock_s* lock) {
  return (int)__atomic_exchange_n(&lock->locked, 1, __ATOMIC_ACQUIRE);
}

FLEXIO_DEV_ALWAYS_INLINE void spin_lock(struct spinlock_s* lock) {
  while (spin_trylock(lock) != 0) {
    while (__atomic_load_n(&lock->locked, __ATOMIC_RELAXED) != 0) {
    }
  }
}

FLEXIO_DEV_ALWAYS_INLINE void spin_unlock(struct spinlock_s* lock) {
  __atomic_store_n(&lock->locked, 0, __ATOMIC_RELEASE);
}

#include <libflexio-dev/flexio_dev_tracer.h>

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_H_ */
