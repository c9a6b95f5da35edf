#include "doca/dpa/verbs_handles.h"

#include "dpa/ethernet_queues.h"

namespace softdpa::doca {
namespace {

nic::RqConfig receive_layout_of(const ReceiveShape& shape, const QueueMemory& memory) {
  return {memory.entries(), shape.entries, shape.stride, memory.doorbell(), shape.linked};
}

/// `fill` adds the rings to a new T.
template <class T, class Queue, class Fill>
u64 verbs_handle(Queue& queue, const Dpa& context, const Fill& fill) {
  const std::shared_ptr<dpa::Process>& process = context.running();
  if (!queue.device_side) {
    const auto device = std::make_shared<T>();
    device->nic_queues = queue.rings();
    device->owner = context.extension();
    device->record = queue.rings()->memory.doorbell();
    fill(*device, *queue.rings());
    queue.device_side = std::make_shared<DeviceHandle>(process, device);
  }
  const auto handle = std::static_pointer_cast<DeviceHandle>(queue.device_side);
  if (!handle->belongs_to(process))
    fail(Status::invalid_value, "the queue was already given to another DPA context");
  return handle->value();
}

void add_rings(dpa::VerbsQp& device, QpRings& rings, const Dpa& context) {
  device.qp = &rings.qp;
  device.user_index = rings.init.user_index;
  if (rings.send_blocks != 0)
    device.sends.emplace(context.core()->machine, "Verbs send", rings.qp, rings.send_ring(),
                         rings.send_blocks, device.record);
  if (rings.receives)
    device.receives.emplace(*rings.receives, receive_layout_of(rings.receive_shape, rings.memory));
  if (rings.srq && rings.init.receive_context)
    rings.init.receive_context->note_shared_receives(rings.qp.number(), rings.srq->queue.number());
}

}  // namespace

std::shared_ptr<nic::CompletionQueue> completion_queue_of(const DpaCompletion& completion) {
  return {completion.started(), &completion.started()->nic_queue()};
}

u64 device_handle(VerbsQp& qp, const Dpa& context) {
  return verbs_handle<dpa::VerbsQp>(qp, context, [&](dpa::VerbsQp& device, QpRings& rings) {
    add_rings(device, rings, context);
  });
}

u64 device_handle(VerbsSrq& srq, const Dpa& context) {
  return verbs_handle<dpa::VerbsSrq>(srq, context, [](dpa::VerbsSrq& device, SrqRings& rings) {
    device.receives.emplace(rings.queue, receive_layout_of(rings.shape, rings.memory));
  });
}

u64 device_handle(VerbsEthSq& sq, const Dpa& context) {
  return verbs_handle<dpa::VerbsEthSq>(sq.qp(), context,
                                       [&](dpa::VerbsEthSq& device, QpRings& rings) {
                                         add_rings(device, rings, context);
                                         device.offloads = sq.offloads;
                                       });
}

u64 device_handle(VerbsEthRq& rq, const Dpa& context) {
  return verbs_handle<dpa::VerbsEthRq>(
      rq.qp(), context,
      [&](dpa::VerbsEthRq& device, QpRings& rings) { add_rings(device, rings, context); });
}

}  // namespace softdpa::doca
