/* Computes a file's byte histogram and Adler-32 checksum on 64 DPA threads, and checks both against
 * the host's own. Usage: doca_dpa_file_digest FILE */
#include <errno.h>
#include <inttypes.h>

#include "../common/sample.h"
#include "digest.h"

extern doca_dpa_func_t digest_data;

enum { BATCH_BYTES = 32 << 20 };

struct totals {
  uint64_t bytes;
  uint64_t low, high; /* The halves of the checksum. */
  uint64_t counts[256];
};

static void add_on_host(struct totals* totals, const uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    totals->counts[bytes[i]]++;
    totals->low = (totals->low + bytes[i]) % ADLER_MODULUS;
    totals->high = (totals->high + totals->low) % ADLER_MODULUS;
  }
  totals->bytes += size;
}

static void join(struct totals* totals, const struct digest* slice) {
  for (int value = 0; value < 256; value++) totals->counts[value] += slice->counts[value];
  totals->high = (totals->high + totals->low * slice->length + slice->sum_of_sums) % ADLER_MODULUS;
  totals->low = (totals->low + slice->sum) % ADLER_MODULUS;
  totals->bytes += slice->length;
}

static void add_on_dpa(struct totals* totals, const uint8_t* bytes, size_t size,
                       struct doca_dpa* dpa, struct doca_sync_event* done) {
  static struct digest slices[THREADS];
  doca_dpa_dev_uintptr_t data, digests;
  CHECK(doca_dpa_mem_alloc(dpa, size, &data));
  CHECK(doca_dpa_mem_alloc(dpa, sizeof slices, &digests));
  CHECK(doca_dpa_h2d_memcpy(dpa, data, (void*)bytes, size));
  CHECK(doca_dpa_memset(dpa, digests, 0, sizeof slices));

  CHECK(doca_sync_event_update_set(done, 0));
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, THREADS, digest_data, data,
                                          (uint64_t)size, digests));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));

  CHECK(doca_dpa_d2h_memcpy(dpa, slices, digests, sizeof slices));
  for (int rank = 0; rank < THREADS; rank++) join(totals, &slices[rank]);
  CHECK(doca_dpa_mem_free(dpa, digests));
  CHECK(doca_dpa_mem_free(dpa, data));
}

static void print_totals(const struct totals* totals) {
  printf("%" PRIu64 " bytes, Adler-32 %08" PRIx64 "\n", totals->bytes,
         totals->high << 16 | totals->low);
  for (int first = 0; first < 256 && totals->bytes > 0; first += 32) {
    uint64_t count = 0;
    for (int value = first; value < first + 32; value++) count += totals->counts[value];
    printf("  %02x-%02x %12" PRIu64 " %.*s\n", first, first + 31, count,
           (int)(40 * count / totals->bytes), "########################################");
  }
}

static int cannot_read(const char* path) {
  fprintf(stderr, "cannot read %s: %s\n", path, strerror(errno));
  return EXIT_FAILURE;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s FILE\n", argv[0]);
    return EXIT_FAILURE;
  }
  FILE* file = fopen(argv[1], "rb");
  if (file == NULL) return cannot_read(argv[1]);
  struct doca_dev* device = open_device(NULL);
  struct doca_dpa* dpa = start_dpa(device);
  struct doca_sync_event* done = start_done_event(dpa, device);

  static uint8_t batch[BATCH_BYTES];
  struct totals on_dpa = {.low = 1}, on_host = {.low = 1};
  for (size_t size; (size = fread(batch, 1, sizeof batch, file)) > 0;) {
    add_on_dpa(&on_dpa, batch, size, dpa, done);
    add_on_host(&on_host, batch, size);
  }
  if (ferror(file)) return cannot_read(argv[1]);
  fclose(file);

  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));

  print_totals(&on_dpa);
  const int agree = memcmp(&on_dpa, &on_host, sizeof on_dpa) == 0;
  printf("%d DPA threads and the host %s.\n", THREADS, agree ? "agree" : "DISAGREE");
  return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
