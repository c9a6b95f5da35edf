/* Each kernel has a bug unless arena->fixed is set. Lines that tests look for end in a mark. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>
#include <doca_dpa_dev_verbs.h>
#include <dpaintrin.h>

#include "shared.h"

typedef volatile struct arena* arena_t;

static arena_t enter(uint64_t address) {
  arena_t arena = (arena_t)address;
  doca_dpa_dev_device_set(arena->device);
  return arena;
}

static void post_write(arena_t arena) {
  struct doca_dpa_dev_verbs_sge piece = {(uint64_t)arena->source, sizeof arena->source, arena->key};
  struct doca_dpa_dev_verbs_send_wr wr;
  doca_dpa_dev_verbs_send_wr_set_opcode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&wr, &piece);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&wr, 1);
  doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&wr, arena->key);
  doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&wr, (uint64_t)arena->target);
  doca_dpa_dev_verbs_qp_post_send_wr(arena->qp, &wr); /* @post */
}

static void post_receive(arena_t arena) {
  struct doca_dpa_dev_verbs_sge piece = {(uint64_t)arena->target, 8, arena->key};
  struct doca_dpa_dev_verbs_recv_wr wr;
  doca_dpa_dev_verbs_recv_wr_set_sg_list(&wr, &piece);
  doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&wr, 1);
  doca_dpa_dev_verbs_qp_post_recv_wr(arena->peer, &wr); /* @receive */
}

/* Gives 1 if it tells of an error. */
static uint64_t await_completion(arena_t arena) {
  doca_dpa_dev_completion_element_t element;
  while (!doca_dpa_dev_get_completion(arena->completion, &element)) {
  }
  const doca_dpa_dev_completion_type_t type = doca_dpa_dev_get_completion_type(element);
  doca_dpa_dev_completion_ack(arena->completion, 1);
  return type == DOCA_DPA_DEV_COMP_SEND_ERR || type == DOCA_DPA_DEV_COMP_RECV_ERR;
}

__attribute__((noinline)) static void fill_source(arena_t arena, uint64_t value) {
  for (int i = 0; i < WORDS; i++) arena->source[i] = value; /* @fill */
}

/* ---- Five ordering bugs. Each leaves arena->result non-zero when it strikes. ---- */

__dpa_global__ void lost_update(uint64_t address) {
  arena_t arena = (arena_t)address;
  if (arena->fixed) {
    __atomic_fetch_sub(&arena->result, 1, __ATOMIC_RELAXED);
  } else {
    arena->result = arena->result - 1; /* @update */
  }
}

__dpa_global__ void early_flag(uint64_t address) {
  arena_t arena = (arena_t)address;
  if (doca_dpa_dev_thread_rank() != 0) {
    while (!arena->flag) {
    }
    __dpa_thread_memory_fence(__DPA_R, __DPA_R);
    if (arena->counter != 42) __atomic_store_n(&arena->result, 1, __ATOMIC_RELEASE);
  } else if (arena->fixed) {
    arena->counter = 42;
    __dpa_thread_memory_fence(__DPA_W, __DPA_W);
    arena->flag = 1;
  } else {
    arena->flag = 1;
    arena->counter = 42;
  }
}

__dpa_global__ void unawaited_write(uint64_t address) {
  arena_t arena = enter(address);
  fill_source(arena, 7);
  post_write(arena);
  doca_dpa_dev_verbs_qp_commit_send(arena->qp);
  if (arena->fixed) await_completion(arena);
  arena->result = arena->target[WORDS - 1] != 7;
}

/* The host reads the result as soon as it is told. */
__dpa_global__ void early_signal(uint64_t address) {
  arena_t arena = (arena_t)address;
  if (!arena->fixed) doca_dpa_dev_sync_event_update_set(arena->done, 1);
  arena->result = 0;
  if (arena->fixed) doca_dpa_dev_sync_event_update_set(arena->done, 1);
}

/* The flag's line may leave the cache before the data's. */
__dpa_global__ void unordered_window(uint64_t address) {
  arena_t arena = (arena_t)address;
  volatile struct board* board =
      (struct board*)doca_dpa_dev_mmap_get_external_ptr(arena->window_key, arena->window);
  for (int i = 0; i < WORDS; i++) board->data[i] = 1;
  if (arena->fixed) __dpa_thread_window_writeback();
  board->ready = 1;
  for (int i = 0; i < WORDS; i++) board->statistics[i % 8] = i;
  __dpa_thread_window_writeback();
}

/* ---- What seeds vary ---- */

/* Records who came when. */
__dpa_global__ void take_tickets(uint64_t address) {
  arena_t arena = (arena_t)address;
  for (int i = 0; i < TICKETS; i++) {
    const uint64_t ticket = __atomic_fetch_add(&arena->counter, 1, __ATOMIC_RELAXED);
    arena->target[ticket] = __dpa_thread_cycles() * RANKS + doca_dpa_dev_thread_rank();
  }
}

__dpa_global__ void wait_for_clock(uint64_t address) {
  const uint64_t first = __dpa_thread_cycles(), second = __dpa_thread_cycles();
  /* NOLINTNEXTLINE(bugprone-infinite-loop) */
  for (const uint64_t start = __dpa_thread_time(); __dpa_thread_time() - start < 500;) {
  }
  ((arena_t)address)->result = second <= first;
}

/* Counts the sends that failed, or that arrived wrong. */
__dpa_global__ void send_many(uint64_t address) {
  arena_t arena = enter(address);
  for (uint64_t round = 1; round <= 24 && arena->result == 0; round++) {
    post_receive(arena);
    doca_dpa_dev_verbs_qp_commit_recv(arena->peer);
    arena->source[0] = round;
    struct doca_dpa_dev_verbs_sge piece = {(uint64_t)arena->source, 8, arena->key};
    struct doca_dpa_dev_verbs_send_wr wr;
    doca_dpa_dev_verbs_send_wr_set_opcode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND);
    doca_dpa_dev_verbs_send_wr_set_send_flags(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
    doca_dpa_dev_verbs_send_wr_set_fence_mode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
    doca_dpa_dev_verbs_send_wr_set_sg_list(&wr, &piece);
    doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&wr, 1);
    doca_dpa_dev_verbs_qp_post_send_wr(arena->qp, &wr);
    doca_dpa_dev_verbs_qp_commit_send(arena->qp);
    /* NOLINTNEXTLINE(misc-redundant-expression): there are two */
    arena->result = await_completion(arena) || await_completion(arena) || arena->target[0] != round;
  }
}

/* ---- Ways to share that are no race ---- */

__dpa_global__ void share_under_lock(uint64_t address) {
  arena_t arena = (arena_t)address;
  while (__atomic_exchange_n(&arena->lock, 1, __ATOMIC_ACQUIRE)) {
  }
  arena->result = arena->result - 1;
  __atomic_store_n(&arena->lock, 0, __ATOMIC_RELEASE);
}

__dpa_global__ void share_by_event(uint64_t address) {
  arena_t arena = (arena_t)address;
  const uint64_t rank = doca_dpa_dev_thread_rank();
  if (rank != 0) doca_dpa_dev_sync_event_wait_gt(arena->done, rank - 1, UINT64_MAX);
  arena->result = arena->result - 1;
  doca_dpa_dev_sync_event_update_add(arena->done, 1);
}

__dpa_global__ void share_a_word(uint64_t address) {
  arena_t arena = (arena_t)address;
  ((volatile uint8_t*)&arena->counter)[doca_dpa_dev_thread_rank()] = 1;
}

/* ---- What the NIC can see ---- */

__dpa_global__ void unwritten_payload(uint64_t address) {
  arena_t arena = enter(address);
  post_write(arena);
  __dpa_thread_memory_writeback();
  fill_source(arena, 7);
  if (arena->fixed) __dpa_thread_memory_writeback();
  arena->target[0] = arena->result = 0; /* The words on both sides of the source do not count. */
  doca_dpa_dev_verbs_qp_lw_commit_send(arena->qp); /* @ring */
  arena->result = await_completion(arena);
}

__dpa_global__ void unwritten_entry(uint64_t address) {
  arena_t arena = enter(address);
  post_write(arena);
  if (arena->fixed) __dpa_thread_memory_fence(__DPA_W, __DPA_W);
  __dpa_thread_window_writeback();
  doca_dpa_dev_verbs_qp_lw_commit_send(arena->qp);
  arena->result = await_completion(arena);
}

__dpa_global__ void unwritten_receive(uint64_t address) {
  arena_t arena = enter(address);
  post_receive(arena);
  if (arena->fixed) doca_dpa_dev_verbs_qp_commit_send(arena->qp); /* A full commit writes back. */
  doca_dpa_dev_verbs_qp_lw_commit_recv(arena->peer);
}

__dpa_global__ void reused_source(uint64_t address) {
  arena_t arena = enter(address);
  post_write(arena);
  doca_dpa_dev_verbs_qp_commit_send(arena->qp); /* @start */
  if (arena->fixed) arena->result = await_completion(arena);
  fill_source(arena, 9);
  if (!arena->fixed) arena->result = await_completion(arena);
}
