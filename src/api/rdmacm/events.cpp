// Ids, channels, and the events that pass from one to the other.
#include "base/watch.h"
#include "objects.h"
#include "runtime/nic.h"

namespace softdpa::rdmacm {
namespace {

using Kind = nic::CmEvent::Kind;

rdma_cm_event_type type_of(Kind kind) {
  switch (kind) {
    case Kind::request:
      return RDMA_CM_EVENT_CONNECT_REQUEST;
    case Kind::response:
      return RDMA_CM_EVENT_CONNECT_RESPONSE;
    case Kind::established:
      return RDMA_CM_EVENT_ESTABLISHED;
    case Kind::rejected:
      return RDMA_CM_EVENT_REJECTED;
    case Kind::unreachable:
      return RDMA_CM_EVENT_UNREACHABLE;
    case Kind::disconnected:
      break;
  }
  return RDMA_CM_EVENT_DISCONNECTED;
}

int status_of(const nic::CmEvent& cause) {
  if (cause.kind == Kind::unreachable && cause.message.reason == 0) return -ETIMEDOUT;
  return cause.kind == Kind::rejected || cause.kind == Kind::unreachable ? cause.message.reason : 0;
}

/// The peer's numbers of reads change places, to be as we would ask for them.
void describe_cause(Event& event, const Id& id) {
  const roce::CmMessage& message = event.cause.message;
  const void* const data = message.private_data.empty() ? nullptr : message.private_data.data();
  const u8 length = message.private_data.size();
  if (id.connection->is_datagram()) {
    event.param.ud = {data, length, runtime::address_of(id.connection->route()), message.qp,
                      message.queue_key};
  } else {
    event.param.conn = {data,
                        length,
                        message.initiator_depth,
                        message.responder_resources,
                        message.flow_control,
                        message.retries,
                        message.not_ready_retries,
                        message.shared_receives,
                        message.qp};
  }
}

/// The part of an event's work that is done by the thread that takes it.
void process(Event& event) {
  Id* id = &event.owner;
  if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
    event.listen_id = id;
    id = new Id(id->is_synchronous() ? nullptr : static_cast<Channel*>(id->channel), id->context,
                id->ps, std::move(event.cause.id));
    id->publish_addresses();
    event.id = id;
  }
  describe_cause(event, *id);
  if (event.event != RDMA_CM_EVENT_CONNECT_REQUEST && event.event != RDMA_CM_EVENT_CONNECT_RESPONSE)
    return;

  id->responder_resources = std::min<u8>(event.cause.message.initiator_depth, roce::max_fetches);
  id->initiator_depth = std::min<u8>(event.cause.message.responder_resources, roce::max_fetches);
  if (event.event == RDMA_CM_EVENT_CONNECT_RESPONSE && id->qp != nullptr) {
    event.status = -runtime::verbs_errno([&] {
      id->move_qp(IBV_QPS_RTR);
      id->move_qp(IBV_QPS_RTS);
      id->connection->establish();
    });
    event.event = event.status == 0 ? RDMA_CM_EVENT_ESTABLISHED : RDMA_CM_EVENT_CONNECT_ERROR;
  }
}

/// Programs such as rping destroy a channel while their event thread is on its way back to it, and
/// get away with it because the kernel is slow to take their other objects down. So a channel that
/// another thread reads stays for a while.
void retire_channel(std::unique_ptr<Channel> channel) {
  const std::thread::id reader = channel->last_reader;
  if (reader == std::thread::id() || reader == std::this_thread::get_id()) return;
  static auto& retired = *new std::array<std::atomic<Channel*>, 8>();
  static std::atomic<u32> count = 0;
  delete retired[count++ % retired.size()].exchange(channel.release());
}

}  // namespace

Event::Event(Id& for_id, rdma_cm_event_type type, int code)
    : rdma_cm_event{&for_id, nullptr, type, code}, owner(for_id) {}

Id::Id(Channel* on, void* user_context, rdma_port_space space, std::unique_ptr<nic::CmId> adopted)
    : own_channel_(on == nullptr ? std::make_unique<Channel>() : nullptr) {
  if (space != RDMA_PS_TCP && space != RDMA_PS_UDP && space != RDMA_PS_IB &&
      space != RDMA_PS_IPOIB) {
    fail(Status::invalid_value, "there is no port space {:#x}", static_cast<int>(space));
  }
  channel = on != nullptr ? on : own_channel_.get();
  context = user_context;
  ps = space;
  connection = adopted ? std::move(adopted)
                       : std::make_unique<nic::CmId>(runtime::nic(),
                                                     static_cast<nic::PortSpace>(space), nullptr);
  qp_type = connection->is_datagram() ? IBV_QPT_UD : IBV_QPT_RC;
}

Id::~Id() {
  if (event != nullptr) rdma_ack_cm_event(event);
  connection->set_sink(nullptr);
  // The program may have destroyed the channel first.
  if (auto* const on = static_cast<Channel*>(channel); on->handle_is_live()) {
    on->events.withdraw([&](const auto& waiting) { return &waiting->owner == this; });
  }
  std::unique_lock lock(mutex_);
  acknowledged_.wait(lock, [&] { return taken_ == 0; });
  lock.unlock();
  connection.reset();
}

void Id::on_event(nic::CmEvent cause) {
  auto next = std::make_unique<Event>(*this, type_of(cause.kind), status_of(cause));
  next->cause = std::move(cause);
  post(std::move(next));
}

void Id::post(std::unique_ptr<Event> next) {
  if (auto* const on = static_cast<Channel*>(channel); on->handle_is_live())
    on->events.push(std::move(next));
}

void Id::count_taken(int change) {
  const std::lock_guard lock(mutex_);
  taken_ += change;
  acknowledged_.notify_all();
}

int Id::finish_call() {
  if (!is_synchronous()) return 0;
  if (event != nullptr) rdma_ack_cm_event(std::exchange(event, nullptr));
  if (rdma_get_cm_event(channel, &event) != 0) return -1;
  if (event->status == 0) return 0;
  errno = event->status < 0 ? -event->status : ECONNREFUSED;
  return -1;
}

void Id::move_to(Channel* target) {
  if (target == nullptr && is_synchronous())
    fail(Status::invalid_value, "the id has no channel already");
  std::unique_ptr<Channel> fresh = target == nullptr ? std::make_unique<Channel>() : nullptr;
  if (event != nullptr && is_synchronous()) rdma_ack_cm_event(std::exchange(event, nullptr));
  connection->set_sink(nullptr);
  auto waiting = static_cast<Channel*>(channel)->events.withdraw(
      [&](const auto& each) { return &each->owner == this; });
  own_channel_ = std::move(fresh);
  channel = target != nullptr ? target : own_channel_.get();
  for (auto& each : waiting) post(std::move(each));
  connection->set_sink(this);
}

}  // namespace softdpa::rdmacm

using namespace softdpa;
using namespace softdpa::rdmacm;

rdma_event_channel* rdma_create_event_channel() {
  return verbs_pointer([] { return new Channel; });
}

void rdma_destroy_event_channel(rdma_event_channel* channel) {
  verbs_sign([&] { retire_channel(std::unique_ptr<Channel>(&verbs_object<Channel>(channel))); });
}

int rdma_create_id(rdma_event_channel* channel, rdma_cm_id** id, void* context,
                   rdma_port_space space) {
  return verbs_sign([&] {
    required(id);
    auto* const made =
        new Id(channel == nullptr ? nullptr : &verbs_object<Channel>(channel), context, space);
    made->connection->set_sink(made);
    *id = made;
  });
}

int rdma_destroy_id(rdma_cm_id* id) {
  return verbs_sign([&] { delete &id_of(id); });
}

int rdma_migrate_id(rdma_cm_id* id, rdma_event_channel* channel) {
  return verbs_sign(
      [&] { id_of(id).move_to(channel == nullptr ? nullptr : &verbs_object<Channel>(channel)); });
}

int rdma_get_cm_event(rdma_event_channel* handle, rdma_cm_event** result) {
  Channel* const channel = verbs_pointer([&] {
    required(result);
    runtime::nic().stop_polling();
    return &verbs_object<Channel>(handle);
  });
  if (channel == nullptr) return -1;
  channel->last_reader = std::this_thread::get_id();
  const Watch watch = blocked_call("waits for a connection's event", SOFTDPA_CALLER);
  auto next = channel->events.pop([](const auto& taken) { taken->owner.count_taken(1); });
  if (!next) return -1;
  Event* const event = next->release();
  if (verbs_sign([&] { process(*event); }) != 0) {
    rdma_ack_cm_event(event);
    return -1;
  }
  if (event->listen_id != nullptr) id_of(event->id).connection->set_sink(&id_of(event->id));
  *result = event;
  return 0;
}

int rdma_ack_cm_event(rdma_cm_event* handle) {
  return verbs_sign([&] {
    const std::unique_ptr<Event> event(&verbs_object<Event>(handle));
    if (event->counted) event->owner.count_taken(-1);
  });
}

const char* rdma_event_str(rdma_cm_event_type type) {
#define NAME(event) "RDMA_CM_EVENT_" #event
  static constexpr const char* names[] = {
      NAME(ADDR_RESOLVED),   NAME(ADDR_ERROR),       NAME(ROUTE_RESOLVED), NAME(ROUTE_ERROR),
      NAME(CONNECT_REQUEST), NAME(CONNECT_RESPONSE), NAME(CONNECT_ERROR),  NAME(UNREACHABLE),
      NAME(REJECTED),        NAME(ESTABLISHED),      NAME(DISCONNECTED),   NAME(DEVICE_REMOVAL),
      NAME(MULTICAST_JOIN),  NAME(MULTICAST_ERROR),  NAME(ADDR_CHANGE),    NAME(TIMEWAIT_EXIT)};
#undef NAME
  return static_cast<size_t>(type) < std::size(names) ? names[type] : "UNKNOWN EVENT";
}
