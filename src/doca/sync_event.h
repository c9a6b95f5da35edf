#pragma once

#include <list>

#include "doca/dpa/context.h"
#include "doca/link/remote_counter.h"
#include "doca/progress/task.h"

namespace softdpa::doca {
class SyncEvent;
class SyncEventRemoteNet;

/// Each type uses the fields that it needs.
struct EventTask : Task {
  u64 operand = 0;
  u64 mask = 0;
  u64* result = nullptr;

 protected:
  /// Finishes it, with what `access` gives as its result.
  Status perform(u64 (*access)(SyncEvent& event, u64 operand));
  Status wait_until(dpa::Condition::Relation relation);
};
}  // namespace softdpa::doca

struct doca_sync_event : softdpa::Handle<softdpa::doca::SyncEvent> {};
struct doca_sync_event_remote_net : softdpa::Handle<softdpa::doca::SyncEventRemoteNet> {};

struct doca_sync_event_task_get : softdpa::doca::EventTask {
  softdpa::Status start() override;
};
struct doca_sync_event_task_notify_set : softdpa::doca::EventTask {
  softdpa::Status start() override;
};
struct doca_sync_event_task_notify_add : softdpa::doca::EventTask {
  softdpa::Status start() override;
};
struct doca_sync_event_task_wait_eq : softdpa::doca::EventTask {
  softdpa::Status start() override { return wait_until(softdpa::dpa::Condition::Relation::equal); }
};
struct doca_sync_event_task_wait_neq : softdpa::doca::EventTask {
  softdpa::Status start() override {
    return wait_until(softdpa::dpa::Condition::Relation::unequal);
  }
};

namespace softdpa::doca {

/// A 64-bit value that one side updates and another waits for. Programs that work on a card update
/// and wait from sides that they never declared, so the roles are required but not enforced.
class SyncEvent final : public doca_sync_event, public Context {
 public:
  enum class Role { publisher, subscriber };
  enum class Location { cpu, dpa, remote_pci, remote_net };

  SyncEvent() : Context("sync event") {}
  /// Imports an event across the PCI bus.
  SyncEvent(Hub& hub, std::span<const u8> descriptor);
  ~SyncEvent() override { release(); }

  void add_location(Role role, Location location);

  /// Start and stop it without a progress engine. The value of a local one starts at 0.
  void open();
  void close();

  // The rest fails with bad_state unless it is started.

  u64 get() const;
  void set(u64 value) const;
  /// Gives the value from before.
  u64 add(u64 addend) const;
  void wait(const dpa::Condition& condition, dpa::Scheduler& scheduler) const;
  /// Has the task finish when the condition holds.
  void finish_when(const dpa::Condition& condition, Task& task);

  /// Fails with not_supported for an imported event.
  std::shared_ptr<dpa::Counter> counter() const;
  u64 device_handle(const Dpa& context);

  /// The bytes are the event's until it stops.
  const SealedDescriptor& export_for_pci(Hub& hub);
  const SealedDescriptor& export_for_net(Hub& hub);

  TaskPool<doca_sync_event_task_get> get_tasks{*this, "doca_sync_event_task_get_set_conf"};
  TaskPool<doca_sync_event_task_notify_set> notify_set_tasks{
      *this, "doca_sync_event_task_notify_set_set_conf"};
  TaskPool<doca_sync_event_task_notify_add> notify_add_tasks{
      *this, "doca_sync_event_task_notify_add_set_conf"};
  TaskPool<doca_sync_event_task_wait_eq> wait_eq_tasks{*this,
                                                       "doca_sync_event_task_wait_eq_set_conf"};
  TaskPool<doca_sync_event_task_wait_neq> wait_neq_tasks{*this,
                                                         "doca_sync_event_task_wait_neq_set_conf"};

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;

  bool is_open() const { return counter_ || remote_; }
  void release();
  void require_location(Location location, const char* name) const;
  nic::Region region_for_export(Location location, const char* name);

  bool has_publisher_ = false;
  bool has_subscriber_ = false;
  u32 locations_ = 0;  ///< A bit for each.
  bool opened_by_context_ = false;
  std::shared_ptr<dpa::Counter> counter_;
  std::list<DeviceHandle> handles_;

  std::optional<CounterMemory> memory_;
  std::unique_ptr<PciExport> pci_export_;
  std::optional<nic::MemoryKey> net_key_;
  SealedDescriptor pci_descriptor_{};
  SealedDescriptor net_descriptor_{};

  std::shared_ptr<RemoteCounter> imported_;
  std::shared_ptr<RemoteCounter> remote_;  ///< The same, while it is started.
};

/// An event of an RDMA peer: a word in the host's byte order, to write, read or add to.
class SyncEventRemoteNet : public doca_sync_event_remote_net {
 public:
  explicit SyncEventRemoteNet(std::span<const u8> descriptor)
      : descriptor_(unseal(descriptor, {Descriptor::Kind::net_event})) {}

  u32 key() const { return descriptor_.key; }
  u64 address() const { return descriptor_.range.address; }
  u64 device_handle(const Dpa& context);

 private:
  Descriptor descriptor_;
  std::list<DeviceHandle> handles_;
};

}  // namespace softdpa::doca
