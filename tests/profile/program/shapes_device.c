/* Code whose profile is known. */
#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>

#define APART __attribute__((noinline))

static volatile uint64_t words[64];

/* Executes 2 * n + 1 instructions. */
__attribute__((naked, noinline)) void count_down(uint64_t n) {
  __asm__("1: addi a0, a0, -1; bnez a0, 1b; ret");
}

/* Has no return, and runs on into the next. */
void first_half(void);
__asm__(
    ".text; .globl first_half; .type first_half, @function; first_half: nop; nop\n"
    ".size first_half, . - first_half\n"
    ".type second_half, @function; second_half: nop; nop; nop; ret\n"
    ".size second_half, . - second_half");

static inline __attribute__((always_inline)) void copy_words(void) {
  for (int i = 0; i < 32; i++) words[i + 32] = words[i]; /* @copy */
}

APART static uint64_t fib(uint64_t n) {
  volatile uint64_t sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
  return sum;
}

APART static void big_frame(void) {
  char frame[3000];
  count_down(1);
  __asm__ volatile("" : : "r"(frame) : "memory");
}

#line 1 "odd <&\"\n\377\357\277\277>.c"
APART static void oddly_placed(void) {
  for (int i = 0; i < 5000; i++) words[0] = i;
}
#line 44 "shapes_device.c"

/* Gives the instructions that it has executed, nearly. */
__dpa_rpc__ uint64_t shapes(doca_dpa_dev_mmap_t mmap, uint64_t address) {
  volatile uint32_t* const host = (uint32_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
  for (int i = 0; i < 3; i++) count_down(100000);
  first_half();
  copy_words();
  words[0] = fib(words[1] + 10);
  big_frame();
  oddly_placed();
  host[1] = host[0] + host[16];
  __dpa_thread_window_writeback();
  return __dpa_thread_inst_ret();
}

/* All ranks but the last sleep until that has come. */
__dpa_global__ void crowd(doca_dpa_dev_sync_event_t arrived) {
  count_down(50000);
  doca_dpa_dev_sync_event_update_add(arrived, 1);
  doca_dpa_dev_sync_event_wait_gt(arrived, doca_dpa_dev_num_threads() - 1, UINT64_MAX);
}

__dpa_rpc__ uint64_t stream(uint64_t address, uint64_t bytes) {
  uint64_t sum = 0;
  for (uint64_t at = 0; at < bytes; at += 64) sum += *(volatile uint64_t*)(address + at);
  return sum;
}

__dpa_rpc__ uint64_t time_count_down(uint64_t in_microseconds) {
  const uint64_t cycles = __dpa_thread_cycles(), time = __dpa_thread_time();
  count_down(1000000);
  return in_microseconds ? __dpa_thread_time() - time : __dpa_thread_cycles() - cycles;
}

/* Each level calls the next from two places, so there are 2^14 chains of calls. */
#define LEVEL(name, next)        \
  APART static void name(void) { \
    next();                      \
    next();                      \
    words[0] = 0;                \
  }
APART static void leaf(void) {
  words[0] = 1;
}
/* clang-format off */
LEVEL(a, leaf)
LEVEL(b, a)
LEVEL(c, b)
LEVEL(d, c)
LEVEL(e, d)
LEVEL(f, e)
LEVEL(g, f)
LEVEL(h, g)
LEVEL(i, h)
LEVEL(j, i)
LEVEL(k, j)
LEVEL(l, k)
LEVEL(m, l)
LEVEL(n, m)
/* clang-format on */

__dpa_rpc__ uint64_t branch_out(void) {
  n();
  return 0;
}
