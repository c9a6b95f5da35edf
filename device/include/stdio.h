/* Formatting, and output to the host. There are no streams. */
#ifndef SOFTDPA_STDIO_H_
#define SOFTDPA_STDIO_H_

#include <stdarg.h>
#include <stddef.h>
#include <sys/cdefs.h>

#define EOF (-1)

/* Only so that host headers can mention it. */
typedef struct _dpacc_file FILE;

/* The host formats and prints, and gives the count of characters. */
int softdpa_dev_printf(const char* format, ...);

int printf(const char* __restrict format, ...) __attribute__((__format__(__printf__, 1, 2)));
int puts(const char* text);
int putchar(int letter);

/* These run on the DPA. They know the integer, character, string and pointer conversions. */
int snprintf(char* __restrict to, size_t size, const char* __restrict format, ...)
    __attribute__((__format__(__printf__, 3, 4)));
int sprintf(char* __restrict to, const char* __restrict format, ...)
    __attribute__((__format__(__printf__, 2, 3)));
int vsnprintf(char* __restrict to, size_t size, const char* __restrict format, va_list arguments)
    __attribute__((__format__(__printf__, 3, 0)));

FILE* fopen(const char* path, const char* mode) _DPACC_LACKS("files");
int fprintf(FILE* stream, const char* format, ...)
    _DPACC_LACKS("streams; use DOCA_DPA_DEV_LOG_INFO");
int fflush(FILE* stream) _DPACC_LACKS("streams");

#endif /* SOFTDPA_STDIO_H_ */
