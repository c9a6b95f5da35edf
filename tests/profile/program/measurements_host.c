/*
 * profile_measurements WORKLOAD,MEMORIES,THREADS,BYTES...: prints a line for each, with the
 * operations that all its threads do in a nanosecond. MEMORIES is two letters, for the first and
 * the second: d for the DPA's, w for a window. Each measurement gets memory that nothing has
 * touched.
 */
#include <sys/mman.h>

#include "measurements.h"
#include "setup.h"

#define MEMORY_BYTES (256 << 20)
#define MAX_THREADS 256

doca_dpa_func_t measure, window_pointer, raise_event;

static struct doca_dpa* dpa;
static struct doca_sync_event *go, *done;
static doca_dpa_dev_sync_event_t go_handle;
static doca_dpa_dev_uintptr_t heap, results, plans;
static uint64_t window, heap_used, window_used, launches;
static char* host_memory;

static uint64_t take(char kind, uint64_t bytes) {
  uint64_t* const used = kind == 'd' ? &heap_used : &window_used;
  *used += bytes;
  if (*used > MEMORY_BYTES) check(DOCA_ERROR_NO_MEMORY, "take");
  return (kind == 'd' ? heap : window) + *used - bytes;
}

/* Sattolo's shuffle makes one cycle of all the lines. */
static void link_lines(char kind, uint64_t address, uint64_t bytes) {
  uint64_t(*const lines)[LINE / 8] = calloc(1, bytes);
  for (uint64_t line = 0; line < bytes / LINE; line++) lines[line][0] = address + line * LINE;
  for (uint64_t line = bytes / LINE - 1; line > 0; line--) {
    const uint64_t other = random() % line, kept = lines[line][0];
    lines[line][0] = lines[other][0];
    lines[other][0] = kept;
  }
  if (kind == 'd') {
    CHECK(doca_dpa_h2d_memcpy(dpa, address, lines, bytes));
  } else {
    memcpy(host_memory + (address - window), lines, bytes);
  }
  free(lines);
}

static struct plan plan_for(const char* name, const char* kinds, unsigned threads, uint64_t bytes) {
#define X(name) #name,
  static const char* const names[] = {WORKLOADS(X) NULL};
  struct plan plan = {.bytes = bytes, .results = results};
  while (names[plan.workload] != NULL && strcmp(names[plan.workload], name) != 0) plan.workload++;
  if (names[plan.workload] == NULL) check(DOCA_ERROR_NOT_FOUND, name);
  const uint64_t size = strstr(name, "tree") != NULL ? TREE_BYTES : threads * bytes;
  plan.first = take(kinds[0], size);
  plan.second = take(kinds[1], size < TABLE_BYTES ? TABLE_BYTES : size);
  if (strcmp(name, "chase") == 0 || strcmp(name, "revisit") == 0) {
    for (unsigned rank = 0; rank < threads; rank++)
      link_lines(kinds[0], plan.first + rank * bytes, bytes);
  }
  return plan;
}

/* Device code sets the launch going, so that with one worker its ranks always run in one order. */
static double rate_of(struct plan plan, unsigned threads) {
  struct result each[MAX_THREADS];
  uint64_t ignored;
  launches++;
  CHECK(doca_dpa_h2d_memcpy(dpa, plans, &plan, sizeof plan));
  CHECK(doca_dpa_kernel_launch_update_set(dpa, go, launches, done, launches, threads, measure,
                                          plans));
  CHECK(doca_dpa_rpc(dpa, raise_event, &ignored, go_handle));
  CHECK(doca_sync_event_wait_gt(done, launches - 1, UINT64_MAX));
  CHECK(doca_dpa_d2h_memcpy(dpa, each, results, threads * sizeof each[0]));
  double rate = 0;
  for (unsigned rank = 0; rank < threads; rank++)
    rate += 1.8 * (double)each[rank].operations / (double)each[rank].cycles;
  return rate;
}

static void set_up(void) {
  struct doca_dev* const device = open_device(NULL);
  dpa = start_dpa(device);
  done = start_done_event(dpa, device);
  go = start_device_event(dpa, &go_handle);
  CHECK(doca_dpa_mem_alloc(dpa, MEMORY_BYTES, &heap));
  CHECK(doca_dpa_mem_alloc(dpa, MAX_THREADS * sizeof(struct result), &results));
  CHECK(doca_dpa_mem_alloc(dpa, sizeof(struct plan), &plans));
  host_memory =
      mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(doca_dpa_rpc(dpa, window_pointer, &window,
                     register_window(device, host_memory, MEMORY_BYTES).handle,
                     (uint64_t)host_memory));
}

int main(int argc, char** argv) {
  set_up();
  for (int i = 1; i < argc; i++) {
    char name[32], kinds[3] = "dd";
    unsigned threads;
    unsigned long bytes;
    if (sscanf(argv[i], "%31[^,],%2[dw],%u,%lu", name, kinds, &threads, &bytes) != 4 ||
        threads > MAX_THREADS)
      check(DOCA_ERROR_INVALID_VALUE, argv[i]);
    printf("%.9g\n", rate_of(plan_for(name, kinds, threads, bytes), threads));
  }
  fflush(stdout);
  _Exit(0); /* The other program tests teardown. */
}
