/* A DPA thread that sleeps until a completion arrives. */
#pragma once

#include "sample.h"

struct thread {
  struct doca_dpa_thread* thread;
  struct doca_dpa_completion* completion;
  doca_dpa_dev_completion_t completion_handle;
  doca_dpa_dev_uintptr_t state; /* Device memory, whose address is the kernel's argument. */
};

static inline struct thread start_thread(struct doca_dpa* dpa, doca_dpa_func_t* kernel,
                                         size_t state_size) {
  struct thread made;
  CHECK(doca_dpa_mem_alloc(dpa, state_size, &made.state));
  CHECK(doca_dpa_thread_create(dpa, &made.thread));
  CHECK(doca_dpa_thread_set_func_arg(made.thread, kernel, made.state));
  CHECK(doca_dpa_thread_start(made.thread));
  CHECK(doca_dpa_completion_create(dpa, 16, &made.completion));
  CHECK(doca_dpa_completion_set_thread(made.completion, made.thread));
  CHECK(doca_dpa_completion_start(made.completion));
  CHECK(doca_dpa_completion_get_dpa_handle(made.completion, &made.completion_handle));
  return made;
}

/* Fills the thread's state, and lets completions wake it. */
static inline void run_thread(struct doca_dpa* dpa, const struct thread* thread, void* state,
                              size_t size) {
  CHECK(doca_dpa_h2d_memcpy(dpa, thread->state, state, size));
  CHECK(doca_dpa_thread_run(thread->thread));
}

static inline void destroy_thread(struct doca_dpa* dpa, const struct thread* thread) {
  CHECK(doca_dpa_completion_destroy(thread->completion));
  CHECK(doca_dpa_thread_destroy(thread->thread));
  CHECK(doca_dpa_mem_free(dpa, thread->state));
}
