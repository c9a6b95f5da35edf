/* Makes a device program a Linux one, for qemu. */
#include <stdarg.h>
#include <stdio.h>

int main(void);

static long system_call(long number, long first, void* second, long third) {
  register long a0 __asm__("a0") = first;
  register void* a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

int softdpa_dev_printf(const char* format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return (int)system_call(64, 1, text, length);
}

void _start(void) {
  system_call(93, main(), NULL, 0);
}
