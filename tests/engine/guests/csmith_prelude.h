/* Put before a csmith program, this sends its checksum to `output` instead of printing it. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

extern uint32_t output[];
static uint64_t words;

/* csmith prints only "checksum = %X\n", and with hashes switched off, nothing else. */
static int record(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  output[words++] = va_arg(arguments, uint32_t);
  va_end(arguments);
  return 0;
}

#define printf record
#define main csmith_main
int csmith_main(void);

/* Only the floating-point helpers, which these programs never call, need <math.h>. */
float fabsf(float), ldexpf(float, int);
double fabs(double), ldexp(double, int);

uint64_t guest_main(void) {
  csmith_main();
  return words * sizeof output[0];
}
