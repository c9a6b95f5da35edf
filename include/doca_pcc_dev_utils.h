/* Timers, fixed-point arithmetic and fences for device code. Any kernel may use them. */
#ifndef DOCA_PCC_DEV_UTILS_H_
#define DOCA_PCC_DEV_UTILS_H_

#include <stddef.h>
#include <stdint.h>

#include "dpaintrin.h"

/* Each can be a function's only storage class (inferred from NVIDIA's samples). */
#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#endif
#ifndef FORCE_INLINE
#define FORCE_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#endif

/* The 64-bit product of two 32-bit numbers. */
#define doca_pcc_dev_mult(a, b) ((uint64_t)(uint32_t)(a) * (uint32_t)(b))

/* Fixed point with 16 fraction bits; dpaintrin.h gives the ranges and the rounding. */
#define doca_pcc_dev_fxp_mult(a, b) ((uint32_t)(doca_pcc_dev_mult(a, b) >> 16))
#define doca_pcc_dev_fxp_recip(a) __dpa_fxp_rcp(a)
#define doca_pcc_dev_fxp_log2(a) __dpa_fxp_log2(a)
#define doca_pcc_dev_fxp_power2(a) __dpa_fxp_pow2(a)

/* The position of the top set bit of a 32-bit number, from 1; 0 for 0 (inferred). */
#define doca_pcc_dev_fls(a) ((uint32_t)(63 - __builtin_clzll((uint64_t)(uint32_t)(a) << 1 | 1)))

#define doca_pcc_dev_fence_all() __dpa_thread_system_fence()
#define doca_pcc_dev_fence_io() __dpa_thread_fence(__DPA_MMIO, __DPA_RW, __DPA_RW)
#define doca_pcc_dev_fence_memory() __dpa_thread_fence(__DPA_MEMORY, __DPA_RW, __DPA_RW)
/* Earlier stores to the DPA's memory come before later loads (the space is inferred). */
#define doca_pcc_dev_fence_w_r() __dpa_thread_fence(__DPA_MEMORY, __DPA_W, __DPA_R)

#ifdef __DPA__

/* Microseconds. */
static __inline__ __attribute__((__always_inline__)) uint64_t doca_pcc_dev_get_timer(void) {
  return __dpa_thread_time();
}

/* The low 32 bits of the same count. */
static __inline__ __attribute__((__always_inline__)) uint32_t doca_pcc_dev_get_timer_lo(void) {
  return (uint32_t)__dpa_thread_time();
}

#endif /* __DPA__ */

#endif /* DOCA_PCC_DEV_UTILS_H_ */
