#include "dpa/buffer_array.h"
#include "dpa/local_queue.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply buffer_at(Activation& caller) {
  return {.value = object<BufferArray>(caller)->at(caller.argument(1)), .only_looked = true};
}

template <Form form>
Reply open_window(Activation& caller) {
  expect_device(caller, nullptr, "window");
  const MappedAddress place = PostArguments(caller, form, 0).take_memory();
  const std::optional<Mapping> mapping = caller.process().machine().mapped.find(place.key);
  if (!mapping) {
    throw DeviceError(
        {Rule::stale_handle,
         "a window is asked for with a handle of no started mmap of this machine",
         {},
         "pass what doca_mmap_dev_get_dpa_handle gave; a peer's memory is reached only by RDMA"});
  }
  return {.value = place.address + caller.process().windows().open(place.key, *mapping).bias,
          .only_looked = true};
}

template <Form form>
Reply post_memcpy(Activation& caller) {
  expect_role(caller, Role::thread);
  PostArguments arguments(caller, form, 1);
  const Copy copy = arguments.take_copy();
  const PostArguments::Flags flags = arguments.take_flags();
  const std::shared_ptr<AsyncOps> ops = resource<AsyncOps>(caller);
  if (!flags.flush) ops->queue->unflushed().note_poster(caller);
  ops->queue->post({.copy = copy, .reports = flags.report}, flags.flush);
  return {};
}

}  // namespace

ServiceTable buffer_services() {
  return {
      {"doca_dpa_dev_buf_array_get_buf", buffer_at},
      {"doca_dpa_dev_buf_get_external_ptr", open_window<Form::buffers>},
      {"doca_dpa_dev_mmap_get_external_ptr", open_window<Form::addresses>},
      {"doca_dpa_dev_post_buf_memcpy", post_memcpy<Form::buffers>},
      {"doca_dpa_dev_post_memcpy", post_memcpy<Form::addresses>},
  };
}

}  // namespace softdpa::dpa
