#include <doca_dpa.h>

#include "doca/dpa/completion.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

namespace {

Status channel_limit(const doca_devinfo* devinfo, uint32_t* result, u32 limit) {
  if (!doca::offers_dpa(live(devinfo).function())) return Status::not_supported;
  required(result) = limit;
  return Status::ok;
}

}  // namespace

doca_error_t doca_dpa_completion_create(doca_dpa* dpa, unsigned int queue_size,
                                        doca_dpa_completion** dpa_comp) {
  return guarded([&] {
    auto& created = required(dpa_comp);
    created = new doca::DpaCompletion(live(dpa), queue_size);
  });
}

doca_error_t doca_dpa_completion_get_queue_size(doca_dpa_completion* dpa_comp, unsigned int* size) {
  return guarded([&] { required(size) = live(dpa_comp).size(); });
}

doca_error_t doca_dpa_completion_set_thread(doca_dpa_completion* dpa_comp,
                                            doca_dpa_thread* thread) {
  return guarded([&] { live(dpa_comp).set_thread(live(thread)); });
}

doca_error_t doca_dpa_completion_get_thread(doca_dpa_completion* dpa_comp,
                                            doca_dpa_thread** thread) {
  return guarded([&] { required(thread) = live(dpa_comp).thread(); });
}

doca_error_t doca_dpa_completion_start(doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(dpa_comp).start(); });
}

doca_error_t doca_dpa_completion_get_dpa_handle(doca_dpa_completion* dpa_comp,
                                                doca_dpa_dev_completion_t* handle) {
  return guarded([&] { required(handle) = live(dpa_comp).device_handle(); });
}

doca_error_t doca_dpa_completion_get_id(const doca_dpa_completion* dpa_comp, uint32_t* id) {
  return guarded([&] { required(id) = live(dpa_comp).started()->id(); });
}

doca_error_t doca_dpa_completion_stop(doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(dpa_comp).stop(); });
}

doca_error_t doca_dpa_completion_destroy(doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(dpa_comp).destroy(); });
}

doca_error_t softdpa_dpa_completion_get_counts(const doca_dpa_completion* dpa_comp,
                                               uint64_t* num_produced, uint64_t* num_read,
                                               uint64_t* num_acked) {
  return guarded([&] {
    const dpa::CompletionContext::Counts counts = live(dpa_comp).started()->counts();
    if (num_produced != nullptr) *num_produced = counts.produced;
    if (num_read != nullptr) *num_read = counts.read;
    if (num_acked != nullptr) *num_acked = counts.acked;
  });
}

doca_error_t doca_dpa_cap_event_channel_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] {
    return doca::offers_dpa(live(devinfo).function()) ? Status::ok : Status::not_supported;
  });
}

doca_error_t doca_dpa_cap_get_max_num_event_channels(const doca_devinfo* devinfo,
                                                     uint32_t* max_num) {
  return guarded([&] { return channel_limit(devinfo, max_num, card::max_eus); });
}

doca_error_t doca_dpa_cap_get_max_num_completions_per_event_channel(const doca_devinfo* devinfo,
                                                                    uint32_t* max_num) {
  return guarded([&] { return channel_limit(devinfo, max_num, doca::max_event_channel_size); });
}

doca_error_t doca_dpa_thread_set_event_channel_enabled(doca_dpa_thread* thread, uint8_t enabled) {
  return guarded([&] { live(thread).enable_channel(enabled != 0); });
}

doca_error_t doca_dpa_thread_get_event_channel_enabled(const doca_dpa_thread* thread,
                                                       uint8_t* enabled) {
  return guarded([&] { required(enabled) = live(thread).setup().channel ? 1 : 0; });
}

doca_error_t doca_dpa_thread_set_max_num_completions_per_event_channel(doca_dpa_thread* thread,
                                                                       uint32_t max_num) {
  return guarded([&] { live(thread).set_channel_size(max_num); });
}

doca_error_t doca_dpa_thread_get_max_num_completions_per_event_channel(
    const doca_dpa_thread* thread, uint32_t* max_num) {
  return guarded([&] {
    const doca::DpaThread::Setup& setup = live(thread).setup();
    if (!setup.channel) fail(Status::bad_state, "the thread has no event channel");
    required(max_num) = setup.channel_size;
  });
}

doca_error_t doca_dpa_async_ops_create(doca_dpa* dpa, unsigned int queue_size, uint64_t user_data,
                                       doca_dpa_async_ops** async_ops) {
  return guarded([&] {
    auto& created = required(async_ops);
    created = new doca::DpaAsyncOps(live(dpa), queue_size, user_data);
  });
}

doca_error_t doca_dpa_async_ops_get_queue_size(doca_dpa_async_ops* async_ops,
                                               unsigned int* queue_size) {
  return guarded([&] { required(queue_size) = live(async_ops).size(); });
}

doca_error_t doca_dpa_async_ops_get_user_data(doca_dpa_async_ops* async_ops, uint64_t* user_data) {
  return guarded([&] { required(user_data) = live(async_ops).user_data(); });
}

doca_error_t doca_dpa_async_ops_attach(doca_dpa_async_ops* async_ops,
                                       doca_dpa_completion* dpa_comp) {
  return guarded([&] { live(async_ops).attach(live(dpa_comp)); });
}

doca_error_t doca_dpa_async_ops_start(doca_dpa_async_ops* async_ops) {
  return guarded([&] { live(async_ops).start(); });
}

doca_error_t doca_dpa_async_ops_get_dpa_handle(doca_dpa_async_ops* async_ops,
                                               doca_dpa_dev_async_ops_t* handle) {
  return guarded([&] { required(handle) = live(async_ops).device_handle(); });
}

doca_error_t doca_dpa_async_ops_stop(doca_dpa_async_ops* async_ops) {
  return guarded([&] { live(async_ops).stop(); });
}

doca_error_t doca_dpa_async_ops_destroy(doca_dpa_async_ops* async_ops) {
  return guarded([&] { doca::destroy_dpa_object(live(async_ops)); });
}
