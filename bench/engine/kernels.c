#include "kernels.h"

#include <stddef.h>

#define NOINLINE __attribute__((noinline))

static uint64_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state ^ *state >> 29;
}

static void fill_random(void* memory, size_t bytes) {
  uint64_t state = bytes;
  for (size_t i = 0; i < bytes / 8; i++) ((uint64_t*)memory)[i] = next_random(&state);
}

static NOINLINE uint64_t crc32(void* memory) {
  enum { BYTES = 256 << 10 };
  uint32_t* table = memory;
  uint8_t* data = (uint8_t*)(table + 256);
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
  }
  fill_random(data, BYTES);
  uint32_t crc = 0;
  for (int round = 0; round < 40; round++) {
    for (size_t i = 0; i < BYTES; i++) crc = table[(crc ^ data[i]) & 0xff] ^ crc >> 8;
  }
  return crc;
}

static NOINLINE uint64_t hash_table(void* memory) {
  enum { SLOTS = 1 << 14 };
  struct slot {
    uint64_t key, count;
  }* slots = memory;
  for (size_t i = 0; i < SLOTS; i++) slots[i] = (struct slot){0, i};
  uint64_t state = 1, sum = 0;
  for (int i = 0; i < 3000000; i++) {
    const uint64_t key = next_random(&state) % (SLOTS / 2) + 1;
    size_t at = (key * key * 0x9e3779b97f4a7c15U) >> 50;
    while (slots[at].key != key && slots[at].key != 0) at = (at + 1) % SLOTS;
    slots[at].key = key;
    sum += slots[at].count++;
  }
  return sum;
}

/* Copies packets, swaps their addresses and computes the Internet checksum. */
static NOINLINE uint64_t packets(void* memory) {
  enum { COUNT = 64, WORDS = 1024 / 8 };
  uint64_t* in = memory;
  uint64_t* out = in + COUNT * WORDS;
  fill_random(in, sizeof(uint64_t) * COUNT * WORDS);
  uint64_t total = 0;
  for (int i = 0; i < 100000; i++) {
    const uint64_t* from = in + i % COUNT * WORDS;
    uint64_t* to = out + i % COUNT * WORDS;
    const int words = 8 + (int)(from[2] % (WORDS - 8));
    for (int word = 2; word < words; word++) to[word] = from[word] ^ total;
    to[0] = from[1];
    to[1] = from[0];
    typedef uint16_t __attribute__((may_alias)) half;
    uint32_t sum = 0;
    for (int at = 0; at < 4 * words; at++) sum += ((const half*)to)[at];
    total += (sum & 0xffff) + (sum >> 16);
  }
  return total;
}

static NOINLINE uint64_t tribonacci(uint64_t n) {
  return n < 3 ? n : tribonacci(n - 1) ^ (tribonacci(n - 2) + 3 * tribonacci(n - 3));
}

static NOINLINE uint64_t calls(void* memory) {
  *(volatile uint64_t*)memory = 27;
  return tribonacci(*(volatile uint64_t*)memory);
}

static NOINLINE uint64_t matmul(void* memory) {
  enum { N = 100 };
  uint32_t(*a)[N] = memory, (*b)[N] = a + N, (*c)[N] = b + N;
  fill_random(memory, sizeof(uint32_t) * 2 * N * N);
  for (int round = 0; round < 30; round++) {
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < N; j++) {
        uint32_t sum = 0;
        for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
    }
    for (int i = 0; i < N; i++) a[i][round] ^= c[round][i];
  }
  return c[17][29];
}

/* Recurses into the shorter part only, as a DPA's small stack demands. */
static void quicksort(uint32_t* first, uint32_t* last) {
  while (first < last) {
    const uint32_t pivot = first[(last - first) / 2];
    uint32_t *left = first, *right = last;
    while (left <= right) {
      while (*left < pivot) left++;
      while (*right > pivot) right--;
      if (left > right) break;
      const uint32_t held = *left;
      *left++ = *right;
      *right-- = held;
    }
    if (right - first < last - left) {
      quicksort(first, right);
      first = left;
    } else {
      quicksort(left, last);
      last = right;
    }
  }
}

static NOINLINE uint64_t sort(void* memory) {
  enum { COUNT = 300000 };
  uint32_t* values = memory;
  fill_random(values, sizeof(uint32_t) * COUNT);
  quicksort(values, values + COUNT - 1);
  return values[COUNT / 3];
}

static uint32_t rotate(uint32_t x, int n) {
  return x >> n | x << (32 - n);
}

/* SHA-256's compression function, with random round constants. */
static NOINLINE uint64_t sha256(void* memory) {
  enum { BLOCKS = 1024 };
  uint32_t *state = memory, *constants = state + 8, *data = constants + 64;
  fill_random(memory, sizeof(uint32_t) * (8 + 64 + 16 * BLOCKS));
  for (int block = 0; block < 60 * BLOCKS; block++) {
    uint32_t w[64];
    for (int i = 0; i < 16; i++) w[i] = __builtin_bswap32(data[block % BLOCKS * 16 + i]);
    for (int i = 16; i < 64; i++) {
      w[i] = w[i - 16] + w[i - 7] +
             (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
             (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
      const uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                          ((e & f) ^ (~e & g)) + constants[i] + w[i];
      const uint32_t t2 =
          (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
  return state[0];
}

/* A small virtual machine, like a packet filter's. */
static NOINLINE uint64_t bytecode(void* memory) {
  enum { LENGTH = 64 };
  uint64_t* registers = memory;
  const uint8_t* code = (uint8_t*)(registers + 16);
  fill_random(memory, sizeof(uint64_t) * 16 + (size_t)2 * LENGTH);
  for (int step = 0; step < 10000000; step++) {
    const uint8_t* instruction = code + step % LENGTH * 2;
    uint64_t* to = &registers[instruction[1] & 15];
    const uint64_t from = registers[instruction[1] >> 4];
    switch (instruction[0] % 8) {
      case 0:
        *to += from;
        break;
      case 1:
        *to -= from + 1;
        break;
      case 2:
        *to ^= from >> 7;
        break;
      case 3:
        *to *= from | 1;
        break;
      case 4:
        *to = *to << 13 | *to >> 51;
        break;
      case 5:
        *to += step;
        break;
      case 6:
        *to = ~*to;
        break;
      default:
        *to ^= from << 3;
    }
  }
  return registers[0] ^ registers[5] ^ registers[11];
}

static NOINLINE uint64_t tree(void* memory) {
  enum { NODES = 8192 };
  struct node {
    uint64_t key;
    struct node* child[2];
  } *nodes = memory, *root = NULL;
  uint64_t state = 7, depths = 0;
  for (int i = 0; i < 300000; i++) {
    const uint64_t key = next_random(&state) % NODES;
    struct node** link = &root;
    for (; *link != NULL && (*link)->key != key; depths++)
      link = &(*link)->child[key > (*link)->key];
    if (*link == NULL) *(*link = nodes++) = (struct node){key, {NULL, NULL}};
  }
  return depths;
}

static NOINLINE uint64_t histogram(void* memory) {
  enum { BYTES = 256 << 10 };
  uint32_t* counts = memory;
  const uint8_t* data = (uint8_t*)(counts + 256);
  fill_random(memory, sizeof(uint32_t) * 256 + BYTES);
  for (int round = 0; round < 100; round++) {
    for (size_t i = 0; i < BYTES; i++) counts[data[i]]++;
  }
  return counts[42];
}

/* Finds repeats through a table of where each hash was last seen, as LZ4 does. */
static NOINLINE uint64_t compress(void* memory) {
  enum { BYTES = 128 << 10, SLOTS = 4096 };
  uint32_t* last_seen = memory;
  uint8_t *in = (uint8_t*)(last_seen + SLOTS), *const start = in + BYTES, *out = start;
  fill_random(in, BYTES);
  for (size_t i = 512; i < BYTES; i++) in[i] = i % 29 < 20 ? in[i - 300 - i / 29 % 7] : in[i] % 16;
  for (int round = 0; round < 40; round++) {
    for (size_t i = 0; i < SLOTS; i++) last_seen[i] = 0;
    out = start;
    for (size_t at = 1; at < BYTES - 256;) {
      const uint32_t hash = (in[at] | in[at + 1] << 8 | in[at + 2] << 16) * 2654435761U >> 20;
      const size_t from = last_seen[hash];
      last_seen[hash] = at;
      size_t length = 0;
      while (length < 127 && in[from + length] == in[at + length]) length++;
      if (length < 3) {
        *out++ = in[at++];
      } else {
        *out++ = 0x80 | length;
        *out++ = at - from;
        *out++ = (at - from) >> 8;
        at += length;
      }
    }
  }
  return (out - start) * 256 + out[-9];
}

/* Breadth-first searches of a sparse graph. */
static NOINLINE uint64_t graph(void* memory) {
  enum { NODES = 4096, MAX_DEGREE = 16 };
  uint32_t *first = memory, *distance = first + NODES + 2, *queue = distance + NODES;
  uint16_t* edges = (uint16_t*)(queue + NODES);
  fill_random(edges, sizeof(uint16_t) * NODES * MAX_DEGREE);
  first[0] = 0;
  for (int node = 0; node < NODES; node++) first[node + 1] = first[node] + 4 + edges[node] % 12;
  uint64_t total = 0;
  for (uint32_t source = 0; source < 150; source++) {
    for (int node = 0; node < NODES; node++) distance[node] = 0;
    uint32_t head = 0, tail = 0;
    distance[queue[tail++] = source] = 1;
    while (head < tail) {
      const uint32_t node = queue[head++];
      total += distance[node];
      for (uint32_t edge = first[node]; edge < first[node + 1]; edge++) {
        const uint32_t other = edges[edge] % NODES;
        if (distance[other] == 0) distance[queue[tail++] = other] = distance[node] + 1;
      }
    }
  }
  return total;
}

struct flow {
  uint64_t bytes;
  uint32_t rate, target, rtt, marks;
};

static NOINLINE void on_ack(struct flow* flow, uint32_t event) {
  flow->bytes += event >> 20;
  flow->rtt = (7 * flow->rtt + (event >> 8 & 0xfff)) / 8;
  if (flow->rate < flow->target) flow->rate = (flow->rate + flow->target + 1) / 2;
}

static NOINLINE void on_mark(struct flow* flow, uint32_t event) {
  flow->target = flow->rate;
  flow->rate -= flow->rate / (2 + (event >> 8 & 15));
  flow->marks++;
}

static NOINLINE void on_timer(struct flow* flow, uint32_t event) {
  flow->target += (event >> 8 & 0xff) + flow->rtt;
}

/* Hands events to small functions that keep state in records, as congestion control does. */
static NOINLINE uint64_t handlers(void* memory) {
  enum { FLOWS = 256, EVENTS = 256 };
  static void (*const by_type[4])(struct flow*, uint32_t) = {on_ack, on_ack, on_mark, on_timer};
  struct flow* flows = memory;
  const uint32_t* events = (uint32_t*)(flows + FLOWS);
  fill_random(memory, sizeof(struct flow) * FLOWS + sizeof(uint32_t) * EVENTS);
  for (uint32_t i = 0; i < 3000000; i++) {
    const uint32_t event = events[i % EVENTS];
    by_type[event & 3](&flows[(event >> 2) % FLOWS], event);
  }
  uint64_t sum = 0;
  for (int i = 0; i < FLOWS; i++) sum += flows[i].bytes ^ flows[i].rate ^ flows[i].marks;
  return sum;
}

uint64_t run_kernel(uint64_t number, void* memory) {
#define X(name) name,
  static uint64_t (*const kernels[KERNEL_COUNT])(void*) = {KERNELS(X)};
#undef X
  return kernels[number](memory);
}
