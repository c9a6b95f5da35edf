/* The work that the engine benchmark times. One source serves the host, qemu and the DPA. */
#pragma once

#include <stdint.h>

enum { KERNEL_COUNT = 13, KERNEL_MEMORY = 4 << 20 };

/* X(name) for each kernel, in the order of their numbers. */
#define KERNELS(X) \
  X(crc32)         \
  X(hash_table)    \
  X(packets)       \
  X(calls)         \
  X(matmul) X(sort) X(sha256) X(bytecode) X(tree) X(histogram) X(compress) X(graph) X(handlers)

/* Runs a kernel in KERNEL_MEMORY bytes, whatever they hold, and gives a checksum of its results. */
uint64_t run_kernel(uint64_t number, void* memory);
