#include <libflexio-dev/flexio_dev_ver.h>
#define FLEXIO_DEV_VER_USED FLEXIO_DEV_VER(25, 10, 0)
#include <libflexio-dev/flexio_dev.h>
#include <libflexio-dev/flexio_dev_debug.h>
#include <libflexio-dev/flexio_dev_err.h>
#include <libflexio-libc/stdio.h>
#include <libflexio-libc/string.h>
#include <libflexio-os/flexio_os.h>

#include "shared.h"

uint32_t revision = 0x01020304;
static uint64_t total;
static struct spinlock_s total_lock;

flexio_dev_rpc_handler_t add_to_total;

__FLEXIO_ENTRY_POINT_START
__dpa_rpc__ uint64_t add_to_total(uint64_t amount) {
  for (uint64_t i = 0; i < amount; i++) {
    spin_lock(&total_lock);
    *(volatile uint64_t*)&total += 1;
    spin_unlock(&total_lock);
  }
  return total;
}
__FLEXIO_ENTRY_POINT_END

__dpa_rpc__ uint64_t mix(int small, uint64_t large, uint8_t tiny) {
  return large + small + tiny + revision;
}

__dpa_rpc__ uint64_t load(uint64_t address) {
  return *(volatile uint64_t*)address; /* @load */
}

__dpa_rpc__ uint64_t try_lock_twice(void) {
  struct spinlock_s lock;
  spin_init(&lock);
  const int first = spin_trylock(&lock);
  return first == 0 && spin_trylock(&lock) != 0;
}

/* Ends only when `workers` tasks run at once. */
__dpa_rpc__ uint64_t meet(uint64_t workers) {
  static uint64_t arrived;
  __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < workers) {
  }
  ++*(uint64_t*)flexio_dev_get_thread_local_storage(NULL);
  return 0;
}

__dpa_rpc__ uint64_t say(int stream, int level) {
  return flexio_dev_msg(stream, (flexio_msg_dev_level)level, "level %d of %s\n", level, "five");
}

__dpa_rpc__ uint64_t trace(int tracer) {
  flexio_dev_trace_0(tracer, FLEXIO_MSG_DEV_INFO, 0);
  flexio_dev_trace_6(tracer, FLEXIO_MSG_DEV_INFO, 1, 1, 2, 3, 4, 5, 6);
  flexio_dev_trace_1(tracer, FLEXIO_MSG_DEV_DEBUG, 0, 1);
  flexio_dev_trace_2(tracer, FLEXIO_MSG_DEV_INFO, 2, 7, 8);
  flexio_dev_tracer_flush(tracer);
  flexio_dev_print("plain\n");
  return 0;
}

__dpa_rpc__ uint64_t give_up(int code) {
  if (code < 0) flexio_dev_process_finish();
  flexio_dev_error((uint8_t)code); /* @give_up */
  return 0;
}

__dpa_rpc__ uint64_t choose_outbox(int id) {
  struct flexio_dev_thread_ctx* dtctx = NULL;
  if (flexio_dev_get_thread_ctx(&dtctx) != 0 || dtctx == NULL) return 99;
  const uint64_t status = flexio_dev_outbox_config(dtctx, (uint16_t)id);
  const uint64_t flag = flexio_dev_get_and_rst_errno(dtctx);
  return 100 * status + 10 * flag + flexio_dev_get_errno(dtctx);
}
