/* What host and device code can learn of an RDMI connection. This is softdpa's own. */
#ifndef SOFTDPA_RDMI_INFO_H_
#define SOFTDPA_RDMI_INFO_H_

#include <stdint.h>

struct softdpa_rdmi_info {
  uint32_t qpn;
  uint32_t qp_state; /* 0 RESET, 1 INIT, 2 RTR, 3 RTS, 6 ERROR. */
  uint32_t peer_qpn;
  uint32_t mkey; /* Of the window. All about the window is 0 unless the connection runs. */
  uint32_t num_slots;
  uint32_t slot_size;
  uint8_t peer_gid[16];
  uint64_t offset;    /* The window's address. */
  uint64_t posted;    /* Receives that a kernel has claimed, */
  uint64_t delivered; /* that have completed, */
  uint64_t acked;     /* and whose slots the host has freed. */
};

#endif /* SOFTDPA_RDMI_INFO_H_ */
