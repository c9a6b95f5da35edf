/* The completion entries that an RDMI poster appends, for device and host code alike. The layout is
 * mlx5's, with big-endian numbers. The names are softdpa's own. */
#ifndef DOCA_RDMI_DEV_CQE_H_
#define DOCA_RDMI_DEV_CQE_H_

#include <stdint.h>

struct softdpa_rdmi_cqe {
  uint8_t reserved[32];
  uint32_t user_index;
  uint32_t immediate;
  uint32_t reserved1;
  uint32_t byte_cnt;
  uint8_t timestamp[8]; /* In an error, the last two are the vendor's syndrome and the syndrome. */
  uint32_t opcode_and_qpn; /* A send's opcode in the top 8 bits. */
  uint16_t wqe_counter;
  uint8_t signature;
  uint8_t type_and_owner; /* The type in the high nibble. The poster sets the owner, in bit 0. */
};

/* `type` is a doca_dpa_dev_completion_type_t. All else becomes 0. Both the DPA and its hosts are
 * little-endian. */
static inline void softdpa_rdmi_cqe_init(struct softdpa_rdmi_cqe* cqe, uint8_t type, uint32_t qpn,
                                         uint16_t wqe_counter, uint32_t byte_cnt, uint32_t imm) {
  __builtin_memset(cqe, 0, sizeof *cqe);
  cqe->immediate = __builtin_bswap32(imm);
  cqe->byte_cnt = __builtin_bswap32(byte_cnt);
  cqe->opcode_and_qpn = __builtin_bswap32(qpn & 0xffffff);
  cqe->wqe_counter = __builtin_bswap16(wqe_counter);
  cqe->type_and_owner = (uint8_t)(type << 4);
}

#endif /* DOCA_RDMI_DEV_CQE_H_ */
