/* Byte order. The DPA is little-endian, and the NIC's rings are big-endian. */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_ENDIANITY_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_ENDIANITY_H_

#include <stdint.h>

typedef uint16_t __be16;
typedef uint32_t __be32;
typedef uint64_t __be64;

#define cpu_to_be16(x) __builtin_bswap16(x)
#define cpu_to_be32(x) __builtin_bswap32(x)
#define cpu_to_be64(x) __builtin_bswap64(x)
#define be16_to_cpu(x) __builtin_bswap16(x)
#define be32_to_cpu(x) __builtin_bswap32(x)
#define be64_to_cpu(x) __builtin_bswap64(x)

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_ENDIANITY_H_ */
