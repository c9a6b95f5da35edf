#include "dpa/rdma_queues.h"

namespace softdpa::dpa {
namespace {

/// How long a full queue may be stuck before the post is an overrun. A peer that is itself emulated
/// can be late with a receive where a card's would not have been.
constexpr std::chrono::seconds overrun_grace(2);

}  // namespace

RdmaQueues::Connection::Connection(RdmaQueues& owner, u32 id)
    : memory(size_t{owner.config_.sends} * nic::block_size),
      qp(owner.config_.domain, {.send_ring = nic::Place::of(memory.data()),
                                .send_blocks = owner.config_.sends,
                                .send_cq = &owner.completions().nic_queue(),
                                .receives = &owner.receive_queue_,
                                .shared_receives = true,
                                .receive_cq = &owner.completions().nic_queue(),
                                .user_index = id}),
      ring(owner.machine_, "RDMA send", qp, nic::Place::of(memory.data()), owner.config_.sends) {}

RdmaQueues::RdmaQueues(Machine& machine, Config config)
    : machine_(machine),
      config_(std::move(config)),
      scratch_key_(config_.domain,
                   {nic::Place::of(&scratch_), sizeof scratch_, nic::access::local_write}),
      receive_memory_(config_.receives),
      receive_queue_(config_.domain, receive_layout()),
      receives_(receive_queue_, receive_layout()) {}

nic::RqConfig RdmaQueues::receive_layout() {
  return {.ring = nic::Place::of(receive_memory_.data()),
          .size = config_.receives,
          .doorbell = nic::Place::of(&record_)};
}

nic::QueuePair& RdmaQueues::open(u32 connection) {
  const std::lock_guard lock(mutex_);
  if (connection >= connections_.size()) connections_.resize(connection + 1);
  connections_[connection] = std::make_unique<Connection>(*this, connection);
  return connections_[connection]->qp;
}

bool RdmaQueues::post(const Activation& poster, u32 connection, const nic::SendRequest& request,
                      bool flush) {
  const std::lock_guard lock(mutex_);
  const bool exists = connection < connections_.size() && connections_[connection];
  if (!exists || connections_[connection]->qp.state() == nic::QpState::reset) {
    throw DeviceError(Finding{
        Rule::stale_handle,
        exists ? fmt::format("connection {} of this RDMA context is not connected yet", connection)
               : fmt::format("this RDMA context has no connection {}", connection),
        {},
        "connect before posting, and pass what doca_rdma_connection_get_id gave"}
                          .add("started", made_));
  }
  SendRing& ring = connections_[connection]->ring;
  if (const SendRing::Congestion congestion = ring.make_room(1);
      congestion != SendRing::Congestion::none) {
    if (congestion == SendRing::Congestion::stuck &&
        (!ring.has_rung_work() || ring.stalled_for() > overrun_grace))
      throw DeviceError(ring.overrun());
    return false;
  }
  ring.post(request);
  if (!flush) ring.unrung().note_poster(poster);
  if (flush) ring.ring();
  return true;
}

void RdmaQueues::post_receive(const nic::Sge& buffer) {
  const std::lock_guard lock(mutex_);
  if (!receives_.has_room(1))
    refuse_receives(fmt::format(
        "the RDMA receive queue of {} requests is full, and is given another", config_.receives));
  receives_.post(std::span(&buffer, 1));
  receives_.commit();
}

void RdmaQueues::repost_receives(u32 count) {
  const std::lock_guard lock(mutex_);
  if (!receives_.repost(count))
    refuse_receives(fmt::format(
        "a receive ack of {}, which is more than were used and not posted again", count));
  receives_.commit();
}

void RdmaQueues::refuse_receives(const std::string& message) {
  const nic::ReceiveQueue::Counts counts = receive_queue_.counts();
  Finding finding{Rule::queue_overrun,
                  message,
                  {},
                  "post or ack one receive for each that was used; doca_rdma_set_recv_queue_size "
                  "makes room for more"};
  finding.add("counts",
              fmt::format("{} posted, {} used", counts.taken + counts.available, counts.taken));
  throw DeviceError(finding.add("started", made_));
}

}  // namespace softdpa::dpa
