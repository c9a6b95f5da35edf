/* What a PCC program may define in either role. */
#ifndef DOCA_PCC_DEV_COMMON_H_
#define DOCA_PCC_DEV_COMMON_H_

#include "doca_pcc_dev_utils.h"
#include "softdpa/pcc_dev_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Optional. Called for each live port after initialisation, and when a port's speed changes. */
void doca_pcc_dev_user_port_info_changed(uint32_t portid);

/*
 * Optional. Serves doca_pcc_mailbox_send, whose caller gets the result. `*response_size` is 0 at
 * first.
 */
doca_pcc_dev_error_t doca_pcc_dev_user_mailbox_handle(void* request, uint32_t request_size,
                                                      uint32_t max_response_size, void* response,
                                                      uint32_t* response_size);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PCC_DEV_COMMON_H_ */
