#include <doca_sync_event.h>

#include "doca/sync_event.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"

using namespace softdpa;

namespace {

using Location = doca::SyncEvent::Location;
using Relation = dpa::Condition::Relation;
using Role = doca::SyncEvent::Role;

void wait_for(const doca_sync_event* event, const dpa::Condition& condition) {
  live(event).counter()->wait(condition, runtime::dpa_machine().scheduler);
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
  return guarded([&] { live(event).start(); });
}

doca_error_t doca_sync_event_stop(doca_sync_event* event) {
  return guarded([&] { live(event).stop(); });
}

doca_error_t doca_sync_event_destroy(doca_sync_event* event) {
  return guarded([&] { delete &live(event); });
}

doca_error_t doca_sync_event_cap_is_export_to_dpa_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_sync_event_get_dpa_handle(doca_sync_event* event, doca_dpa* dpa,
                                            doca_dpa_dev_sync_event_t* handle) {
  return guarded([&] { required(handle) = live(event).device_handle(live(dpa)); });
}

doca_error_t doca_sync_event_get(doca_sync_event* event, uint64_t* value) {
  return guarded([&] { required(value) = live(event).counter()->value(); });
}

doca_error_t doca_sync_event_update_set(doca_sync_event* event, uint64_t value) {
  return guarded([&] { live(event).counter()->set(value); });
}

doca_error_t doca_sync_event_update_add(doca_sync_event* event, uint64_t value, uint64_t* fetched) {
  return guarded([&] {
    const u64 before = live(event).counter()->add(value);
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

doca_error_t doca_sync_event_add_publisher_location_remote_net(doca_sync_event*) {
  return not_implemented();
}

doca_error_t doca_sync_event_export_to_remote_net(doca_sync_event*, const uint8_t**, size_t*) {
  return not_implemented();
}

doca_error_t doca_sync_event_remote_net_create_from_export(doca_dev*, const uint8_t*, size_t,
                                                           doca_sync_event_remote_net**) {
  return not_implemented();
}

doca_error_t doca_sync_event_remote_net_get_dpa_handle(doca_sync_event_remote_net*, doca_dpa*,
                                                       doca_dpa_dev_sync_event_remote_net_t*) {
  return not_implemented();
}

doca_error_t doca_sync_event_remote_net_destroy(doca_sync_event_remote_net*) {
  return not_implemented();
}
