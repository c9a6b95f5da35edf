/* Memory and string functions. None touches a byte outside its operands. */
#ifndef SOFTDPA_STRING_H_
#define SOFTDPA_STRING_H_

#include <stddef.h>
#include <sys/cdefs.h>

void* memcpy(void* __restrict to, const void* __restrict from, size_t size);
void* memmove(void* to, const void* from, size_t size);
void* memset(void* to, int value, size_t size);
int memcmp(const void* left, const void* right, size_t size);
void* memchr(const void* memory, int value, size_t size);

size_t strlen(const char* text);
size_t strnlen(const char* text, size_t limit);
int strcmp(const char* left, const char* right);
int strncmp(const char* left, const char* right, size_t limit);
char* strcpy(char* __restrict to, const char* __restrict from);
char* stpcpy(char* __restrict to, const char* __restrict from);
char* strncpy(char* __restrict to, const char* __restrict from, size_t size);
char* strcat(char* __restrict to, const char* __restrict from);
char* strncat(char* __restrict to, const char* __restrict from, size_t limit);
char* strchr(const char* text, int letter);
char* strrchr(const char* text, int letter);
char* strstr(const char* text, const char* part);
size_t strspn(const char* text, const char* accepted);
size_t strcspn(const char* text, const char* rejected);

char* strdup(const char* text) _DPACC_LACKS("allocator; call doca_dpa_mem_alloc on the host");

#endif /* SOFTDPA_STRING_H_ */
