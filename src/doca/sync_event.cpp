#include "doca/sync_event.h"

#include <utility>

namespace softdpa::doca {

void SyncEvent::add_location(Role role, Location location) {
  if (counter_)
    fail(Status::bad_state,
         "the sync event is started; make this call before doca_sync_event_start");
  (role == Role::publisher ? has_publisher_ : has_subscriber_) = true;
  reaches_dpa_ |= location == Location::dpa;
}

void SyncEvent::start() {
  if (counter_) fail(Status::bad_state, "the sync event is already started");
  if (!has_publisher_ || !has_subscriber_) {
    fail(Status::bad_state,
         "the sync event has no {0}; first call one of doca_sync_event_add_{0}_location_*",
         has_publisher_ ? "subscriber" : "publisher");
  }
  counter_ = std::make_shared<dpa::Counter>();
}

void SyncEvent::stop() {
  handles_.clear();
  if (counter_) std::exchange(counter_, nullptr)->abandon("the sync event was stopped");
}

std::shared_ptr<dpa::Counter> SyncEvent::counter() const {
  if (!counter_)
    fail(Status::bad_state, "the sync event is not started; call doca_sync_event_start first");
  return counter_;
}

u64 SyncEvent::device_handle(const Dpa& context) {
  const std::shared_ptr<dpa::Counter> value = counter();
  if (!reaches_dpa_)
    fail(Status::not_supported,
         "neither the publisher nor the subscriber of the sync event is on the DPA");
  const std::shared_ptr<dpa::Process>& process = context.running();
  for (const DeviceHandle& handle : handles_) {
    if (handle.belongs_to(process)) return handle.value();
  }
  process->attach(value);
  return handles_.emplace_back(process, value).value();
}

}  // namespace softdpa::doca
