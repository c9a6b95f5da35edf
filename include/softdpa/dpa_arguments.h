/* What doca_dpa.h appends to the arguments of an RPC or a launch, so that they can be counted. It
 * is compiled into programs, so it never changes. */
#ifndef SOFTDPA_DPA_ARGUMENTS_H_
#define SOFTDPA_DPA_ARGUMENTS_H_

#include <stdint.h>

#define SOFTDPA_TRAILER_LENGTH 8
#define SOFTDPA_TRAILER_MARK(index) (UINT64_C(0xa5d09e7f3c1b6480) + (index))
#define SOFTDPA_TRAILER                                                          \
  SOFTDPA_TRAILER_MARK(0), SOFTDPA_TRAILER_MARK(1), SOFTDPA_TRAILER_MARK(2),     \
      SOFTDPA_TRAILER_MARK(3), SOFTDPA_TRAILER_MARK(4), SOFTDPA_TRAILER_MARK(5), \
      SOFTDPA_TRAILER_MARK(6), SOFTDPA_TRAILER_MARK(7)

#endif /* SOFTDPA_DPA_ARGUMENTS_H_ */
