/* The parts of the Flex IO host library that DOCA DPA programs use. Library: libflexio. */
#ifndef LIBFLEXIO_FLEXIO_H_
#define LIBFLEXIO_FLEXIO_H_

#include <errno.h>
#include <libflexio/flexio_ver.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef FLEXIO_VER_USED
#define FLEXIO_VER_USED FLEXIO_CURRENT_VERSION
#endif

/* The reason for a failure goes to DOCA's SDK log, which by default is stderr. */
typedef enum flexio_status {
  FLEXIO_STATUS_SUCCESS = 0,
  FLEXIO_STATUS_FAILED = 1,
  FLEXIO_STATUS_TIMEOUT = 2,
  FLEXIO_STATUS_FATAL_ERR = 3
} flexio_status;

/* Says which version the program was written for. Fails if that is above FLEXIO_CURRENT_VERSION, or
 * if another was set before. */
flexio_status flexio_version_set(uint64_t version);

/* The EUs and the EU groups that a resources file gives to one application. */
struct flexio_resource;

/* Reads the application `key` from the text of a resources file, which need not end in a zero. */
flexio_status flexio_resources_create(const char* key, const char* buffer, size_t size,
                                      struct flexio_resource** resource);

/* NULL is allowed. */
flexio_status flexio_resources_destroy(struct flexio_resource* resource);

/* IDs in rising order, valid until the object is destroyed. A bad handle gives -1 or NULL. */
int flexio_resources_get_eus_num(struct flexio_resource* resource);
uint32_t* flexio_resources_get_eus(struct flexio_resource* resource);
int flexio_resources_get_eugs_num(struct flexio_resource* resource);
uint32_t* flexio_resources_get_eugs(struct flexio_resource* resource);

#ifdef __cplusplus
}
#endif

#endif /* LIBFLEXIO_FLEXIO_H_ */
