#pragma once

#include <list>

#include "doca/dpa/context.h"

namespace softdpa::doca {
class SyncEvent;
}

struct doca_sync_event : softdpa::Handle<softdpa::doca::SyncEvent> {};

namespace softdpa::doca {

/// A 64-bit value that one side updates and another waits for. Programs that work on a card update
/// and wait from sides that they never declared, so the roles are required but not enforced.
class SyncEvent : public doca_sync_event {
 public:
  enum class Role { publisher, subscriber };
  enum class Location { cpu, dpa };

  ~SyncEvent() { stop(); }

  void add_location(Role role, Location location);

  /// Its value starts at 0.
  void start();
  void stop();

  /// Fails with bad_state unless it is started.
  std::shared_ptr<dpa::Counter> counter() const;
  u64 device_handle(const Dpa& context);

 private:
  bool has_publisher_ = false;
  bool has_subscriber_ = false;
  bool reaches_dpa_ = false;
  std::shared_ptr<dpa::Counter> counter_;
  std::list<DeviceHandle> handles_;
};

}  // namespace softdpa::doca
