#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>

#include "busy.h"

static volatile uint64_t stopping;
static uint64_t started;

__dpa_rpc__ uint64_t nothing(void) {
  return 0;
}

__dpa_global__ void no_work(void) {}

/* The ways to spin, in the order of spin_styles in main.cpp. */
__dpa_global__ void spin(int style) {
  static volatile uint64_t laps[128], flags[32];
  __atomic_fetch_add(&started, 1, __ATOMIC_RELAXED);
  const unsigned rank = doca_dpa_dev_thread_rank();
  while (!stopping) {
    if (style == 1) laps[rank]++;
    if (style == 2)
      for (volatile int i = 0; i < 1000; i++) {
      }
    if (style == 3) {
      const uint64_t end = __dpa_thread_cycles() + 1000;
      for (uint64_t now = 0; now < end;) now = __dpa_thread_cycles();
    }
    if (style == 4)
      for (int i = 0; i < 32 && !flags[i]; i++) {
      }
  }
}

__dpa_rpc__ uint64_t spinners(void) {
  return __atomic_load_n(&started, __ATOMIC_RELAXED);
}

__dpa_rpc__ uint64_t set_stopping(uint64_t value) {
  started = 0;
  return stopping = value;
}

__dpa_global__ void work(doca_dpa_dev_uintptr_t memory, uint64_t steps) {
  be_busy((uint64_t*)memory, doca_dpa_dev_thread_rank(), steps);
}

static doca_dpa_dev_notification_completion_t players[2];
static doca_dpa_dev_sync_event_t game_over;
static uint64_t turns_left;

__dpa_global__ void play(uint64_t side) {
  if (--turns_left == 0) {
    doca_dpa_dev_sync_event_update_add(game_over, 1);
  } else {
    doca_dpa_dev_thread_notify(players[1 - side]);
  }
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t serve(uint64_t first, uint64_t second, uint64_t done, uint64_t turns) {
  players[0] = first;
  players[1] = second;
  game_over = done;
  turns_left = turns;
  doca_dpa_dev_thread_notify(first);
  return 0;
}
