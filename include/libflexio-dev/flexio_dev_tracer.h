/*
 * Flex IO's tracer: device code sends the index of a format and up to six values, and the host
 * formats them. A tracer is a message stream in FLEXIO_MSG_DEV_SYNC_MODE_TRACER, and has its ID.
 */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_TRACER_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_TRACER_H_

#include <softdpa/flexio_types.h>

/* Does nothing if there is no such tracer. */
void flexio_dev_trace_6(uint8_t tracer_id, flexio_msg_dev_level level, int format_id, uint64_t arg0,
                        uint64_t arg1, uint64_t arg2, uint64_t arg3, uint64_t arg4, uint64_t arg5);

#define flexio_dev_trace_5(...) flexio_dev_trace_6(__VA_ARGS__, 0)
#define flexio_dev_trace_4(...) flexio_dev_trace_5(__VA_ARGS__, 0)
#define flexio_dev_trace_3(...) flexio_dev_trace_4(__VA_ARGS__, 0)
#define flexio_dev_trace_2(...) flexio_dev_trace_3(__VA_ARGS__, 0)
#define flexio_dev_trace_1(...) flexio_dev_trace_2(__VA_ARGS__, 0)
#define flexio_dev_trace_0(...) flexio_dev_trace_1(__VA_ARGS__, 0)

/* A card keeps records in a buffer until it is full, or until one of these. softdpa writes each
 * record at once, so that a crash loses none. */
void flexio_dev_tracer_flush(uint8_t tracer_id);
void flexio_dev_tracer_notify_host(uint8_t tracer_id, uint32_t num_msg);

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_TRACER_H_ */
