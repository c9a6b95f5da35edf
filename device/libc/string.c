/* Strings go by bytes: a wider load could run past the final zero, and would be reported. */
#include <string.h>

#include "libc.h"

REPLACEABLE size_t strlen(const char* text) {
  const char* end = text;
  while (*end != '\0') ++end;
  return end - text;
}

REPLACEABLE size_t strnlen(const char* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length] != '\0') ++length;
  return length;
}

REPLACEABLE int strcmp(const char* left, const char* right) {
  for (; *left != '\0' && *left == *right; ++left) ++right;
  return (unsigned char)*left - (unsigned char)*right;
}

REPLACEABLE int strncmp(const char* left, const char* right, size_t limit) {
  for (size_t i = 0; i < limit; ++i) {
    if (left[i] != right[i]) return (unsigned char)left[i] - (unsigned char)right[i];
    if (left[i] == '\0') break;
  }
  return 0;
}

REPLACEABLE char* stpcpy(char* restrict to, const char* restrict from) {
  while ((*to = *from++) != '\0') ++to;
  return to;
}

REPLACEABLE char* strcpy(char* restrict to, const char* restrict from) {
  stpcpy(to, from);
  return to;
}

REPLACEABLE char* strncpy(char* restrict to, const char* restrict from, size_t size) {
  const size_t length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return memcpy(to, from, length);
}

REPLACEABLE char* strcat(char* restrict to, const char* restrict from) {
  stpcpy(to + strlen(to), from);
  return to;
}

REPLACEABLE char* strncat(char* restrict to, const char* restrict from, size_t limit) {
  char* const end = to + strlen(to);
  const size_t length = strnlen(from, limit);
  memcpy(end, from, length);
  end[length] = '\0';
  return to;
}

REPLACEABLE char* strchr(const char* text, int letter) {
  for (; *text != (char)letter; ++text) {
    if (*text == '\0') return NULL;
  }
  return (char*)text;
}

REPLACEABLE char* strrchr(const char* text, int letter) {
  const char* last = NULL;
  do {
    if (*text == (char)letter) last = text;
  } while (*text++ != '\0');
  return (char*)last;
}

REPLACEABLE char* strstr(const char* text, const char* part) {
  for (const size_t length = strlen(part); strncmp(text, part, length) != 0; ++text) {
    if (*text == '\0') return NULL;
  }
  return (char*)text;
}

REPLACEABLE size_t strspn(const char* text, const char* accepted) {
  size_t length = 0;
  while (text[length] != '\0' && strchr(accepted, text[length]) != NULL) ++length;
  return length;
}

REPLACEABLE size_t strcspn(const char* text, const char* rejected) {
  size_t length = 0;
  while (strchr(rejected, text[length]) == NULL) ++length;
  return length;
}
