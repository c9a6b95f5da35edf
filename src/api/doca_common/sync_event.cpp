#include <doca_sync_event.h>

#include "doca/sync_event.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"
#include "runtime/hub.h"

using namespace softdpa;

namespace {

using Location = doca::SyncEvent::Location;
using Relation = dpa::Condition::Relation;
using Role = doca::SyncEvent::Role;

void wait_for(const doca_sync_event* event, const dpa::Condition& condition) {
  live(event).wait(condition, runtime::dpa_machine().scheduler);
}

void hand_out_event(const doca::SealedDescriptor& descriptor, const uint8_t** data, size_t* size) {
  required(data) = descriptor.data();
  required(size) = descriptor.size();
}

}  // namespace

doca_error_t doca_sync_event_create(doca_sync_event** event) {
  return guarded([&] {
    auto& created = required(event);
    created = new doca::SyncEvent;
  });
}

doca_error_t doca_sync_event_add_publisher_location_cpu(doca_sync_event* event, doca_dev* dev) {
  return guarded([&] {
    live(dev);
    live(event).add_location(Role::publisher, Location::cpu);
  });
}

doca_error_t doca_sync_event_add_publisher_location_dpa(doca_sync_event* event, doca_dpa* dpa) {
  return guarded([&] {
    live(dpa);
    live(event).add_location(Role::publisher, Location::dpa);
  });
}

doca_error_t doca_sync_event_add_subscriber_location_cpu(doca_sync_event* event, doca_dev* dev) {
  return guarded([&] {
    live(dev);
    live(event).add_location(Role::subscriber, Location::cpu);
  });
}

doca_error_t doca_sync_event_add_subscriber_location_dpa(doca_sync_event* event, doca_dpa* dpa) {
  return guarded([&] {
    live(dpa);
    live(event).add_location(Role::subscriber, Location::dpa);
  });
}

doca_error_t doca_sync_event_start(doca_sync_event* event) {
  return guarded([&] { live(event).open(); });
}

doca_error_t doca_sync_event_stop(doca_sync_event* event) {
  return guarded([&] { live(event).close(); });
}

doca_error_t doca_sync_event_destroy(doca_sync_event* event) {
  return guarded([&] { live(event).destroy(); });
}

doca_error_t doca_sync_event_cap_is_export_to_dpa_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo).card().require_dpa(); });
}

doca_error_t doca_sync_event_get_dpa_handle(doca_sync_event* event, doca_dpa* dpa,
                                            doca_dpa_dev_sync_event_t* handle) {
  return guarded([&] { required(handle) = live(event).device_handle(live(dpa)); });
}

doca_error_t doca_sync_event_get(doca_sync_event* event, uint64_t* value) {
  return guarded([&] { required(value) = live(event).get(); });
}

doca_error_t doca_sync_event_update_set(doca_sync_event* event, uint64_t value) {
  return guarded([&] { live(event).set(value); });
}

doca_error_t doca_sync_event_update_add(doca_sync_event* event, uint64_t value, uint64_t* fetched) {
  return guarded([&] {
    const u64 before = live(event).add(value);
    if (fetched != nullptr) *fetched = before;
  });
}

doca_error_t doca_sync_event_wait_gt(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::greater, value, mask}); });
}

doca_error_t doca_sync_event_wait_gt_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::greater, value, mask}); });
}

doca_error_t doca_sync_event_wait_eq(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::equal, value, mask}); });
}

doca_error_t doca_sync_event_wait_eq_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::equal, value, mask}); });
}

doca_error_t doca_sync_event_wait_neq(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::unequal, value, mask}); });
}

doca_error_t doca_sync_event_wait_neq_yield(doca_sync_event* event, uint64_t value, uint64_t mask) {
  return guarded([&] { wait_for(event, {Relation::unequal, value, mask}); });
}

doca_error_t doca_sync_event_add_publisher_location_remote_pci(doca_sync_event* event) {
  return guarded([&] { live(event).add_location(Role::publisher, Location::remote_pci); });
}

doca_error_t doca_sync_event_add_subscriber_location_remote_pci(doca_sync_event* event) {
  return guarded([&] { live(event).add_location(Role::subscriber, Location::remote_pci); });
}

doca_error_t doca_sync_event_add_publisher_location_remote_net(doca_sync_event* event) {
  return guarded([&] { live(event).add_location(Role::publisher, Location::remote_net); });
}

doca_error_t doca_sync_event_export_to_remote_pci(doca_sync_event* event, doca_dev* dev,
                                                  const uint8_t** data, size_t* size) {
  return guarded([&] {
    live(dev);
    hand_out_event(live(event).export_for_pci(runtime::hub()), data, size);
  });
}

doca_error_t doca_sync_event_create_from_export(doca_dev* dev, const uint8_t* data, size_t size,
                                                doca_sync_event** event) {
  return guarded([&] {
    live(dev);
    auto& created = required(event);
    created = new doca::SyncEvent(runtime::hub(), {&required(data), size});
  });
}

doca_error_t doca_sync_event_export_to_remote_net(doca_sync_event* event, const uint8_t** data,
                                                  size_t* size) {
  return guarded([&] { hand_out_event(live(event).export_for_net(runtime::hub()), data, size); });
}

doca_error_t doca_sync_event_remote_net_create_from_export(doca_dev* dev, const uint8_t* data,
                                                           size_t size,
                                                           doca_sync_event_remote_net** event) {
  return guarded([&] {
    live(dev);
    auto& created = required(event);
    created = new doca::SyncEventRemoteNet({&required(data), size});
  });
}

doca_error_t doca_sync_event_remote_net_get_dpa_handle(
    doca_sync_event_remote_net* event, doca_dpa* dpa,
    doca_dpa_dev_sync_event_remote_net_t* handle) {
  return guarded([&] { required(handle) = live(event).device_handle(live(dpa)); });
}

doca_error_t doca_sync_event_remote_net_destroy(doca_sync_event_remote_net* event) {
  return guarded([&] { delete &live(event); });
}

doca_error_t doca_sync_event_cap_is_create_from_export_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_is_export_to_remote_pci_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_is_export_to_remote_net_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_remote_net_is_create_from_export_supported(
    const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_remote_net_is_export_to_dpa_supported(
    const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo).card().require_dpa(); });
}

doca_error_t doca_sync_event_cap_task_get_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_task_notify_set_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_task_notify_add_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_task_wait_eq_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_cap_task_wait_neq_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}
