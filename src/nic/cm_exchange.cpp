#include "nic/cm_exchange.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "nic/core.h"

namespace softdpa::nic {
namespace {

using roce::CmKind;

constexpr const char* port_locks = "cm-ports";
constexpr u32 first_free_port = 32768;
constexpr u32 free_ports = 28232;

u64 port_slot(PortSpace space, const card::Function& function, u16 port) {
  const u64 kind =
      (space == PortSpace::udp) + 2 * (space == PortSpace::ib) + 3 * (space == PortSpace::ipoib);
  return (4 * function.vhca_id + kind) << 16 | port;
}

}  // namespace

u32 CmExchange::qp_of_id(u32 number) {
  return (number >> id_bits) * qps_per_block;
}

u32 CmExchange::add(CmId& id) {
  if (ids_.size() >= (1U << id_bits) / 2) fail(Status::no_memory, "there are too many connections");
  const u32 block = core_.own_address() / qps_per_block;
  // Peers remember numbers for a while, so those of the block's last owner must not come again.
  if (last_id_ == 0) last_id_ = core_.randomness.next();
  for (;;) {
    const u32 number = block << id_bits | ++last_id_ % (1U << id_bits);
    if (ids_.emplace(number, &id).second) return number;
  }
}

void CmExchange::remove(CmId& id) {
  ids_.erase(id.number_);
  half_open_.erase(id.number_);
  const auto caller = callers_.find({id.path_.route.destination, id.peer_number_});
  if (caller != callers_.end() && caller->second == id.number_) callers_.erase(caller);
  for (const auto& port : id.ports_) listeners_.erase(port->slot());
}

const card::Function* CmExchange::function_for(const roce::Gid& address) const {
  if (const card::Function* const function = core_.function_at(address)) return function;
  const std::optional<card::Attachment>& network = core_.card.network();
  // One machine can play several, each with an address of its own.
  const bool is_alias = network ? card::is_loopback(address) && !card::is_loopback(network->address)
                                : card::is_this_machine(address);
  return is_alias ? core_.card.functions().data() : nullptr;
}

bool CmExchange::is_on_network(const roce::Gid& address) const {
  return core_.wire && core_.wire->path_to({.destination = address}).link != nullptr;
}

std::vector<std::unique_ptr<card::Claim>> CmExchange::claim_port(PortSpace space,
                                                                 const card::Function* function,
                                                                 u16& port) {
  const std::span functions = function != nullptr ? std::span(function, 1) : core_.card.functions();
  const u32 start = core_.randomness.next() % free_ports;
  for (u32 attempt = 0; attempt < (port == 0 ? free_ports : 1); ++attempt) {
    const u16 wanted = port != 0 ? port : first_free_port + (start + attempt) % free_ports;
    std::vector<std::unique_ptr<card::Claim>> claims;
    for (const card::Function& each : functions)
      claims.push_back(home_.claim(port_locks, port_slot(space, each, wanted)));
    if (std::ranges::all_of(claims, [](const auto& claim) { return claim != nullptr; })) {
      port = wanted;
      return claims;
    }
  }
  if (port == 0) fail(Status::already_exists, "no port is free");
  fail(Status::already_exists, "port {} is in use", port);
}

int CmExchange::directory() {
  if (!directory_) {
    const std::filesystem::path path = home_.path() / "cm-listeners.v1";
    directory_ = Fd::checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
                             "cannot open " + path.string());
  }
  return directory_.get();
}

void CmExchange::announce(CmId& listener) {
  const u16 block = core_.own_address() / qps_per_block;
  for (const auto& port : listener.ports_) {
    if (pwrite(directory(), &block, sizeof block, port->slot() * sizeof block) != sizeof block) {
      fail_errno("cannot write in SOFTDPA_HOME");
    }
    listeners_[port->slot()] = &listener;
  }
}

std::vector<u64> CmExchange::slots_of(const roce::CmMessage& request) const {
  const card::Function* const named = function_for(request.destination_address);
  if (named == nullptr) return {};
  const bool names_all = named->network && request.destination_address == named->address();
  std::vector<u64> slots;
  for (const card::Function* const function :
       names_all ? core_.card.all_functions() : std::vector{named}) {
    slots.push_back(
        port_slot(static_cast<PortSpace>(request.port_space), *function, request.destination_port));
  }
  return slots;
}

u32 CmExchange::find_listener(const roce::CmMessage& request) {
  for (const u64 slot : slots_of(request)) {
    u16 block = 0;
    if (home_.holder(port_locks, slot) &&
        pread(directory(), &block, sizeof block, slot * sizeof block) == sizeof block) {
      return block * qps_per_block;
    }
  }
  return 0;
}

Path CmExchange::path_to_listener(const roce::CmMessage& request) {
  if (!core_.is_local(request.route.destination)) return core_.path_to(request.route, 0, true);
  const u32 qp = find_listener(request);
  return qp == 0 ? Path{request.route} : core_.path_to(request.route, qp, true);
}

Path CmExchange::path_back(const roce::CmMessage& request) {
  roce::Route route = request.route;
  std::swap(route.source, route.destination);
  if (request.kind == CmKind::lookup) {  // It has no route of its own.
    for (const auto& [gid, address] : {std::pair{&route.source, request.destination_address},
                                       {&route.destination, request.source_address}}) {
      if (const card::Function* const function = function_for(address)) *gid = function->address();
    }
  }
  return core_.path_to(route, qp_of_id(request.local_id), true);
}

void CmExchange::send(const Path& path, const roce::CmMessage& message) {
  // A lookup is never established: its answer is its end.
  if (message.kind == CmKind::lookup_reply) half_open_.erase(message.local_id);
  if (path.is_wire()) repeater_.note_sent(path, message, core_.read_clock());
  post(path, message);
}

void CmExchange::post(const Path& path, const roce::CmMessage& message) {
  outgoing_.emplace_back(path, encode(message));
  send_outgoing();
}

[[gnu::noinline]] void CmExchange::retry() {
  send_outgoing();
  if (core_.now() < next_search_) return;
  next_search_ = core_.now() + std::chrono::milliseconds(5);
  repeat_what_is_due();
  // A request that was repeated is refused twice, and must still be made again only once.
  for (const auto due = std::exchange(searching_, {});
       const u32 number : std::set(due.begin(), due.end())) {
    if (const auto id = ids_.find(number); id != ids_.end()) id->second->search(core_);
  }
}

void CmExchange::send_outgoing() {
  const roce::Packet packet{.opcode = opcode_for(roce::Service::ud, {roce::Operation::send}),
                            .log_mtu = 12,
                            .dest_qp = roce::cm_qp,
                            .source_qp = roce::cm_qp,
                            .length = sizeof(roce::Mad),
                            .key = roce::cm_queue_key};
  std::vector<const Link*> full;
  std::erase_if(outgoing_, [&](const auto& letter) {
    const auto& [path, mad] = letter;
    if (std::ranges::count(full, path.link.get()) != 0) return false;
    u8* const payload = core_.reserve(path, packet);
    if (payload == nullptr) {
      full.push_back(path.link.get());
      return false;
    }
    std::ranges::copy(mad, payload);
    core_.send(path, packet, payload);
    return true;
  });
}

[[gnu::noinline]] void CmExchange::receive(const Arrival& arrival) {
  const roce::Packet& packet = arrival.packet;
  const std::optional<roce::CmMessage> message =
      roce::decode_cm_message({arrival.payload, packet.length});
  if (!message || packet.service() != roce::Service::ud || packet.key != roce::cm_queue_key)
    return core_.environment.findings.count("RoCE packets dropped as malformed or unsupported", 1);
  if (arrival.is_from_wire()) return receive_from_wire(*message, arrival.route);
  if (message->kind == CmKind::request || message->kind == CmKind::lookup) {
    receive_request(*message, path_back(*message));
    return;
  }

  // A request that is withdrawn before its answer cannot name our id, only its own.
  const auto id = message->remote_id != 0
                      ? ids_.find(message->remote_id)
                      : std::ranges::find_if(ids_, [&](const auto& entry) {
                          return entry.second->peer_number_ == message->local_id;
                        });
  if (id != ids_.end() && !id->second->path_.is_wire()) id->second->receive(core_, *message);
}

u32 CmExchange::receive_request(const roce::CmMessage& request, const Path& back) {
  for (const u64 slot : slots_of(request)) {
    const auto found = listeners_.find(slot);
    if (found == listeners_.end() || found->second->sink_ == nullptr) continue;
    const CmId& listener = *found->second;
    // Whoever listens on loopback, or within the card, is not there for the network.
    if (back.is_wire() && !listener.local_.is_any() && listener.local_.address != back.route.source)
      continue;
    CmEvent event{CmEvent::Kind::request, request};
    event.id.reset(new CmId(core_, listener, request, back));
    const u32 number = event.id->number_;
    if (back.link == nullptr) event.id->peer_died();
    listener.sink_->on_event(std::move(event));
    return number;
  }
  refuse(request, back, request.kind == CmKind::lookup ? lookup_no_listener : reject_no_listener);
  return 0;
}

void CmExchange::refuse(const roce::CmMessage& request, const Path& back, u16 reason) {
  post(back, {.kind = request.kind == CmKind::lookup ? CmKind::lookup_reply : CmKind::reject,
              .transaction = request.transaction,
              .remote_id = request.local_id,
              .reason = reason});
}

void CmExchange::check_peers() {
  for (const auto& [number, id] : ids_) {
    if (id->path_.link != nullptr && id->path_.link->is_dead()) id->peer_died();
  }
}

}  // namespace softdpa::nic
