/* Activates an event handler named "greeter", and runs the command that it is given meanwhile. */
#include "flexio/common/sample.h"

extern struct flexio_app* flex_app;
extern flexio_func_t activate, handle, has_handled;

int main(int argc, char** argv) {
  struct ibv_context* context = open_context("mlx5_0");
  struct flexio_process* process;
  struct flexio_event_handler* handler;
  struct flexio_event_handler_attr attributes = {.host_stub_func = handle, .name = "greeter"};
  uint64_t unused;
  CHECK(flexio_process_create(context, flex_app, NULL, &process));
  CHECK(flexio_event_handler_create(process, &attributes, &handler));
  CHECK(flexio_event_handler_run(handler, 0));
  CHECK(flexio_process_call(process, activate, &unused,
                            (uint64_t)flexio_event_handler_get_activation_id(handler)));
  for (uint64_t handled = 0; !handled;)
    CHECK(flexio_process_call(process, has_handled, &handled, (uint64_t)0));
  /* NOLINTNEXTLINE(bugprone-command-processor): the test gives a script */
  if (argc > 1 && system(argv[1]) != 0) return EXIT_FAILURE;
  CHECK(flexio_event_handler_destroy(handler));
  CHECK(flexio_process_destroy(process));
  return ibv_close_device(context);
}
