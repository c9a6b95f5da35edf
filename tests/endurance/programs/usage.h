/* What this process holds. */
#pragma once

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>

struct usage {
  long descriptors, threads, mappings, heap_bytes;
};

static inline long count_entries(const char* path) {
  long count = 0;
  DIR* folder = opendir(path);
  if (!folder) return -1;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static inline long count_lines(const char* path) {
  long count = 0;
  FILE* file = fopen(path, "r");
  if (!file) return -1;
  for (int c = 0; c != EOF; c = getc(file)) count += c == '\n';
  fclose(file);
  return count;
}

/* Under a sanitizer the heap counts as 0, and the sanitizer looks for leaks. */
static inline struct usage measure_usage(void) {
  const struct mallinfo2 heap = mallinfo2();
  const struct usage now = {count_entries("/proc/self/fd"), count_entries("/proc/self/task"),
                            count_lines("/proc/self/maps"), (long)(heap.uordblks + heap.hblkhd)};
  return now;
}
