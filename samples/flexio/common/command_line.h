/* The samples' options, and the signals that end them. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Exits unless `text` is a whole number up to `most`. */
static inline unsigned long long parse_number(const char* text, unsigned long long most) {
  char* end;
  const unsigned long long value = strtoull(text, &end, 10);
  if (*text >= '0' && *text <= '9' && *end == '\0' && value <= most) return value;
  fprintf(stderr, "'%s' is no number from 0 to %llu\n", text, most);
  exit(2);
}

/* From now on SIGINT and SIGTERM wait for is_interrupted. Call it before any thread is started. */
static inline sigset_t hold_interrupts(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  return signals;
}

/* Waits for one for up to a hundredth of a second. */
static inline bool is_interrupted(const sigset_t* signals) {
  const struct timespec pause = {0, 10000000};
  return sigtimedwait(signals, NULL, &pause) > 0;
}
