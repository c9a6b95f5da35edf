#include "doca/sync_event.h"
#include "dpa/rdma_queues.h"

namespace softdpa::doca {

SyncEvent::SyncEvent(Hub& hub, std::span<const u8> descriptor)
    : Context("sync event"),
      has_publisher_(true),
      has_subscriber_(true),
      imported_(std::make_shared<RemoteCounter>(
          hub, unseal(descriptor, {Descriptor::Kind::pci_event}))) {}

void SyncEvent::add_location(Role role, Location location) {
  if (is_open()) {
    fail(Status::bad_state,
         "the sync event is started; make this call before doca_sync_event_start");
  }
  (role == Role::publisher ? has_publisher_ : has_subscriber_) = true;
  locations_ |= 1 << static_cast<int>(location);
}

void SyncEvent::open() {
  if (is_open()) fail(Status::bad_state, "the sync event is already started");
  if (!has_publisher_ || !has_subscriber_) {
    fail(Status::bad_state,
         "the sync event has no {0}; first call one of doca_sync_event_add_{0}_location_*",
         has_publisher_ ? "subscriber" : "publisher");
  }
  remote_ = imported_;
  if (!remote_) counter_ = std::make_shared<dpa::Counter>();
}

void SyncEvent::close() {
  if (state() != DOCA_CTX_STATE_IDLE) {
    fail(Status::bad_state, "the sync event runs as a context; call doca_ctx_stop first");
  }
  release();
}

void SyncEvent::release() {
  pci_export_.reset();
  net_key_.reset();
  memory_.reset();
  handles_.clear();
  if (remote_) std::exchange(remote_, nullptr)->mirror().forget(nullptr);
  if (counter_) std::exchange(counter_, nullptr)->abandon("the sync event was stopped");
}

Status SyncEvent::on_start() {
  opened_by_context_ = !is_open();
  if (opened_by_context_) open();
  return Status::ok;
}

void SyncEvent::on_stop() {
  (remote_ ? remote_->mirror() : *counter_).forget(this);
}

void SyncEvent::on_idle() {
  if (opened_by_context_) release();
}

std::shared_ptr<dpa::Counter> SyncEvent::counter() const {
  if (remote_) fail(Status::not_supported, "an imported sync event can only be used by the CPU");
  if (!counter_)
    fail(Status::bad_state, "the sync event is not started; call doca_sync_event_start first");
  return counter_;
}

u64 SyncEvent::get() const {
  return remote_ ? remote_->get() : counter()->value();
}

void SyncEvent::set(u64 value) const {
  remote_ ? remote_->set(value) : counter()->set(value);
}

u64 SyncEvent::add(u64 addend) const {
  return remote_ ? remote_->add(addend) : counter()->add(addend);
}

void SyncEvent::wait(const dpa::Condition& condition, dpa::Scheduler& scheduler) const {
  if (!remote_) return counter()->wait(condition, scheduler);
  struct Watch {
    std::shared_ptr<RemoteCounter> remote;
    dpa::Counter& mirror = remote->watch();
    ~Watch() { remote->unwatch(); }
  };
  Watch{remote_}.mirror.wait(condition, scheduler);
}

void SyncEvent::finish_when(const dpa::Condition& condition, Task& task) {
  RemoteCounter* const remote = remote_.get();
  (remote != nullptr ? remote->watch() : *counter_)
      .when(condition, this, [remote, &task](bool reached) {
        if (remote != nullptr) remote->unwatch();
        task.finish(reached ? Status::ok : Status::io_failed);
      });
}

void SyncEvent::require_location(Location location, const char* name) const {
  if ((locations_ >> static_cast<int>(location) & 1) != 0) return;
  fail(Status::not_supported, "neither the publisher nor the subscriber of the sync event is {}",
       name);
}

u64 SyncEvent::device_handle(const Dpa& context) {
  const std::shared_ptr<dpa::Counter> value = counter();
  require_location(Location::dpa, "on the DPA");
  const std::shared_ptr<dpa::Process>& process = context.running();
  for (const DeviceHandle& handle : handles_) {
    if (handle.belongs_to(process)) return handle.value();
  }
  process->attach(value);
  return handles_.emplace_back(process, value).value();
}

nic::Region SyncEvent::region_for_export(Location location, const char* name) {
  if (!memory_) memory_.emplace(counter());
  require_location(location, name);
  return memory_->region();
}

const SealedDescriptor& SyncEvent::export_for_pci(Hub& hub) {
  if (pci_export_) return pci_descriptor_;
  pci_export_ = std::make_unique<PciExport>(
      hub, region_for_export(Location::remote_pci, "across the PCI bus"));
  pci_descriptor_ = seal({.kind = Descriptor::Kind::pci_event,
                          .key = pci_export_->key(),
                          .range = CounterMemory::range,
                          .contact = pci_export_->contact()});
  return pci_descriptor_;
}

const SealedDescriptor& SyncEvent::export_for_net(Hub& hub) {
  if (net_key_) return net_descriptor_;
  net_key_.emplace(hub.shared_domain(),
                   region_for_export(Location::remote_net, "across the network"));
  net_descriptor_ = seal({Descriptor::Kind::net_event, net_key_->key(), CounterMemory::range});
  return net_descriptor_;
}

Status EventTask::perform(u64 (*access)(SyncEvent& event, u64 operand)) {
  Status status = Status::ok;
  try {
    const u64 value = access(context<SyncEvent>(), operand);
    if (result != nullptr) *result = value;
  } catch (const Error& error) {
    status = error.status();
  }
  finish(status);
  return Status::ok;
}

Status EventTask::wait_until(dpa::Condition::Relation relation) {
  context<SyncEvent>().finish_when({relation, operand, mask}, *this);
  return Status::ok;
}

u64 SyncEventRemoteNet::device_handle(const Dpa& context) {
  const std::shared_ptr<dpa::Process>& process = context.running();
  for (const DeviceHandle& handle : handles_) {
    if (handle.belongs_to(process)) return handle.value();
  }
  return handles_
      .emplace_back(process,
                    std::make_shared<dpa::RemoteEvent>(dpa::RemoteEvent{{key(), address()}}))
      .value();
}

}  // namespace softdpa::doca

using softdpa::Status;
using softdpa::u64;
using softdpa::doca::SyncEvent;

Status doca_sync_event_task_get::start() {
  softdpa::required(result);
  return perform([](SyncEvent& event, u64 /*operand*/) { return event.get(); });
}

Status doca_sync_event_task_notify_set::start() {
  return perform([](SyncEvent& event, u64 value) {
    event.set(value);
    return value;
  });
}

Status doca_sync_event_task_notify_add::start() {
  return perform([](SyncEvent& event, u64 addend) { return event.add(addend); });
}
