/* The connection description that doca_rdma_export writes and doca_rdma_connect reads, for a peer
 * that makes its own queue pair, as with libibverbs. This is softdpa's own: a card's format
 * differs. Library: doca-rdma. */
#ifndef SOFTDPA_CONN_INFO_H_
#define SOFTDPA_CONN_INFO_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One end of a reliable connection. */
struct softdpa_conn_info {
  uint8_t gid[16];
  uint32_t qpn;
  uint32_t psn;       /* Of the first packet that this end sends. */
  uint32_t mtu_bytes; /* 256, 512, 1024, 2048 or 4096. Both ends use the smaller. */
  uint16_t lid;       /* 0 on Ethernet. */
};

/* `*len` is the room in `blob`, and becomes the length. If it is too little, the call gives TOO_BIG
 * and still sets it. INVALID_VALUE: a field is out of range. */
DOCA_STABLE doca_error_t softdpa_conn_info_pack(const struct softdpa_conn_info* in, void* blob,
                                                size_t* len);
/* CONNECTION_ABORTED if it is damaged, or of a later version. Bytes after its end are ignored. */
DOCA_STABLE doca_error_t softdpa_conn_info_unpack(const void* blob, size_t len,
                                                  struct softdpa_conn_info* out);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_CONN_INFO_H_ */
