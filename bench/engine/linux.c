/* Runs the kernels under qemu-riscv64, twice each so that its translation is not timed. For each it
 * writes two words: the checksum and the nanoseconds. */
#include "kernels.h"

enum { SYS_WRITE = 64, SYS_EXIT = 93, SYS_CLOCK_GETTIME = 113, CLOCK_MONOTONIC = 1 };

static void system_call(long number, long first, const void* second, long third) {
  register long a0 __asm__("a0") = first;
  register const void* a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

static uint64_t nanoseconds(void) {
  uint64_t time[2];
  system_call(SYS_CLOCK_GETTIME, CLOCK_MONOTONIC, time, 0);
  return time[0] * 1000000000 + time[1];
}

void linux_start(void) {
  static uint64_t memory[KERNEL_MEMORY / 8];
  for (int number = 0; number < KERNEL_COUNT; number++) {
    run_kernel(number, memory);
    const uint64_t start = nanoseconds();
    uint64_t result[2] = {run_kernel(number, memory)};
    result[1] = nanoseconds() - start;
    system_call(SYS_WRITE, 1, result, sizeof result);
  }
  system_call(SYS_EXIT, 0, 0, 0);
}
