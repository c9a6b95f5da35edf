#include "doca/memory/mmap.h"

#include <algorithm>

namespace softdpa::doca {

bool Mmap::has_device(const Device& device) const {
  return std::ranges::any_of(devices_,
                             [&](const Member& member) { return &member.device == &device; });
}

void Mmap::require_configurable() const {
  if (started_)
    fail(Status::bad_state, "the mmap is started; make this call before doca_mmap_start");
}

void Mmap::require_started() const {
  if (!started_) fail(Status::bad_state, "the mmap is not started; call doca_mmap_start first");
}

void Mmap::add_device(Device& device) {
  require_configurable();
  if (has_device(device))
    fail(Status::already_exists, "the mmap already has {}", device.function().name);
  if (devices_.size() == max_devices_) {
    fail(Status::no_memory, "the mmap already has its most devices, {}", max_devices_);
  }
  devices_.emplace_back(device);
}

void Mmap::remove_device(Device& device) {
  require_configurable();
  if (devices_.remove_if([&](const Member& member) { return &member.device == &device; }) == 0) {
    fail(Status::not_found, "{} was not added to the mmap", device.function().name);
  }
}

void Mmap::set_max_devices(u32 count) {
  require_configurable();
  if (count == 0 || count < devices_.size()) {
    fail(Status::invalid_value, "the mmap cannot be limited to {} devices", count);
  }
  max_devices_ = count;
}

void Mmap::set_permissions(u32 flags) {
  require_configurable();
  if (flags >= 2 * DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING) {
    fail(Status::invalid_value, "{:#x} has bits that are no doca_access_flag", flags);
  }
  permissions_ = flags;
}

void Mmap::set_range(Range range) {
  require_configurable();
  if (range_.size != 0) fail(Status::not_permitted, "the mmap already has its range");
  if (range.address == 0 || range.size == 0 || range.wraps()) {
    fail(Status::invalid_value, "{} bytes at {:#x} are no range of memory", range.size,
         range.address);
  }
  range_ = range;
}

void Mmap::set_free_callback(FreeCallback callback) {
  require_configurable();
  free_callback_ = callback;
}

void Mmap::start() {
  if (started_) return;
  if (range_.size == 0)
    fail(Status::bad_state, "the mmap has no range; call doca_mmap_set_memrange first");
  started_ = true;
}

void Mmap::stop() {
  if (buffers() != 0) {
    fail(Status::not_permitted,
         "{} buffers still point into the mmap; call doca_buf_dec_refcount on each", buffers());
  }
  started_ = false;
}

void Mmap::destroy() {
  stop();
  const FreeCallback callback = free_callback_;
  const Range range = range_;
  delete this;
  if (callback.function != nullptr && range.size != 0)
    callback.function(range.pointer(), range.size, callback.opaque);
}

}  // namespace softdpa::doca
