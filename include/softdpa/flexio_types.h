/* What Flex IO's host and device headers share. Programs include those, not this. */
#ifndef SOFTDPA_FLEXIO_TYPES_H_
#define SOFTDPA_FLEXIO_TYPES_H_

#include <stdint.h>

/* An address in the DPA's memory. */
typedef uint64_t flexio_uintptr_t;

/* Names a function of the card to device code: see flexio_uar_get_extended_id. */
typedef uint32_t flexio_uar_device_id;

/* A stream shows the messages of its own level and of those before it. The order is inferred. */
typedef enum flexio_msg_dev_level {
  FLEXIO_MSG_DEV_NO_PRINT = 0, /* Such a message is never shown, and such a stream shows none. */
  FLEXIO_MSG_DEV_ALWAYS_PRINT = 1,
  FLEXIO_MSG_DEV_ERROR = 2,
  FLEXIO_MSG_DEV_WARN = 3,
  FLEXIO_MSG_DEV_INFO = 4,
  FLEXIO_MSG_DEV_DEBUG = 5
} flexio_msg_dev_level;

#define FLEXIO_MSG_DEV_DEFAULT_STREAM_ID 0
/* These values are ours. */
#define FLEXIO_MSG_DEV_BROADCAST_STREAM (-1)
#define FLEXIO_MSG_DEV_MAX_STREAMS_AMOUNT 256

#endif /* SOFTDPA_FLEXIO_TYPES_H_ */
