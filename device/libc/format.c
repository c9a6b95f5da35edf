/* snprintf without floating point. An unknown conversion, such as %f, makes the result negative. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "libc.h"

struct output {
  char* to;
  size_t size;
  size_t count; /* Goes on past `size`. */
};

struct conversion {
  bool left, zeros, alternate;
  char sign; /* What stands before a number that is not negative, or 0. */
  int width;
  int precision; /* Negative if there is none. */
  int bits;
  char letter;
};

static void put(struct output* out, char letter) {
  if (out->count + 1 < out->size) out->to[out->count] = letter;
  ++out->count;
}

static void repeat(struct output* out, char letter, long count) {
  for (; count > 0; --count) put(out, letter);
}

static void put_field(struct output* out, const struct conversion* how, const char* prefix,
                      long zeros, const char* text, long length) {
  const long padding = how->width - (long)strlen(prefix) - zeros - length;
  if (!how->left) repeat(out, ' ', padding);
  while (*prefix != '\0') put(out, *prefix++);
  repeat(out, '0', zeros);
  for (long i = 0; i < length; ++i) put(out, text[i]);
  if (how->left) repeat(out, ' ', padding);
}

static void put_number(struct output* out, const struct conversion* how, const char* prefix,
                       uint64_t value, unsigned base) {
  const char* const digits = how->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  char text[22];
  long length = 0;
  for (; value != 0; value /= base) text[sizeof text - ++length] = digits[value % base];

  long least = how->precision < 0 ? 1 : how->precision;
  const long room = how->width - (long)strlen(prefix);
  if (how->zeros && !how->left && how->precision < 0 && room > least) least = room;
  if (base == 8 && how->alternate && least <= length) least = length + 1;
  put_field(out, how, prefix, least > length ? least - length : 0, text + sizeof text - length,
            length);
}

static int read_count(const char** format, va_list* arguments) {
  if (**format == '*') {
    ++*format;
    return va_arg(*arguments, int);
  }
  int count = 0;
  for (; **format >= '0' && **format <= '9'; ++*format) count = count * 10 + (**format - '0');
  return count;
}

/* Reads what follows a %, and returns where it ends. */
static const char* read_conversion(const char* format, struct conversion* how, va_list* arguments) {
  *how = (struct conversion){.precision = -1, .bits = 32};
  for (const char* end = format + strspn(format, "-0#+ "); format != end; ++format) {
    how->left |= *format == '-';
    how->zeros |= *format == '0';
    how->alternate |= *format == '#';
    if (*format == '+' || (*format == ' ' && how->sign == 0)) how->sign = *format;
  }
  how->width = read_count(&format, arguments);
  if (how->width < 0) {
    how->left = true;
    how->width = -how->width;
  }
  if (*format == '.') {
    ++format;
    how->precision = read_count(&format, arguments);
  }
  for (const char* end = format + strspn(format, "hljzt"); format != end; ++format) {
    how->bits = *format == 'h' ? how->bits / 2 : 64;
  }
  how->letter = *format;
  return format + 1;
}

static void put_integer(struct output* out, const struct conversion* how, va_list* arguments) {
  const int spare = how->bits >= 8 ? 64 - how->bits : 56;
  uint64_t top = 0;
  if (how->bits == 64) {
    top = va_arg(*arguments, uint64_t);
  } else {
    top = (uint64_t)va_arg(*arguments, unsigned) << spare;
  }
  if (how->letter == 'd' || how->letter == 'i') {
    const int64_t value = (int64_t)top >> spare;
    const char sign[] = {value < 0 ? '-' : how->sign, '\0'};
    put_number(out, how, sign, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
  } else if (how->letter == 'x' || how->letter == 'X') {
    const char prefix[] = {'0', how->letter, '\0'};
    put_number(out, how, how->alternate && top != 0 ? prefix : "", top >> spare, 16);
  } else {
    put_number(out, how, "", top >> spare, how->letter == 'o' ? 8 : 10);
  }
}

static bool convert(struct output* out, const struct conversion* how, va_list* arguments) {
  if (how->letter == '%') {
    put(out, '%');
  } else if (how->letter == 'c') {
    const char letter = (char)va_arg(*arguments, int);
    put_field(out, how, "", 0, &letter, 1);
  } else if (how->letter == 's') {
    const char* const text = va_arg(*arguments, const char*);
    put_field(out, how, "", 0, text,
              (long)strnlen(text, how->precision < 0 ? SIZE_MAX : (size_t)how->precision));
  } else if (how->letter == 'p') {
    put_number(out, how, "0x", (uintptr_t)va_arg(*arguments, void*), 16);
  } else if (how->letter != '\0' && strchr("diouxX", how->letter) != NULL) {
    put_integer(out, how, arguments);
  } else {
    return false;
  }
  return true;
}

REPLACEABLE int vsnprintf(char* restrict to, size_t size, const char* restrict format,
                          va_list arguments) {
  struct output out = {to, size, 0};
  bool understood = true;
  va_list rest;
  va_copy(rest, arguments);
  while (understood && *format != '\0') {
    if (*format != '%') {
      put(&out, *format++);
      continue;
    }
    struct conversion how;
    format = read_conversion(format + 1, &how, &rest);
    understood = convert(&out, &how, &rest);
  }
  va_end(rest);
  if (size > 0) to[out.count < size ? out.count : size - 1] = '\0';
  return understood ? (int)out.count : -1;
}

REPLACEABLE int snprintf(char* restrict to, size_t size, const char* restrict format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vsnprintf(to, size, format, arguments);
  va_end(arguments);
  return count;
}

REPLACEABLE int sprintf(char* restrict to, const char* restrict format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vsnprintf(to, SIZE_MAX, format, arguments);
  va_end(arguments);
  return count;
}
