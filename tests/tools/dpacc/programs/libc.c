/* Prints the same on any C library. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t digest;

static void mix(long value) {
  digest = (digest ^ (uint64_t)value) * 0x100000001b3;
}

static void mix_sign(int value) {
  mix((value > 0) - (value < 0));
}

static void report(const char* name) {
  printf("%s %" PRIx64 "\n", name, digest);
  digest = 0;
}

static _Alignas(8) char area[168];

static void refill(void) {
  for (size_t i = 0; i < sizeof area; ++i) mix(area[i] & 0xff);
  for (size_t i = 0; i < sizeof area; ++i) area[i] = (char)(i * 37 + 1);
}

static void mix_place(const void* pointer, const char* start) {
  mix(pointer != NULL ? (const char*)pointer - start : -1);
}

static void memory_case(char* to, char* from, size_t size) {
  refill();
  mix_place(memmove(to, from, size), area);
  refill();
  // NOLINTNEXTLINE(bugprone-suspicious-memset-usage): only the low byte may count
  mix_place(memset(to, 0x1a5, size), area);
  mix_place(memchr(from, 0xa5, size), area);
  refill();
  mix_place(memcpy(to + 80, from, size), area);
  mix_sign(memcmp(to + 80, from, size));
  from[size * 2 / 3] ^= (char)0x80;
  mix_sign(memcmp(to + 80, from, size));
}

static void string_case(const char* a, const char* b, size_t limit) {
  mix((long)(strlen(a) + 9 * strnlen(a, limit) + 81 * strspn(a, b) + 729 * strcspn(a, b)));
  mix_sign(strcmp(a, b));
  mix_sign(strncmp(a, b, limit));
  mix_place(strchr(a, *b), a);
  mix_place(strrchr(a, *b), a);
  mix_place(strstr(a, b), a);
  refill();
  mix_place(strncat(strcat(strcpy(area, a), b), a, limit), area);
  mix_place(stpcpy(area + 40, a), area);
  mix_place(strncpy(area + 80, a, limit), area);
}

#define FORMAT(size, ...)                                \
  do {                                                   \
    char text[100] = "untouched";                        \
    const int count = snprintf(text, size, __VA_ARGS__); \
    printf("%d [%s]\n", count, text);                    \
  } while (0)

static void formats(void) {
  static const long values[] = {0, 1, -1, 255, -32768, INT32_MIN, INT64_MIN, INT64_MAX};
  for (size_t i = 0; i < sizeof values / sizeof *values; ++i) {
    const long v = values[i];
    const int n = (int)v;
    FORMAT(100, "%d|%+5i|% d|%-6d|%06d|%.0d|%8.3d|%hhd|%hu", n, n, n, n, n, n, n, n, n);
    FORMAT(100, "%#x|%#010X|%#o|%#.0o|%u|%*d|%.*d", n, n, n, n, n, -7, n, -1, n);
    FORMAT(100, "%ld|%llu|%zx|%lo", v, (unsigned long long)v, (size_t)v, v);
    FORMAT(i, "%s=%ld", "key", v);
  }
  FORMAT(100, "%5s|%-5s|%.2s|%3c|%%|%p", "ab", "ab", "abc", 'x', (void*)0x1234);
}

int main(void) {
  for (size_t size = 0; size <= 70; ++size) {
    for (int i = 0; i < 100; ++i) memory_case(area + i / 10, area + i % 10, size);
  }
  report("memory");
  static const char* const texts[] = {"", "a", "ab", "aab", "abcabc", "bc", "\xff", "b\x80"};
  for (int i = 0; i < 64 * 5; ++i) string_case(texts[i % 8], texts[i / 8 % 8], i / 64);
  report("strings");
  for (int c = -1; c < 256; ++c) {
    const int classes[] = {isalnum(c), isalpha(c), isblank(c), iscntrl(c), isdigit(c), isgraph(c),
                           islower(c), isprint(c), ispunct(c), isspace(c), isupper(c), isxdigit(c)};
    for (int i = 0; i < 12; ++i) mix(classes[i] != 0);
    mix(tolower(c) + 3 * toupper(c) + abs(c - 9) + labs(c - 99L) + llabs(-c));
  }
  report("characters");
  formats();
  puts("end");
  return putchar('\n') - '\n';
}
