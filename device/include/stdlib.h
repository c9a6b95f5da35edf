/* The part of stdlib.h that needs no operating system. */
#ifndef SOFTDPA_STDLIB_H_
#define SOFTDPA_STDLIB_H_

#include <stddef.h>
#include <sys/cdefs.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* Ends in a trap, which puts the context in its error state. */
void abort(void) __attribute__((__noreturn__));

int abs(int value);
long labs(long value);
long long llabs(long long value);

void* malloc(size_t size) _DPACC_LACKS("allocator; call doca_dpa_mem_alloc on the host");
void* calloc(size_t count, size_t size)
    _DPACC_LACKS("allocator; call doca_dpa_mem_alloc on the host");
void* realloc(void* memory, size_t size)
    _DPACC_LACKS("allocator; call doca_dpa_mem_alloc on the host");
void free(void* memory) _DPACC_LACKS("allocator; call doca_dpa_mem_free on the host");
void exit(int status) _DPACC_LACKS("process to end; return, or call doca_dpa_dev_thread_finish");
char* getenv(const char* name) _DPACC_LACKS("environment; pass the value as an argument");

#endif /* SOFTDPA_STDLIB_H_ */
