/* The versions of Flex IO's device library: year, month and 0. A program may define
 * FLEXIO_DEV_VER_USED after this header. Both dialects compile whatever it says. */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_VER_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_VER_H_

#include <libflexio/flexio_ver.h>

#define FLEXIO_DEV_VER(major, minor, patch) FLEXIO_VER(major, minor, patch)
#define FLEXIO_DEV_CURRENT_VERSION FLEXIO_CURRENT_VERSION

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_VER_H_ */
