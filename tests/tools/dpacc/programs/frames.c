/* Every shape of frame that the compiler makes. */
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static volatile int zero, sink;

NOINLINE int leaf(int x) {
  return x + zero;
}

NOINLINE int early_exit(int x) {
  if (x == 0) return zero;
  if (x < -100) __builtin_trap();
  return leaf(x) + leaf(x + 1);
}

NOINLINE int large(int x) {
  volatile char array[5000];
  array[x] = 1;
  return leaf(array[x]) + array[x];
}

NOINLINE int variable(int count) {
  volatile char array[count];
  array[0] = 1;
  if (count > 20) *(volatile char*)__builtin_alloca(64) = 2;
  return early_exit(array[0]) + large(1);
}

NOINLINE int aligned(int x) {
  _Alignas(128) volatile int cell = x;
  return variable(cell) + cell;
}

NOINLINE int variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int sum = 0;
  while (count-- > 0) sum += leaf(va_arg(arguments, int));
  va_end(arguments);
  return sum;
}

NOINLINE int cases(int x) {
  switch (x) {
    case 0:
      return leaf(1) * 3;
    case 1:
      return early_exit(0) + 5;
    case 2:
      return large(2) ^ x;
    case 3:
      return leaf(leaf(x));
    case 4:
      sink = 4;
      return 9;
    case 5:
      return variadic(9, 1, 2, 3, 4, 5, 6, 7, 8, 9) - 1;
    default:
      return 0;
  }
}

NOINLINE int recursive(int depth) {
  if (depth < 2) return depth;
  return recursive(depth - 1) * recursive(depth - 2) + 1;
}

NOINLINE int through(int (*function)(int), int x) {
  return function(leaf(x));
}

int main(void) {
  char text[16];
  for (int x = zero; x < 7; ++x) sink = through(cases, x);
  sink = aligned(10 + zero) + aligned(30 + zero) + recursive(4 + zero);
  sink = (int)(sink / 3.0);
  sink = snprintf(text, sizeof text, "%3d", sink);
  return 0;
}
