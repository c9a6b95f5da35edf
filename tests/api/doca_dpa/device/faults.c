/* Each function is faulty or correct by its argument. The tests find lines by their @ marks. */
#include <doca_dpa_dev.h>
#include <string.h>

typedef doca_dpa_dev_uintptr_t address;

static void put_byte(volatile uint8_t* bytes, int64_t index) {
  bytes[index] = 1; /* @put_byte */
}

__attribute__((noinline)) static void put_bytes(address at, int64_t first, int64_t last) {
  for (int64_t index = first; index <= last; index++)
    put_byte((uint8_t*)at, index); /* @put_bytes */
}

__dpa_rpc__ uint64_t write_range(address at, int64_t first, int64_t last) {
  put_bytes(at, first, last); /* @write_range */
  return 0;
}

__dpa_global__ void write_by_rank(address at) {
  ((uint32_t*)at)[doca_dpa_dev_thread_rank()] = 1; /* @write_by_rank */
}

__dpa_rpc__ uint64_t read_unaligned(address at) {
  uint64_t value;
  __asm__ volatile("ld %0, 0(%1)" : "=r"(value) : "r"(at)); /* @read_unaligned */
  return value;
}

__dpa_rpc__ uint64_t copy_bytes(address to, address from, uint64_t size) {
  memcpy((void*)to, (void*)from, size); /* @copy_bytes */
  return 0;
}

__dpa_rpc__ uint64_t log_string(address at) {
  DOCA_DPA_DEV_LOG_INFO("%s", (char*)at); /* @log_string */
  return 0;
}

static const uint8_t constant_table[16] = {1};
static uint8_t variable_table[16];

__dpa_rpc__ uint64_t table_address(int constant) {
  return (address)(constant ? constant_table : variable_table);
}

__dpa_rpc__ uint64_t call_address(address target) {
  uint64_t (*function)(int) = target == 1 ? table_address : (uint64_t (*)(int))target;
  return function(0) != 0; /* @call_address */
}

__dpa_rpc__ uint64_t add_atomically(address at) {
  return __atomic_fetch_add((uint64_t*)at, 1, __ATOMIC_RELAXED); /* @add_atomically */
}

__dpa_rpc__ uint64_t misbehave(int how) {
  if (how == 1) __builtin_trap();                        /* @trap */
  if (how == 2) __asm__ volatile(".4byte 0x02b57553");   /* @floating_point */
  if (how == 3) __asm__ volatile("ecall");               /* @ecall */
  if (how == 4) doca_dpa_dev_thread_get_local_storage(); /* @not_a_thread */
  return 0;
}

__attribute__((noinline)) static uint64_t descend(uint64_t depth) {
  volatile uint8_t local[500];
  local[depth % sizeof local] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + local[depth % sizeof local]; /* @descend */
}

__dpa_rpc__ uint64_t recurse(uint64_t depth) {
  return descend(depth); /* @recurse */
}

__dpa_rpc__ uint64_t use_stack(uint64_t size) {
  volatile uint8_t local[size]; /* @use_stack */
  local[0] = 1;
  return local[0];
}
