/* The codes that DOCA functions return. Library: doca-common. */
#ifndef DOCA_ERROR_H_
#define DOCA_ERROR_H_

#include <doca_compat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values above 20 are inferred. */
typedef enum doca_error {
  DOCA_SUCCESS = 0,
  DOCA_ERROR_UNKNOWN = 1,
  DOCA_ERROR_NOT_PERMITTED = 2,
  DOCA_ERROR_IN_USE = 3,
  DOCA_ERROR_NOT_SUPPORTED = 4,
  DOCA_ERROR_AGAIN = 5,
  DOCA_ERROR_INVALID_VALUE = 6,
  DOCA_ERROR_NO_MEMORY = 7,
  DOCA_ERROR_INITIALIZATION = 8,
  DOCA_ERROR_TIME_OUT = 9,
  DOCA_ERROR_SHUTDOWN = 10,
  DOCA_ERROR_CONNECTION_RESET = 11,
  DOCA_ERROR_CONNECTION_ABORTED = 12,
  DOCA_ERROR_CONNECTION_INPROGRESS = 13,
  DOCA_ERROR_NOT_CONNECTED = 14,
  DOCA_ERROR_NO_LOCK = 15,
  DOCA_ERROR_NOT_FOUND = 16,
  DOCA_ERROR_IO_FAILED = 17,
  DOCA_ERROR_BAD_STATE = 18,
  DOCA_ERROR_UNSUPPORTED_VERSION = 19,
  DOCA_ERROR_OPERATING_SYSTEM = 20,
  DOCA_ERROR_DRIVER = 21,
  DOCA_ERROR_UNEXPECTED = 22,
  DOCA_ERROR_ALREADY_EXIST = 23,
  DOCA_ERROR_FULL = 24,
  DOCA_ERROR_EMPTY = 25,
  DOCA_ERROR_IN_PROGRESS = 26,
  DOCA_ERROR_TOO_BIG = 27,
  DOCA_ERROR_AUTHENTICATION = 28,
  DOCA_ERROR_BAD_CONFIG = 29,
  DOCA_ERROR_SKIPPED = 30,
  DOCA_ERROR_DEVICE_FATAL_ERROR = 31
} doca_error_t;

/* True for anything but DOCA_SUCCESS. */
#define DOCA_IS_ERROR(result) __builtin_expect((result) != DOCA_SUCCESS, 0)

/* Keeps the first failure of a series: stores `latest` in `first` unless that holds one already.
 * `latest` is always evaluated, once. */
#define DOCA_ERROR_PROPAGATE(first, latest)                   \
  do {                                                        \
    const doca_error_t doca_latest_ = (doca_error_t)(latest); \
    if ((first) == DOCA_SUCCESS) (first) = doca_latest_;      \
  } while (0)

/* The constant's name, such as "DOCA_ERROR_AGAIN". Never NULL, even for a value that is no code. */
DOCA_STABLE const char* doca_error_get_name(doca_error_t error);

/* A few words on what the code means. Never NULL. */
DOCA_STABLE const char* doca_error_get_descr(doca_error_t error);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_ERROR_H_ */
