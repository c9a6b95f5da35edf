#include <doca_rdmi_dev_poster.h>

#include "writes.h"

/* Rings the doorbell for each write. Returns how many have succeeded. */
__dpa_rpc__ uint64_t write_stream(doca_dpa_dev_uintptr_t address) {
  const struct writes job = *(struct writes*)address;
  const doca_dpa_dev_verbs_qp_t qp = softdpa_rdmi_dev_poster_get_qp(job.poster, job.connection);
  struct doca_dpa_dev_verbs_sge piece = {job.local, job.size, job.key};
  struct doca_dpa_dev_verbs_send_wr request = {0};
  doca_dpa_dev_verbs_send_wr_set_opcode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&request, &piece);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&request, job.remote);
  doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&request, job.remote_key);

  uint64_t posted = 0, done = 0;
  while (done < job.count) {
    doca_dpa_dev_completion_element_t element;
    if (posted < job.count && posted - done < DEPTH) {
      doca_dpa_dev_verbs_send_wr_set_send_flags(
          &request, ++posted % job.batch == 0 ? DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED : 0);
      if (doca_dpa_dev_verbs_qp_post_send_wr(qp, &request) == 0) break;
      doca_dpa_dev_verbs_qp_commit_send(qp);
    } else if (doca_dpa_dev_get_completion(job.completions, &element)) {
      if (doca_dpa_dev_get_completion_type(element) != DOCA_DPA_DEV_COMP_SEND) break;
      doca_dpa_dev_completion_ack(job.completions, 1);
      done += job.batch;
    }
  }
  return done;
}
