/* The program's log and the libraries' own ("SDK") log. Library: doca-common.
 *
 * Messages go to backends, each of which takes a range of levels. Its lower limit is the most
 * verbose level that it takes, at first INFO; its upper limit is the most severe, at first CRIT.
 *
 * The environment variable DOCA_LOG_LEVEL, a level's number or its name in any case, sets the first
 * lower limit of both logs, and sends a log that has no backend to stderr. Without it, a log with
 * no backend drops the program's messages, and prints the libraries' errors.
 *
 * Every call is safe from any thread, and returns DOCA_ERROR_INVALID_VALUE for a NULL pointer, an
 * unknown level, or a backend of the other log. Backends last as long as the process. */
#ifndef DOCA_LOG_H_
#define DOCA_LOG_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Programs count on getting these from here. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum doca_log_level {
  DOCA_LOG_LEVEL_DISABLE = 10,
  DOCA_LOG_LEVEL_CRIT = 20,
  DOCA_LOG_LEVEL_ERROR = 30,
  DOCA_LOG_LEVEL_WARNING = 40,
  DOCA_LOG_LEVEL_INFO = 50,
  DOCA_LOG_LEVEL_DEBUG = 60,
  DOCA_LOG_LEVEL_TRACE = 70
};

struct doca_log_backend;

/* Called with the backend's buffer each time that it holds a new line. */
typedef void (*log_flush_callback)(char* buf);

/* Two backends: stdout for INFO and below, stderr for WARNING and above. */
DOCA_STABLE doca_error_t doca_log_backend_create_standard(void);

/* The file, descriptor or buffer stays the caller's. Lines are cut to fit a buffer. */
DOCA_STABLE doca_error_t doca_log_backend_create_with_file(FILE* fptr,
                                                           struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_fd(int fd, struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_buf(char* buf, size_t capacity,
                                                          log_flush_callback handler,
                                                          struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_syslog(const char* name,
                                                             struct doca_log_backend** backend);

/* The same for the libraries' log. */
DOCA_STABLE doca_error_t doca_log_backend_create_with_file_sdk(FILE* fptr,
                                                               struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_fd_sdk(int fd,
                                                             struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_buf_sdk(char* buf, size_t capacity,
                                                              log_flush_callback handler,
                                                              struct doca_log_backend** backend);
DOCA_STABLE doca_error_t doca_log_backend_create_with_syslog_sdk(const char* name,
                                                                 struct doca_log_backend** backend);

DOCA_STABLE doca_error_t doca_log_backend_set_level_lower_limit(struct doca_log_backend* backend,
                                                                uint32_t level);
DOCA_STABLE doca_error_t doca_log_backend_set_level_upper_limit(struct doca_log_backend* backend,
                                                                uint32_t upper_limit);

/* From now on the limit can narrow the backend's range, but never widen it past where it is now. */
DOCA_STABLE doca_error_t
doca_log_backend_set_level_lower_limit_strict(struct doca_log_backend* backend);
DOCA_STABLE doca_error_t
doca_log_backend_set_level_upper_limit_strict(struct doca_log_backend* backend);

/* The lower limit of an SDK backend. DOCA_LOG_LEVEL, if set, is used instead. */
DOCA_STABLE doca_error_t doca_log_backend_set_sdk_level(struct doca_log_backend* backend,
                                                        uint32_t level);

/* The limits of all backends of a log, present and future. */
DOCA_STABLE doca_error_t doca_log_level_set_global_lower_limit(uint32_t level);
DOCA_STABLE doca_error_t doca_log_level_set_global_upper_limit(uint32_t level);
DOCA_STABLE doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level);
DOCA_STABLE uint32_t doca_log_level_get_global_lower_limit(void);
DOCA_STABLE uint32_t doca_log_level_get_global_upper_limit(void);
DOCA_STABLE uint32_t doca_log_level_get_global_sdk_limit(void);

/* Each rate-limited statement prints at most `quantity` lines (at first 10) in `bucket_time`
 * seconds (at first 1). Both defaults are inferred. */
DOCA_STABLE void doca_log_set_bucket_time(uint16_t bucket_time);
DOCA_STABLE void doca_log_set_quantity(uint16_t quantity);
DOCA_STABLE uint16_t doca_log_get_bucket_time(void);
DOCA_STABLE uint16_t doca_log_get_quantity(void);

/* What the macros below are made of. Neither doca_log nor doca_log_rate_limit changes errno. */
DOCA_STABLE doca_error_t doca_log_register_source(const char* source_name, int* source);
DOCA_STABLE doca_error_t doca_log_unregister_source(int source);
DOCA_STABLE doca_error_t doca_log_rate_bucket_register(int source, int* bucket);
DOCA_STABLE doca_error_t doca_log(uint32_t level, int source, const char* fname, int line,
                                  const char* func, const char* format, ...)
    __attribute__((format(printf, 6, 7)));
DOCA_STABLE doca_error_t doca_log_rate_limit(uint32_t level, int source, const char* fname,
                                             int line, const char* func, int bucket,
                                             const char* format, ...)
    __attribute__((format(printf, 7, 8)));

#ifdef __cplusplus
}
#endif

/* Once in each source file that logs, outside any function: DOCA_LOG_REGISTER(MY_MODULE); */
#define DOCA_LOG_REGISTER(source)                                               \
  static int doca_log_source_;                                                  \
  __attribute__((constructor(101))) static void doca_log_register_file_(void) { \
    doca_log_register_source(#source, &doca_log_source_);                       \
  }                                                                             \
  struct doca_log_backend

/* Each takes a printf format and its arguments, and adds a newline. */
#define DOCA_LOG(level, ...) \
  doca_log(level, doca_log_source_, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define DOCA_LOG_CRIT(...) DOCA_LOG(DOCA_LOG_LEVEL_CRIT, __VA_ARGS__)
#define DOCA_LOG_ERR(...) DOCA_LOG(DOCA_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_LOG_WARN(...) DOCA_LOG(DOCA_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_LOG_INFO(...) DOCA_LOG(DOCA_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_LOG_DBG(...) DOCA_LOG(DOCA_LOG_LEVEL_DEBUG, __VA_ARGS__)

#define DOCA_LOG_RATE_LIMIT(level, ...)                                                          \
  do {                                                                                           \
    static int doca_log_bucket_;                                                                 \
    if (__atomic_load_n(&doca_log_bucket_, __ATOMIC_ACQUIRE) == 0) {                             \
      int doca_log_new_ = 0;                                                                     \
      doca_log_rate_bucket_register(doca_log_source_, &doca_log_new_);                           \
      __sync_bool_compare_and_swap(&doca_log_bucket_, 0, doca_log_new_);                         \
    }                                                                                            \
    doca_log_rate_limit(level, doca_log_source_, __FILE__, __LINE__, __func__, doca_log_bucket_, \
                        __VA_ARGS__);                                                            \
  } while (0)
#define DOCA_LOG_RATE_LIMIT_CRIT(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_CRIT, __VA_ARGS__)
#define DOCA_LOG_RATE_LIMIT_ERR(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_LOG_RATE_LIMIT_WARN(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_LOG_RATE_LIMIT_INFO(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_LOG_RATE_LIMIT_DBG(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_DEBUG, __VA_ARGS__)

/* Trace statements are compiled out unless DOCA_LOGGING_ALLOW_TRACE is defined. */
#ifdef DOCA_LOGGING_ALLOW_TRACE
#define DOCA_LOG_TRC(...) DOCA_LOG(DOCA_LOG_LEVEL_TRACE, __VA_ARGS__)
#define DOCA_LOG_RATE_LIMIT_TRC(...) DOCA_LOG_RATE_LIMIT(DOCA_LOG_LEVEL_TRACE, __VA_ARGS__)
#else
#define DOCA_LOG_TRC(...) ((void)sizeof(printf(__VA_ARGS__)))
#define DOCA_LOG_RATE_LIMIT_TRC(...) DOCA_LOG_TRC(__VA_ARGS__)
#endif

#endif /* DOCA_LOG_H_ */
