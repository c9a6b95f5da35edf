// The connection manager on a real network, which loses and repeats messages, and where a message
// says only what its sender claims.
#include "nic/cm_exchange.h"
#include "nic/core.h"

namespace softdpa::nic {
namespace {

/// Requests past this many are dropped, and a real peer sends its own again.
constexpr size_t max_half_open = 1024;

bool opens_connection(const roce::CmMessage& message) {
  return message.kind == roce::CmKind::request || message.kind == roce::CmKind::lookup;
}

}  // namespace

u32 CmExchange::addressee(const Arrival& arrival) {
  std::optional message = roce::decode_cm_message({arrival.payload, arrival.packet.length});
  if (!message) return core_.own_address();
  message->destination_address = arrival.route.destination;
  const u32 qp =
      opens_connection(*message) ? find_listener(*message) : qp_of_id(message->remote_id);
  return qp == 0 ? core_.own_address() : qp;
}

void CmExchange::receive_from_wire(roce::CmMessage message, const roce::Route& route) {
  using roce::CmKind;
  const roce::Gid& peer = route.source;
  const Path back =
      core_.wire->path_to({{}, peer, message.route.flow_label, message.route.traffic_class});
  if (back.link == nullptr) return;
  if (opens_connection(message)) {
    message.route.source = message.source_address = peer;
    message.route.destination = message.destination_address = route.destination;
    return receive_request_from_wire(message, back);
  }

  u32 number = message.remote_id;
  // A request that is withdrawn before its answer cannot name our id, only its own.
  if (const auto caller = callers_.find({peer, message.local_id});
      number == 0 && caller != callers_.end())
    number = caller->second;
  if (message.kind == CmKind::received) return repeater_.note_received(number, peer, core_.now());
  const auto found = ids_.find(number);
  CmId* const id = found != ids_.end() && found->second->path_.is_wire() &&
                           found->second->path_.route.destination == peer
                       ? found->second
                       : nullptr;
  if (id == nullptr || id->state_ == CmId::State::closed) {
    if (message.kind == CmKind::disconnect) {
      post(back, {.kind = CmKind::disconnected,
                  .transaction = message.transaction,
                  .local_id = number,
                  .remote_id = message.local_id});
    }
    if (message.kind != CmKind::reply && message.kind != CmKind::ready)
      repeater_.note_answered(number, peer);
  }
  if (id == nullptr || id->receive_repeat(core_, message)) return;
  const CmId::State before = id->state_;
  id->receive(core_, message);
  if (id->state_ != before) repeater_.note_answered(number, peer);
  if (id->state_ == CmId::State::established) half_open_.erase(number);
}

void CmExchange::receive_request_from_wire(const roce::CmMessage& request, const Path& back) {
  const std::pair caller(back.route.destination, request.local_id);
  if (const auto known = callers_.find(caller); known != callers_.end()) {
    ids_.at(known->second)->receive_repeat(core_, request);
  } else if (half_open_.size() >= max_half_open) {
    core_.environment.findings.count("connection requests dropped because too many were waiting",
                                     1);
  } else if (request.kind == roce::CmKind::request &&
             request.log_mtu > core_.card.network()->log_mtu) {
    refuse(request, back, reject_mtu);
  } else if (const u32 number = receive_request(request, back)) {
    callers_[caller] = number;
    half_open_.insert(number);
  }
}

void CmExchange::repeat_what_is_due() {
  const CmRepeater::Due due = repeater_.take_due(core_.now());
  for (const CmRepeater::Letter& letter : due.again) post(letter.path, letter.message);
  for (const u32 number : due.unanswered) {
    if (const auto id = ids_.find(number); id != ids_.end()) id->second->peer_died();
  }
}

void CmExchange::leave_network() {
  for (const auto& [number, id] : ids_) {
    if (id->path_.is_wire()) id->leave(core_);
  }
}

}  // namespace softdpa::nic
