#include <libflexio-dev/flexio_dev_queue_access.h>

#include "../../../../samples/flexio/common/rings_device.h"
#include "shared.h"

_Static_assert(sizeof(struct flexio_dev_cqe64) == 64 && sizeof(union flexio_dev_sqe_seg) == 16, "");
_Static_assert(offsetof(struct flexio_dev_cqe64, rsvd36) == 36, "");
_Static_assert(offsetof(struct flexio_dev_cqe64, syndrome) == 55, "");

static void drain(struct station* station) {
  struct flexio_dev_cqe64* cqe;
  while ((cqe = peek_completion(&station->cq)) != NULL) {
    if (flexio_dev_cqe_get_opcode(cqe) >= 13)
      station->last_syndrome = flexio_dev_cqe_get_err_synd(cqe);
    station->habit == forgets_to_free ? (void)station->cq.next++ : consume_completion(&station->cq);
    station->completions++;
  }
}

flexio_dev_event_handler_t attend;

__dpa_global__ void attend(uint64_t argument) {
  struct station* station = (struct station*)argument;
  struct flexio_dev_thread_ctx* dtctx;
  flexio_dev_get_thread_ctx(&dtctx);
  station->thread_id = flexio_dev_get_thread_id(dtctx);
  station->storage = flexio_dev_get_thread_local_storage(dtctx);
  strncpy(station->name, flexio_dev_get_current_thread_name(), sizeof station->name);
  station->activations++;
  drain(station);
  while (station->habit == spins) drain(station);
  if (station->habit != forgets_to_arm) {
    __dpa_thread_memory_writeback();
    flexio_dev_cq_arm(dtctx, station->cq.next, station->cq.number); /* The older dialect. */
  }
  if (station->habit == yields) {
    for (volatile uint64_t local = 1; local < 4; local++) {
      local == 2 ? flexio_dev_yield_and_retrigger() : flexio_dev_yield(dtctx);
      station->storage = local;
    }
  }
  if (station->habit == returns) return;
  if (station->habit == finishes) flexio_dev_thread_finish();
  if (station->habit == retriggers_twice && station->activations < 3) flexio_dev_thread_retrigger();
  flexio_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t activate(uint32_t id) {
  flexio_dev_event_handler_activate(id);
  return 0;
}

__dpa_rpc__ uint64_t post_nops(uint64_t sq, uint32_t count, int writes_back) {
  struct sq_ring* ring = (struct sq_ring*)sq;
  for (uint32_t i = 0; i < count; i++)
    begin_entry(ring, FLEXIO_CTRL_SEG_NOP, MLX5_CTRL_SEG_CE_CQE_ALWAYS); /* @post_nops */
  if (writes_back) __dpa_thread_fence(__DPA_MEMORY, __DPA_W, __DPA_W);
  flexio_dev_qp_sq_ring_db(NULL, (uint16_t)ring->next, ring->number);
  return 0;
}

/* With `selects`, the thread keeps to that function. */
__dpa_rpc__ uint64_t post_across(uint64_t sq, uint32_t device, int selects) {
  struct sq_ring* ring = (struct sq_ring*)sq;
  if (selects) return flexio_dev_outbox_config_uar_extension(NULL, device);
  begin_entry(ring, FLEXIO_CTRL_SEG_NOP, FLEXIO_CTRL_SEG_CE_CQE_ALWAYS);
  __dpa_thread_memory_writeback();
  return flexio_dev_cross_device_ring_db(device, ring->number, ring->next);
}

/* Uses the buffer again at once, as public programs do. */
__dpa_rpc__ uint64_t send_frame(uint64_t sq, uint64_t frame, uint32_t length, uint32_t key) {
  post_frame((struct sq_ring*)sq, (void*)frame, length, key, 0,
             FLEXIO_CTRL_SEG_CE_CQE_ON_CQE_ERROR);
  ring_doorbell((struct sq_ring*)sq);
  *(uint8_t*)frame = 0xee;
  return 0;
}

/* With no local key, the data is the operand, inline. Gives the completion's syndrome. */
__dpa_rpc__ uint64_t perform(uint64_t at, uint64_t wanted) {
  struct station* station = (struct station*)at;
  const struct request* request = (struct request*)wanted;
  union flexio_dev_sqe_seg* segment =
      begin_entry(&station->sq, (enum flexio_ctrl_seg)request->type, FLEXIO_CTRL_SEG_CE_CQE_ALWAYS);
  segment[-1].ctrl.general_id = cpu_to_be32((uint32_t)request->compare);
  if (request->type != kind_send)
    flexio_dev_swqe_seg_rdma_set(segment++, request->remote_key, request->remote);
  if (request->type >= kind_swap)
    flexio_dev_swqe_seg_atomic_set(segment++, request->operand, request->compare);
  if (request->local_key == 0) {
    flexio_dev_swqe_seg_inline_data_set(segment, request->length,
                                        (const uint32_t*)&request->operand);
  } else {
    flexio_dev_swqe_seg_mem_ptr_data_set(segment, request->length, request->local_key,
                                         request->local);
  }
  ring_doorbell(&station->sq);
  while (peek_completion(&station->cq) == NULL) {
  }
  drain(station);
  return station->last_syndrome;
}

/* Waits for a completion, and gives its opcode, length and user index in one number. */
__dpa_rpc__ uint64_t await_receive(uint64_t cq) {
  struct flexio_dev_cqe64* cqe;
  while ((cqe = peek_completion((struct cq_ring*)cq)) == NULL) {
  }
  const uint64_t summary = flexio_dev_cqe_get_opcode(cqe) * 1000000 +
                           flexio_dev_cqe_get_byte_cnt(cqe) * 1000 +
                           flexio_dev_cqe_get_user_index(cqe);
  consume_completion((struct cq_ring*)cq);
  return summary;
}
