/* The reflector of public programs: a doorbell for each frame, and its buffer back at once. */
#include <string.h>

#include "../../samples/flexio/common/rings_device.h"
#include "reflector.h"

__dpa_global__ void reflect(uint64_t argument) {
  struct reflector* state = (struct reflector*)argument;
  struct flexio_dev_cqe64* cqe;
  while ((cqe = peek_completion(&state->cq)) != NULL) {
    uint8_t* frame = received_frame(&state->rq, cqe);
    uint8_t destination[6];
    memcpy(destination, frame, 6);
    memcpy(frame, frame + 6, 6);
    memcpy(frame + 6, destination, 6);
    post_frame(&state->sq, frame, flexio_dev_cqe_get_byte_cnt(cqe), state->rq.key, 0,
               FLEXIO_CTRL_SEG_CE_CQE_ON_CQE_ERROR);
    ring_doorbell(&state->sq);
    consume_completion(&state->cq);
    repost_receive(&state->rq);
  }
  arm(&state->cq);
  flexio_dev_thread_reschedule();
}
