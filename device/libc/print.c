/* Output, all of it through one service. */
#include <assert.h>
#include <stdio.h>

#include "libc.h"

/* A jump, because C cannot pass on a variable argument list. */
REPLACEABLE __attribute__((naked)) int printf(const char* restrict format, ...) {
  __asm__("tail softdpa_dev_printf");
}

REPLACEABLE int puts(const char* text) {
  return softdpa_dev_printf("%s\n", text);
}

REPLACEABLE int putchar(int letter) {
  softdpa_dev_printf("%c", letter);
  return (unsigned char)letter;
}

void _dpacc_print_assertion(const char* condition, const char* file, int line) {
  softdpa_dev_printf("%s:%d: assertion failed: %s\n", file, line, condition);
}
