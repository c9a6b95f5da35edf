/* Answers with three words of the probe: two of its payload, and the first after its UDP header. */
#include <doca_pcc_np_dev.h>
#include <string.h>

doca_pcc_dev_error_t doca_pcc_dev_np_user_packet_handler(
    struct doca_pcc_np_dev_request_packet* in, struct doca_pcc_np_dev_response_packet* out) {
  if (doca_pcc_np_dev_get_port_num(in) == 3) return DOCA_PCC_DEV_STATUS_FAIL;
  if (doca_pcc_np_dev_get_port_num(in) == 2) out->data[12] = 0;
  memcpy(out->data, doca_pcc_np_dev_get_payload(in), 8);
  memcpy(out->data + 8, doca_pcc_np_dev_get_l4_header(in) + 8, 4);
  return DOCA_PCC_DEV_STATUS_OK;
}
