/* The POSIX types that headers shared with the host tend to use. */
#ifndef SOFTDPA_SYS_TYPES_H_
#define SOFTDPA_SYS_TYPES_H_

#include <stddef.h>
#include <stdint.h>

typedef long ssize_t;
typedef long off_t;
typedef int pid_t;

#endif /* SOFTDPA_SYS_TYPES_H_ */
