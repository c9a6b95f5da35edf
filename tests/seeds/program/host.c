/* seeds_program CASE [fixed] [O0]: runs one kernel of device.c, and exits with 1 if it went wrong.
 */
#include <pthread.h>

#include "../../../samples/doca_dpa/common/verbs.h"
#include "shared.h"

extern struct doca_dpa_app *app_O0, *app_O2;
struct doca_dpa_app* sample_app;

doca_dpa_func_t lost_update, early_flag, unawaited_write, early_signal, unordered_window,
    take_tickets, wait_for_clock, send_many, share_under_lock, share_by_event, share_a_word,
    unwritten_payload, unwritten_entry, unwritten_receive, reused_source;

static struct verbs verbs;
static struct arena arena;
static struct board board;
static doca_dpa_dev_uintptr_t address;
static struct doca_sync_event* ended;

static int has_word(int argc, char** argv, const char* word) {
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], word) == 0) return 1;
  }
  return 0;
}

static void make_queues(void) {
  struct thread polled = {0};
  CHECK(doca_dpa_completion_create(verbs.network.dpa, 16, &polled.completion));
  CHECK(doca_dpa_completion_start(polled.completion));
  CHECK(doca_dpa_completion_get_dpa_handle(polled.completion, &arena.completion));
  const struct dpa_qp own = create_qp(&verbs, &polled);
  const struct dpa_qp peer = create_qp(&verbs, &polled);
  connect_qp(&verbs, &own, &peer.address);
  connect_qp(&verbs, &peer, &own.address);
  arena.qp = own.handle;
  arena.peer = peer.handle;
}

static void set_up(void) {
  struct doca_mmap* window;
  doca_dpa_dev_mmap_t key;
  verbs = start_verbs(0, NULL);
  ended = start_done_event(verbs.network.base, verbs.network.pf);
  CHECK(doca_dpa_mem_alloc(verbs.network.base, sizeof arena, &address)); /* @allocate */
  register_memory(&verbs.network, address, sizeof arena, &key);
  arena.key = key;
  arena.device = verbs.network.dpa_handle;
  arena.done = verbs.network.done_handle;
  make_queues();

  CHECK(doca_mmap_create(&window));
  CHECK(doca_mmap_set_memrange(window, &board, sizeof board));
  CHECK(doca_mmap_add_dev(window, verbs.network.pf));
  CHECK(doca_mmap_start(window));
  CHECK(doca_mmap_dev_get_dpa_handle(window, verbs.network.pf, &key));
  arena.window_key = key;
  arena.window = (uintptr_t)&board;
}

static void* wait_for_end(void* unused) {
  CHECK(doca_sync_event_wait_gt(ended, 0, UINT64_MAX));
  return unused;
}

static int read_result(void) {
  CHECK(doca_dpa_d2h_memcpy(verbs.network.base, &arena, address, sizeof arena));
  return arena.result != 0;
}

static int after_end(void) {
  wait_for_end(NULL);
  return read_result();
}

static int after_signal(void) {
  CHECK(doca_sync_event_wait_gt(verbs.network.done, 0, UINT64_MAX));
  return read_result();
}

static int board_is_torn(void) {
  int torn = 0;
  for (int i = 0; i < WORDS; i++) torn |= __atomic_load_n(&board.data[i], __ATOMIC_ACQUIRE) != 1;
  return torn;
}

static int after_ready(void) {
  for (uint64_t value; !__atomic_load_n(&board.ready, __ATOMIC_ACQUIRE);)
    CHECK(doca_sync_event_get(ended, &value));
  return board_is_torn();
}

static int after_silent_spin(void) {
  while (!__atomic_load_n(&board.ready, __ATOMIC_ACQUIRE)) {
  }
  return board_is_torn();
}

static int after_other_thread(void) {
  pthread_t other;
  if (pthread_create(&other, NULL, wait_for_end, NULL) != 0) return 1;
  pthread_join(other, NULL);
  return read_result();
}

static int print_tickets(void) {
  after_end();
  for (int i = 0; i < RANKS * TICKETS; i++) {
    printf("%d at %llu\n", (int)(arena.target[i] % RANKS),
           (unsigned long long)arena.target[i] / RANKS);
  }
  printf("key %llx\n", (unsigned long long)arena.key);
  return 0;
}

#define CASE(kernel, ranks, result, finish) {#kernel, kernel, ranks, result, finish}

static const struct {
  const char* name;
  doca_dpa_func_t* kernel;
  unsigned ranks;
  unsigned result; /* To start with. */
  int (*finish)(void);
} cases[] = {
    CASE(lost_update, RANKS, RANKS, after_end),
    CASE(early_flag, RANKS, 0, after_end),
    CASE(unawaited_write, 1, 0, after_end),
    CASE(early_signal, 1, 1, after_signal),
    CASE(unordered_window, 1, 0, after_ready),
    CASE(take_tickets, RANKS, 0, print_tickets),
    CASE(wait_for_clock, 1, 0, after_end),
    CASE(send_many, 1, 0, after_end),
    CASE(share_under_lock, RANKS, RANKS, after_end),
    CASE(share_by_event, RANKS, RANKS, after_end),
    CASE(share_a_word, RANKS, 0, after_end),
    CASE(unwritten_payload, 1, 0, after_end),
    CASE(unwritten_entry, 1, 0, after_end),
    CASE(unwritten_receive, 1, 0, after_end),
    CASE(reused_source, 1, 0, after_end),
    {"silent_host", unordered_window, 1, 0, after_silent_spin},
    {"second_thread", lost_update, RANKS, RANKS, after_other_thread},
};

int main(int argc, char** argv) {
  sample_app = has_word(argc, argv, "O0") ? app_O0 : app_O2;
  arena.fixed = has_word(argc, argv, "fixed");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (!has_word(argc, argv, cases[i].name)) continue;
    set_up();
    arena.result = cases[i].result;
    CHECK(doca_dpa_h2d_memcpy(verbs.network.base, address, &arena, sizeof arena));
    CHECK(doca_dpa_kernel_launch_update_set(verbs.network.base, NULL, 0, ended, 1, cases[i].ranks,
                                            cases[i].kernel, address));
    const int wrong = cases[i].finish();
    if (wrong) printf("%s went wrong\n", cases[i].name);
    fflush(stdout);
    _Exit(wrong); /* Teardown is tested elsewhere. */
  }
  return 2;
}
