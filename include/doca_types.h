/* Types that several DOCA libraries use. */
#ifndef DOCA_TYPES_H_
#define DOCA_TYPES_H_

#include <doca_compat.h>
#include <stdint.h>

/* Numbers that are stored with their most significant byte first. */
typedef uint16_t doca_be16_t;
typedef uint32_t doca_be32_t;
typedef uint64_t doca_be64_t;

/* A file descriptor to wait on. */
typedef int doca_event_handle_t;
typedef doca_event_handle_t doca_notification_handle_t;
#define doca_event_invalid_handle (-1)

#define DOCA_GID_BYTE_LENGTH 16

/* The program's own value, which DOCA hands back to it untouched. */
union doca_data {
  void* ptr;
  uint64_t u64;
};

/* Who may do what to registered memory. The bits' positions are inferred. */
enum doca_access_flag {
  DOCA_ACCESS_FLAG_LOCAL_READ_ONLY = 0,
  DOCA_ACCESS_FLAG_LOCAL_READ_WRITE = 1 << 0,
  DOCA_ACCESS_FLAG_RDMA_READ = 1 << 1,
  DOCA_ACCESS_FLAG_RDMA_WRITE = 1 << 2,
  DOCA_ACCESS_FLAG_RDMA_ATOMIC = 1 << 3,
  DOCA_ACCESS_FLAG_PCI_READ_ONLY = 1 << 4,
  DOCA_ACCESS_FLAG_PCI_READ_WRITE = 1 << 5,
  DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING = 1 << 6
};

enum doca_pci_func_type { DOCA_PCI_FUNC_TYPE_PF, DOCA_PCI_FUNC_TYPE_VF, DOCA_PCI_FUNC_TYPE_SF };

enum doca_mtu_size {
  DOCA_MTU_SIZE_256_BYTES,
  DOCA_MTU_SIZE_512_BYTES,
  DOCA_MTU_SIZE_1K_BYTES,
  DOCA_MTU_SIZE_2K_BYTES,
  DOCA_MTU_SIZE_4K_BYTES,
  DOCA_MTU_SIZE_RAW_ETHERNET
};

/* One piece of a scattered buffer. */
struct doca_gather_list {
  void* addr;
  uint64_t len;
  struct doca_gather_list* next;
};

#endif /* DOCA_TYPES_H_ */
