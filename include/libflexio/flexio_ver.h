/* Flex IO's versions: year, month and 0. A program may define FLEXIO_VER_USED, the version that it
 * was written for, after this header and before libflexio/flexio.h. */
#ifndef LIBFLEXIO_FLEXIO_VER_H_
#define LIBFLEXIO_FLEXIO_VER_H_

/* A number that orders versions, usable in #if. Its encoding is inferred. */
#define FLEXIO_VER(major, minor, patch) (((major) + 0ULL) << 32 | ((minor) + 0ULL) << 16 | (patch))

#define FLEXIO_CURRENT_VERSION FLEXIO_VER(26, 1, 0)

#endif /* LIBFLEXIO_FLEXIO_VER_H_ */
