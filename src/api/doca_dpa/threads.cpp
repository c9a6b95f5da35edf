#include <doca_dpa.h>

#include "doca/dpa/thread.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_dpa_thread_create(doca_dpa* dpa, doca_dpa_thread** thread) {
  return guarded([&] {
    auto& created = required(thread);
    created = new doca::DpaThread(live(dpa));
  });
}

doca_error_t doca_dpa_thread_set_func_arg(doca_dpa_thread* thread, doca_dpa_func_t* func,
                                          uint64_t arg) {
  return guarded([&] { live(thread).set_function(func, arg); });
}

doca_error_t doca_dpa_thread_get_func_arg(doca_dpa_thread* thread, doca_dpa_func_t** func,
                                          uint64_t* arg) {
  return guarded([&] {
    required(func) = live(thread).setup().function;
    required(arg) = live(thread).setup().argument;
  });
}

doca_error_t doca_dpa_thread_set_local_storage(doca_dpa_thread* thread,
                                               doca_dpa_dev_uintptr_t dev_ptr) {
  return guarded([&] { live(thread).configure().local_storage = dev_ptr; });
}

doca_error_t doca_dpa_thread_get_local_storage(doca_dpa_thread* thread,
                                               doca_dpa_dev_uintptr_t* dev_ptr) {
  return guarded([&] { required(dev_ptr) = live(thread).setup().local_storage; });
}

doca_error_t doca_dpa_thread_set_affinity(doca_dpa_thread* thread,
                                          const doca_dpa_eu_affinity* affinity) {
  return guarded([&] { live(thread).set_affinity(live(affinity)); });
}

doca_error_t doca_dpa_thread_get_affinity(doca_dpa_thread* thread,
                                          const doca_dpa_eu_affinity** affinity) {
  return guarded([&] { required(affinity) = live(thread).setup().eu; });
}

doca_error_t doca_dpa_thread_set_group_affinity(doca_dpa_thread* thread,
                                                const doca_dpa_eu_group_affinity* affinity) {
  return guarded([&] { live(thread).set_affinity(live(affinity)); });
}

doca_error_t doca_dpa_thread_get_group_affinity(const doca_dpa_thread* thread,
                                                const doca_dpa_eu_group_affinity** affinity) {
  return guarded([&] { required(affinity) = live(thread).setup().eu_group; });
}

doca_error_t doca_dpa_thread_start(doca_dpa_thread* thread) {
  return guarded([&] { live(thread).start(); });
}

doca_error_t doca_dpa_thread_get_id(doca_dpa_thread* thread, uint32_t* thread_id) {
  return guarded([&] { required(thread_id) = live(thread).id(); });
}

doca_error_t doca_dpa_thread_run(doca_dpa_thread* thread) {
  return guarded([&] {
    live(thread).started()->enable();
    live(thread).core()->had_kernel = true;
  });
}

doca_error_t doca_dpa_thread_stop(doca_dpa_thread* thread) {
  return guarded([&] {
    live(thread).core()->require_alive();
    live(thread).stop();
  });
}

doca_error_t doca_dpa_thread_destroy(doca_dpa_thread* thread) {
  return guarded([&] { doca::destroy_dpa_object(live(thread)); });
}

doca_error_t doca_dpa_thread_group_create(doca_dpa* dpa, unsigned int num_threads,
                                          doca_dpa_tg** tg) {
  return guarded([&] {
    auto& created = required(tg);
    created = new doca::ThreadGroup(live(dpa), num_threads);
  });
}

doca_error_t doca_dpa_thread_group_set_thread(doca_dpa_tg* tg, doca_dpa_thread* thread,
                                              unsigned int rank) {
  return guarded([&] { live(tg).set_thread(live(thread), rank); });
}

doca_error_t doca_dpa_thread_group_get_num_threads(doca_dpa_tg* tg, unsigned int* num_threads) {
  return guarded([&] { required(num_threads) = live(tg).size(); });
}

doca_error_t doca_dpa_thread_group_start(doca_dpa_tg* tg) {
  return guarded([&] { live(tg).start(); });
}

doca_error_t doca_dpa_thread_group_stop(doca_dpa_tg* tg) {
  return guarded([&] { live(tg).stop(); });
}

doca_error_t doca_dpa_thread_group_destroy(doca_dpa_tg* tg) {
  return guarded([&] { doca::destroy_dpa_object(live(tg)); });
}

doca_error_t doca_dpa_notification_completion_create(
    doca_dpa* dpa, doca_dpa_thread* thread, doca_dpa_notification_completion** notify_comp) {
  return guarded([&] {
    auto& created = required(notify_comp);
    created = new doca::NotificationCompletion(live(dpa), live(thread));
  });
}

doca_error_t doca_dpa_notification_completion_get_thread(
    doca_dpa_notification_completion* notify_comp, doca_dpa_thread** thread) {
  return guarded([&] { required(thread) = live(notify_comp).thread(); });
}

doca_error_t doca_dpa_notification_completion_start(doca_dpa_notification_completion* notify_comp) {
  return guarded([&] { live(notify_comp).start(); });
}

doca_error_t doca_dpa_notification_completion_get_dpa_handle(
    doca_dpa_notification_completion* notify_comp, doca_dpa_dev_notification_completion_t* handle) {
  return guarded([&] { required(handle) = live(notify_comp).device_handle(); });
}

doca_error_t doca_dpa_notification_completion_stop(doca_dpa_notification_completion* notify_comp) {
  return guarded([&] { live(notify_comp).stop(); });
}

doca_error_t doca_dpa_notification_completion_destroy(
    doca_dpa_notification_completion* notify_comp) {
  return guarded([&] { doca::destroy_dpa_object(live(notify_comp)); });
}
