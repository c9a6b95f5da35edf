/* Adds up some numbers on the DPA, and checks the sum. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>
#include <libflexio/flexio.h>
#include <stdio.h>
#include <stdlib.h>

/* dpacc defines these. */
extern struct flexio_app* kernels_app;
extern flexio_func_t sum;

enum { COUNT = 1000 };

#define CHECK(call) require((call) == FLEXIO_STATUS_SUCCESS, #call)

static void require(int succeeded, const char* what) {
  if (succeeded) return;
  fprintf(stderr, "%s failed\n", what);
  exit(EXIT_FAILURE);
}

static struct ibv_context* open_device(void) {
  struct ibv_device** list = ibv_get_device_list(NULL);
  require(list != NULL && list[0] != NULL, "finding a device");
  struct mlx5dv_context_attr attributes = {.flags = MLX5DV_CONTEXT_FLAGS_DEVX};
  struct ibv_context* context = mlx5dv_open_device(list[0], &attributes);
  ibv_free_device_list(list);
  require(context != NULL, "mlx5dv_open_device");
  return context;
}

int main(void) {
  struct ibv_context* context = open_device();
  struct flexio_process* process;
  CHECK(flexio_process_create(context, kernels_app, NULL, &process));

  uint64_t numbers[COUNT], total;
  for (uint64_t i = 0; i < COUNT; i++) numbers[i] = i + 1;
  flexio_uintptr_t address;
  CHECK(flexio_copy_from_host(process, numbers, sizeof numbers, &address));
  CHECK(flexio_process_call(process, sum, &total, address, (uint64_t)COUNT));

  CHECK(flexio_buf_dev_free(process, address));
  CHECK(flexio_process_destroy(process));
  ibv_close_device(context);

  printf("The sum is %" PRIu64 "\n", total);
  return total == COUNT * (COUNT + 1) / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
