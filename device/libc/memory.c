/*
 * The mem* functions, a word at a time. Every access is checked to the byte, so unlike most C
 * libraries these never read the rest of a word that an operand only partly covers. Nor do they
 * make misaligned accesses. They have no stack frames.
 */
#include <stdint.h>
#include <string.h>

#include "libc.h"

typedef uint64_t __attribute__((may_alias)) word;
typedef unsigned char byte;

#define INLINE static inline __attribute__((always_inline))

INLINE size_t misalignment(const void* pointer) {
  return (uintptr_t)pointer % sizeof(word);
}

/*
 * Copies whole words to an aligned `to` from a misaligned `from`, by joining the halves of aligned
 * words. Returns how many bytes it copied; the last few are left to the caller.
 */
INLINE size_t copy_shifted(byte* to, const byte* from, size_t size) {
  const size_t head = sizeof(word) - misalignment(from);
  word low = 0;
  for (size_t i = 0; i < head; ++i) low |= (word)from[i] << 8 * i;
  size_t done = 0;
  for (; done + head + sizeof(word) <= size; done += sizeof(word)) {
    const word high = *(const word*)(from + done + head);
    *(word*)(to + done) = low | high << 8 * head;
    low = high >> (64 - 8 * head);
  }
  return done;
}

/* Reads each byte before it writes any later one, so `to` may overlap `from` from below. */
INLINE void copy_forward(byte* to, const byte* from, size_t size) {
  const byte* const end = from + size;
  if (size >= sizeof(word)) {
    while (misalignment(to) != 0) *to++ = *from++;
    if (misalignment(from) == 0) {
      for (; end - from >= 32; to += 32, from += 32) {
        for (int i = 0; i < 4; ++i) ((word*)to)[i] = ((const word*)from)[i];
      }
      for (; end - from >= 8; to += 8, from += 8) *(word*)to = *(const word*)from;
    } else if (end - from >= 16) {
      const size_t done = copy_shifted(to, from, end - from);
      to += done;
      from += done;
    }
  }
  while (from != end) *to++ = *from++;
}

INLINE void copy_backward(byte* to, const byte* from, size_t size) {
  if (misalignment(to) == misalignment(from)) {
    for (; size > 0 && misalignment(to + size) != 0; --size) to[size - 1] = from[size - 1];
    for (; size >= 8; size -= 8) *(word*)(to + size - 8) = *(const word*)(from + size - 8);
  }
  for (; size > 0; --size) to[size - 1] = from[size - 1];
}

REPLACEABLE void* memcpy(void* restrict to, const void* restrict from, size_t size) {
  copy_forward(to, from, size);
  return to;
}

REPLACEABLE void* memmove(void* to, const void* from, size_t size) {
  if ((uintptr_t)to - (uintptr_t)from >= size) {
    copy_forward(to, from, size);
  } else {
    copy_backward(to, from, size);
  }
  return to;
}

REPLACEABLE void* memset(void* to, int value, size_t size) {
  byte* next = to;
  const byte* const end = next + size;
  if (size >= sizeof(word)) {
    const word pattern = (byte)value * UINT64_C(0x0101010101010101);
    while (misalignment(next) != 0) *next++ = (byte)value;
    for (; end - next >= 32; next += 32) {
      for (int i = 0; i < 4; ++i) ((word*)next)[i] = pattern;
    }
    for (; end - next >= 8; next += 8) *(word*)next = pattern;
  }
  while (next != end) *next++ = (byte)value;
  return to;
}

REPLACEABLE int memcmp(const void* left, const void* right, size_t size) {
  const byte* const a = left;
  const byte* const b = right;
  size_t i = 0;
  if (misalignment(a) == misalignment(b)) {
    while (i < size && misalignment(a + i) != 0 && a[i] == b[i]) ++i;
    if (misalignment(a + i) == 0) {
      while (size - i >= 8 && *(const word*)(a + i) == *(const word*)(b + i)) i += 8;
    }
  }
  while (i < size && a[i] == b[i]) ++i;
  return i == size ? 0 : a[i] - b[i];
}

/* By bytes, since the operand may end at the first match. */
REPLACEABLE void* memchr(const void* memory, int value, size_t size) {
  for (const byte* next = memory; size > 0; ++next, --size) {
    if (*next == (byte)value) return (void*)next;
  }
  return NULL;
}
