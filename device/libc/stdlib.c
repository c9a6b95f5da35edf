#include <stdlib.h>

#include "libc.h"

REPLACEABLE void abort(void) {
  __builtin_trap();
}

REPLACEABLE int abs(int value) {
  return value < 0 ? -value : value;
}

REPLACEABLE long labs(long value) {
  return value < 0 ? -value : value;
}

REPLACEABLE long long llabs(long long value) {
  return value < 0 ? -value : value;
}
