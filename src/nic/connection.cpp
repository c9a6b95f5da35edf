#include "nic/connection.h"

#include <algorithm>

#include "base/endian.h"
#include "nic/nic.h"

namespace softdpa::nic {
namespace {

using roce::CmKind;
using Kind = CmEvent::Kind;

constexpr u16 lookup_rejected = 2;
constexpr u8 cm_ack_timeout = 16;
/// Programs such as perftest connect while their peer is still on its way to listening, and rely on
/// a card's connection manager being slower than that.
constexpr Nanoseconds listener_grace = std::chrono::seconds(1);

/// The GID of `function` that is of the same kind as the address by which the peer was named.
roce::Gid gid_towards(const card::Function& function, const roce::Gid& peer) {
  return peer[0] == 0xfe ? card::link_local_gid(function.mac()) : function.address();
}

}  // namespace

bool Endpoint::is_any() const {
  return address == roce::Gid{} || address == card::mapped_gid({});
}

CmId::CmId(Nic& nic, PortSpace space, CmSink* sink) : nic_(nic), space_(space), sink_(sink) {
  const Nic::Control core(nic_);
  number_ = core->cm.add(*this);
  attributes_ = {.access = access::all,
                 .queue_key = datagram_queue_key,
                 .receive_psn = core->randomness.next() & roce::psn_mask,
                 .timeout = cm_ack_timeout};
}

CmId::CmId(Core& core, const CmId& listener, const roce::CmMessage& request, Path back)
    : nic_(listener.nic_),
      space_(listener.space_),
      state_(State::requested),
      function_(listener.function_ != nullptr ? listener.function_
                                              : core.cm.function_for(request.destination_address)),
      local_{request.destination_address, request.destination_port},
      peer_{request.source_address, request.source_port},
      path_(std::move(back)),
      transaction_(request.transaction),
      attributes_(listener.attributes_),
      has_own_timeout_(listener.has_own_timeout_) {
  adopt(request);
  attributes_.receive_psn = core.randomness.next() & roce::psn_mask;
  attributes_.log_mtu = request.log_mtu;
  attributes_.retries = request.retries;
  if (!has_own_timeout_) attributes_.timeout = request.ack_timeout;
  number_ = core.cm.add(*this);
}

CmId::~CmId() {
  const Nic::Lock core(nic_);
  core->cm.remove(*this);
  if (core.inherited()) return;
  leave(*core);
  core.settle();
}

void CmId::leave(Core& core) {
  if (state_ == State::established) {
    core.cm.send(path_, message(CmKind::disconnect, {.qp = attributes_.peer_qp}));
    state_ = State::disconnecting;
  } else if (state_ >= State::connecting && state_ <= State::accepted) {
    send_refusal(core, {});
    state_ = State::closed;
  }
}

void CmId::set_sink(CmSink* sink) {
  const Nic::Lock lock(nic_);
  sink_ = sink;
  if (sink_ == nullptr) return;
  for (CmEvent& event : std::exchange(held_, {})) sink_->on_event(std::move(event));
}

void CmId::set_traffic_class(u8 traffic_class) {
  const Nic::Control lock(nic_);
  path_.route.traffic_class = traffic_class;
}

void CmId::set_ack_timeout(u8 code) {
  if (code > 31) fail(Status::invalid_value, "a timeout is from 0 to 31, not {}", code);
  const Nic::Control lock(nic_);
  attributes_.timeout = code;
  has_own_timeout_ = true;
}

void CmId::expect(State state, std::string_view call) const {
  constexpr std::string_view names[] = {
      "is not bound",         "is bound",         "is listening",  "has resolved its peer",
      "waits for a response", "has a response",   "has a request", "has accepted",
      "is established",       "is disconnecting", "has ended"};
  if (state_ != state) {
    fail(Status::bad_state, "only a connection that {} can {}, and this one {}",
         names[static_cast<int>(state)], call, names[static_cast<int>(state_)]);
  }
}

void CmId::bind(const Endpoint& local) {
  bind(*Nic::Control(nic_), local);
}

void CmId::bind(const card::Function& function, u16 port) {
  bind(*Nic::Control(nic_), {function.address(), port}, &function);
}

void CmId::bind(Core& core, const Endpoint& local, const card::Function* function) {
  expect(State::idle, "bind");
  if (function == nullptr && !local.is_any()) function = core.cm.function_for(local.address);
  if (!local.is_any() && (function == nullptr || function->side != core.card.side())) {
    fail(Status::not_found, "no port has that address; show_gids lists them");
  }
  Endpoint bound = local;
  ports_ = core.cm.claim_port(space_, function, bound.port);
  local_ = bound;
  function_ = function;
  state_ = State::bound;
}

bool CmId::resolve(const Endpoint& peer) {
  const Nic::Control core(nic_);
  if (state_ != State::idle) expect(State::bound, "resolve");
  Endpoint target = peer;
  if (target.is_any())
    target.address = (function_ != nullptr ? *function_ : core->card.functions()[0]).address();
  const card::Function* const remote = core->cm.function_for(target.address);
  if (remote == nullptr && !core->cm.is_on_network(target.address)) return false;

  if (function_ == nullptr) {
    const bool same_side = remote != nullptr && remote->side == core->card.side();
    const card::Function& source =
        same_side ? *remote : core->card.functions()[remote == nullptr ? 0 : remote->port];
    const roce::Gid address = same_side ? target.address : gid_towards(source, target.address);
    if (state_ == State::idle) bind(*core, {address});
    local_.address = address;
    function_ = &source;
  }
  peer_ = target;
  path_.route.source = gid_towards(*function_, target.address);
  path_.route.destination =
      remote == nullptr ? target.address : gid_towards(*remote, target.address);
  if (remote == nullptr) attributes_.log_mtu = function_->log_mtu();
  state_ = State::resolved;
  return true;
}

void CmId::listen() {
  const Nic::Control core(nic_);
  if (state_ == State::listening) return;
  if (state_ == State::idle) bind(*core, {card::mapped_gid({})});
  expect(State::bound, "listen");
  core->cm.announce(*this);
  state_ = State::listening;
}

roce::CmMessage CmId::message(CmKind kind, const CmParameters& parameters) const {
  const std::span<const u8> data = parameters.private_data;
  if (data.size() > private_data_size(kind)) {
    fail(Status::invalid_value, "this message holds {} bytes of private data, not {}",
         private_data_size(kind), data.size());
  }
  if (std::max(parameters.responder_resources, parameters.initiator_depth) > roce::max_fetches) {
    fail(Status::invalid_value, "at most {} reads and atomics can be outstanding",
         roce::max_fetches);
  }
  return {.kind = kind,
          .transaction = transaction_,
          .guid = load_big_endian<u64>(&path_.route.source[8]),
          .local_id = number_,
          .remote_id = peer_number_,
          .port_space = static_cast<u16>(space_),
          .source_port = local_.port,
          .destination_port = peer_.port,
          .route = path_.route,
          .source_address = local_.address,
          .destination_address = peer_.address,
          .qp = parameters.qp,
          .psn = attributes_.receive_psn,
          .queue_key = datagram_queue_key,
          .about_reply = state_ == State::responded,
          .responder_resources = parameters.responder_resources,
          .initiator_depth = parameters.initiator_depth,
          .retries = std::min<u8>(parameters.retries, 7),
          .not_ready_retries = std::min<u8>(parameters.not_ready_retries, 7),
          .log_mtu = attributes_.log_mtu,
          .ack_timeout = attributes_.timeout,
          .flow_control = parameters.flow_control,
          .shared_receives = parameters.shared_receives,
          .private_data = {data.begin(), data.end()}};
}

void CmId::connect(const CmParameters& parameters) {
  const Nic::Control core(nic_);
  expect(State::resolved, "connect");
  transaction_ = number_;
  const roce::CmMessage request =
      message(is_datagram() ? CmKind::lookup : CmKind::request, parameters);
  attributes_.retries = request.retries;
  state_ = State::connecting;
  request_ = request;
  if (core->pacer != nullptr && !is_datagram()) core->pacer->negotiate(parameters.qp);
  search_until_ = core->read_clock() + listener_grace;
  search(*core);
  core.settle();
}

void CmId::search(Core& core) {
  if (state_ != State::connecting) return;
  path_ = core.cm.path_to_listener(request_);
  path_.link != nullptr ? core.cm.send(path_, request_) : found_no_listener(core);
}

void CmId::found_no_listener(Core& core) {
  if (!path_.is_wire()) path_.link = nullptr;
  if (core.now() < search_until_) return core.cm.search_again(*this);
  notify(is_datagram() ? Kind::unreachable : Kind::rejected, State::closed,
         {.reason = is_datagram() ? lookup_no_listener : reject_no_listener});
}

void CmId::accept(const CmParameters& parameters) {
  const Nic::Control core(nic_);
  if (state_ == State::closed)
    fail(Status::connection_aborted, "the peer has withdrawn its request");
  expect(State::requested, "accept");
  verdict_ = message(is_datagram() ? CmKind::lookup_reply : CmKind::reply, parameters);
  core->cm.send(path_, *verdict_);
  state_ = is_datagram() ? State::closed : State::accepted;
  if (core->pacer != nullptr && !is_datagram()) core->pacer->negotiate(parameters.qp);
  core.settle();
}

void CmId::reject(std::span<const u8> private_data) {
  const Nic::Control core(nic_);
  if (state_ == State::closed) return;
  if (state_ != State::responded) expect(State::requested, "reject");
  send_refusal(*core, private_data);
  state_ = State::closed;
  core.settle();
}

void CmId::send_refusal(Core& core, std::span<const u8> private_data) {
  roce::CmMessage refusal = message(is_datagram() ? CmKind::lookup_reply : CmKind::reject,
                                    {.private_data = private_data});
  refusal.reason = is_datagram() ? lookup_rejected : reject_by_user;
  core.cm.send(path_, *(verdict_ = refusal));
}

void CmId::establish() {
  const Nic::Control core(nic_);
  if (state_ == State::closed) return;  // The event that says so is on its way.
  expect(State::responded, "be established");
  core->cm.send(path_, message(CmKind::ready));
  state_ = State::established;
  core.settle();
}

void CmId::disconnect() {
  const Nic::Control core(nic_);
  if (state_ >= State::disconnecting) return;
  if (state_ != State::accepted) expect(State::established, "disconnect");
  core->cm.send(path_, message(CmKind::disconnect, {.qp = attributes_.peer_qp}));
  state_ = State::disconnecting;
  core.settle();
}

QpAttributes CmId::qp_attributes() const {
  const Nic::Control lock(nic_);
  QpAttributes attributes = attributes_;
  attributes.route = path_.route;
  return attributes;
}

/// Takes the peer's half of the attributes from its request or its reply.
void CmId::adopt(const roce::CmMessage& message) {
  peer_number_ = message.local_id;
  attributes_.peer_qp = message.qp;
  attributes_.send_psn = message.psn;  // Each end says where the other is to start.
  attributes_.fetches = std::min<u8>(message.responder_resources, roce::max_fetches);
  attributes_.served_fetches = std::min<u8>(message.initiator_depth, roce::max_fetches);
  attributes_.not_ready_retries = message.not_ready_retries;
}

void CmId::receive(Core& core, const roce::CmMessage& incoming) {
  const CmKind kind = incoming.kind;
  if (state_ == State::connecting &&
      kind == (is_datagram() ? CmKind::lookup_reply : CmKind::reject) &&
      incoming.reason == (is_datagram() ? lookup_no_listener : reject_no_listener)) {
    return found_no_listener(core);
  }
  if (state_ == State::connecting && kind == CmKind::lookup_reply) {
    adopt(incoming);
    return notify(incoming.reason == 0 ? Kind::established : Kind::unreachable, State::closed,
                  incoming);
  }
  if (state_ == State::connecting && kind == CmKind::reply) {
    adopt(incoming);
    return notify(Kind::response, State::responded, incoming);
  }
  if (state_ != State::connecting && incoming.local_id != peer_number_) return;
  if (kind == CmKind::reject && state_ >= State::connecting && state_ < State::closed) {
    notify(state_ >= State::established ? Kind::disconnected : Kind::rejected, State::closed,
           incoming);
  } else if (kind == CmKind::ready && state_ == State::accepted) {
    notify(Kind::established, State::established, incoming);
  } else if (kind == CmKind::disconnect && state_ > State::connecting && state_ < State::closed) {
    // Over a network, word that it was ready may have been lost.
    if (state_ == State::accepted) notify(Kind::established, State::established);
    transaction_ = incoming.transaction;
    core.cm.send(path_, message(CmKind::disconnected));
    notify(Kind::disconnected, State::closed);
  } else if (kind == CmKind::disconnected && state_ == State::disconnecting) {
    notify(Kind::disconnected, State::closed);
  }
}

bool CmId::receive_repeat(Core& core, const roce::CmMessage& repeat) {
  const bool asks = repeat.kind == CmKind::request || repeat.kind == CmKind::lookup;
  if (!asks && (repeat.kind != CmKind::reply || state_ == State::connecting)) return false;
  if (state_ == State::closed && verdict_) {
    core.cm.send(path_, *verdict_);
  } else if (state_ == (asks ? State::requested : State::responded) && !is_datagram()) {
    core.cm.send(path_, message(CmKind::received));
  } else if (!asks && state_ >= State::established) {
    core.cm.send(path_, message(CmKind::ready));
  }
  return true;
}

void CmId::peer_died() {
  if (state_ < State::connecting || state_ == State::closed) return;
  if (state_ >= State::established) return notify(Kind::disconnected, State::closed);
  notify(state_ == State::connecting ? Kind::unreachable : Kind::rejected, State::closed,
         {.reason = state_ == State::connecting ? u16{0} : reject_by_user});
}

void CmId::notify(Kind kind, State next, const roce::CmMessage& cause) {
  state_ = next;
  sink_ != nullptr ? sink_->on_event({kind, cause}) : held_.push_back({kind, cause});
}

}  // namespace softdpa::nic
