/*
 * The DPA's intrinsics: fences, cache control, counters and fixed-point arithmetic. Host code may
 * include this file, but only device code can use it.
 */
#ifndef SOFTDPA_DPAINTRIN_H_
#define SOFTDPA_DPAINTRIN_H_

#include <stdint.h>

/* What a fence covers. The values are ours. */
#define __DPA_HEAP 1   /* Memory from doca_dpa_mem_alloc. */
#define __DPA_MEMORY 3 /* All of the DPA's own memory: heap, stack and statics. */
#define __DPA_MMIO 4   /* Windows onto host memory, and doorbells. */
#define __DPA_SYSTEM 7 /* Everything. */

/* Which accesses it orders. */
#define __DPA_R 2
#define __DPA_W 1
#define __DPA_RW 3

/* One side of a RISC-V fence: r and w stand for the DPA's memory, i and o for the rest. */
#define _DPACC_FENCE_SET(space, accesses) \
  ((((space) & __DPA_MEMORY) != 0) * (accesses) | (((space) & __DPA_MMIO) != 0) * (accesses) << 2)

/*
 * The thread's earlier `pred` accesses in `space` take effect before its later `succ` accesses.
 * All three are constants. Inferred: __DPA_W in `pred` also writes back what the thread stored
 * there, and __DPA_R in `succ` drops what it has cached of windows.
 */
#define __dpa_thread_fence(space, pred, succ)                                                      \
  __extension__({                                                                                  \
    __asm__ __volatile__(".insn i 0x0f, 0, x0, x0, %0"                                             \
                         :                                                                         \
                         : "i"(_DPACC_FENCE_SET(space, pred) << 4 | _DPACC_FENCE_SET(space, succ)) \
                         : "memory");                                                              \
  })

#define __dpa_thread_memory_fence(pred, succ) __dpa_thread_fence(__DPA_MEMORY, pred, succ)
#define __dpa_thread_window_fence(pred, succ) __dpa_thread_fence(__DPA_MMIO, pred, succ)
#define __dpa_thread_outbox_fence(pred, succ) __dpa_thread_fence(__DPA_MMIO, pred, succ)
#define __dpa_thread_system_fence() __dpa_thread_fence(__DPA_SYSTEM, __DPA_RW, __DPA_RW)

/* Makes the thread's stores to the DPA's memory visible to the NIC. */
#define __dpa_thread_memory_writeback() __dpa_thread_fence(__DPA_MEMORY, __DPA_W, __DPA_W)
/* Makes its stores through windows visible to the host. */
#define __dpa_thread_window_writeback() __dpa_thread_fence(__DPA_MMIO, __DPA_W, __DPA_W)
/* Makes its next loads through windows fetch from the host again. */
#define __dpa_thread_window_read_inv() __dpa_thread_fence(__DPA_MMIO, __DPA_R, __DPA_R)

/* Writes back and drops all that the thread has cached. Only its name is published; the rest is
 * inferred. */
#if defined(__NV_DPA) && __NV_DPA >= __NV_DPA_CX8
#define __dpa_thread_l1_flush() __dpa_thread_system_fence()
#else
#define __dpa_thread_l1_flush() \
  __extension__({ _Static_assert(0, "__dpa_thread_l1_flush needs -mcpu=nv-dpa-cx8 or later"); })
#endif

/* Keeps the compiler from moving memory accesses across it. It is no instruction. */
#define __dpa_compiler_barrier() __extension__({ __asm__ __volatile__("" : : : "memory"); })

#define _DPACC_READ_COUNTER(name)                               \
  __extension__({                                               \
    uint64_t _dpacc_count;                                      \
    __asm__ __volatile__("rd" name " %0" : "=r"(_dpacc_count)); \
    _dpacc_count;                                               \
  })

/* Clock cycles, at 1.8 GHz. */
#define __dpa_thread_cycles() _DPACC_READ_COUNTER("cycle")
/* Microseconds. */
#define __dpa_thread_time() _DPACC_READ_COUNTER("time")
/* Instructions that this thread has completed. */
#define __dpa_thread_inst_ret() _DPACC_READ_COUNTER("instret")

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Fixed point with 16 fraction bits. A card has an instruction for each, whose rounding is not
 * published: these round down, to within one unit, and saturate. Exponents are two's complement.
 */

/* 1 / x, which is 2^32 / x on the raw values. UINT32_MAX for 0 and 1. */
uint32_t __dpa_fxp_rcp(uint32_t x) __attribute__((__const__));
/* The logarithm to base 2; negative below 1.0, and INT32_MIN for 0. */
int32_t __dpa_fxp_log2(uint32_t x) __attribute__((__const__));
/* 2 to the power x. UINT32_MAX from 16.0 on. */
uint32_t __dpa_fxp_pow2(int32_t x) __attribute__((__const__));

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_DPAINTRIN_H_ */
