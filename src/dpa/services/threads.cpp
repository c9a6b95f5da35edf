#include "dpa/event_thread.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply thread_rank(Activation& caller) {
  return {.value = caller.job().rank, .only_looked = true};
}

Reply num_threads(Activation& caller) {
  return {.value = caller.job().ranks, .only_looked = true};
}

Reply local_storage(Activation& caller) {
  expect_role(caller, Role::thread);
  return {.value = caller.job().local_storage, .only_looked = true};
}

/// Other kinds of code end too, as if they had returned 0.
template <Ending ending>
Reply end_thread(Activation& caller) {
  expect_role(caller, Role::thread);
  return {.ending = ending};
}

Reply yield(Activation& caller) {
  expect_role(caller, Role::launched);
  return {.only_looked = true, .yields = true};
}

Reply thread_notify(Activation& caller) {
  object<Notification>(caller)->thread->notify();
  return {};
}

Reply device_set(Activation& caller) {
  caller.select_device(object<DeviceChoice>(caller)->extension);
  return {.only_looked = true};
}

Reply next_completion_id(Activation& caller) {
  expect_role(caller, Role::thread);
  const std::shared_ptr<EventChannel>& channel = caller.job().channel;
  const std::optional<u32> id = channel ? channel->take() : std::nullopt;
  if (!id) return {.value = ~u64{0}, .only_looked = true};
  return {.value = *id};
}

}  // namespace

ServiceTable thread_services() {
  return {
      {"doca_dpa_dev_device_set", device_set},
      {"doca_dpa_dev_num_threads", num_threads},
      {"doca_dpa_dev_thread_finish", end_thread<Ending::finished>},
      {"doca_dpa_dev_thread_get_completion_id_from_event_channel", next_completion_id},
      {"doca_dpa_dev_thread_get_local_storage", local_storage},
      {"doca_dpa_dev_thread_notify", thread_notify},
      {"doca_dpa_dev_thread_rank", thread_rank},
      {"doca_dpa_dev_thread_reschedule", end_thread<Ending::rescheduled>},
      {"doca_dpa_dev_thread_retrigger", end_thread<Ending::retriggered>},
      {"doca_dpa_dev_yield", yield},
      {"flexio_dev_thread_finish", end_thread<Ending::finished>},
      {"flexio_dev_thread_reschedule", end_thread<Ending::rescheduled>},
      {"flexio_dev_thread_retrigger", end_thread<Ending::retriggered>},
  };
}

}  // namespace softdpa::dpa
