/* Errors in Flex IO's device code. */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_ERR_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_ERR_H_

#include <libflexio-dev/flexio_dev.h>

/* The status of a process that gave flexio_dev_error a code below 128. */
#define FLEXIO_DEV_ERROR_ILLEGAL_ERR 0x42

/* Ends the process with a status from 128 to 255. It does not return. */
void flexio_dev_error(uint8_t error);

/* The calling thread's flag: 1 if one of its calls has failed since the last reset (inferred). */
uint64_t flexio_dev_get_errno(void* dtctx);
uint64_t flexio_dev_get_and_rst_errno(void* dtctx);

FLEXIO_DEV_ALWAYS_INLINE void flexio_dev_rst_errno(void* dtctx) {
  (void)flexio_dev_get_and_rst_errno(dtctx);
}

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_ERR_H_ */
