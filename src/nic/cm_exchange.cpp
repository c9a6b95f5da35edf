#include "nic/cm_exchange.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>

#include "nic/core.h"

namespace softdpa::nic {
namespace {

using roce::CmKind;

constexpr const char* port_locks = "cm-ports";
constexpr u32 id_bits = 20;
constexpr u32 first_free_port = 32768;
constexpr u32 free_ports = 28232;

u64 port_slot(PortSpace space, const card::Function& function, u16 port) {
  const u64 kind =
      (space == PortSpace::udp) + 2 * (space == PortSpace::ib) + 3 * (space == PortSpace::ipoib);
  return (4 * function.vhca_id + kind) << 16 | port;
}

roce::Gid gid_of_socket(const sockaddr* address) {
  roce::Gid gid{};
  if (address != nullptr && address->sa_family == AF_INET) {
    gid = card::mapped_gid(
        std::bit_cast<card::Ipv4>(reinterpret_cast<const sockaddr_in*>(address)->sin_addr));
  } else if (address != nullptr && address->sa_family == AF_INET6) {
    gid = std::bit_cast<roce::Gid>(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  }
  return gid;
}

bool is_this_machine(const roce::Gid& address) {
  if ((roce::is_ipv4(address) && address[12] == 127) ||
      address == std::bit_cast<roce::Gid>(in6addr_loopback))
    return true;
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return false;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(all, freeifaddrs);
  while (all != nullptr && gid_of_socket(all->ifa_addr) != address) all = all->ifa_next;
  return all != nullptr;
}

}  // namespace

u32 CmExchange::add(CmId& id) {
  if (ids_.size() >= (1U << id_bits) / 2) fail(Status::no_memory, "there are too many connections");
  const u32 block = core_.own_address() / qps_per_block;
  for (;;) {
    const u32 number = block << id_bits | ++last_id_ % (1U << id_bits);
    if (ids_.emplace(number, &id).second) return number;
  }
}

void CmExchange::remove(CmId& id) {
  ids_.erase(id.number_);
  for (const auto& port : id.ports_) listeners_.erase(port->slot());
}

const card::Function* CmExchange::function_for(const roce::Gid& address) const {
  if (const card::Function* const function = core_.function_at(address)) return function;
  return is_this_machine(address) ? core_.card.functions().data() : nullptr;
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

std::optional<u64> CmExchange::slot_of(const roce::CmMessage& request) const {
  const card::Function* const function = function_for(request.destination_address);
  if (function == nullptr) return std::nullopt;
  return port_slot(static_cast<PortSpace>(request.port_space), *function, request.destination_port);
}

Path CmExchange::path_to_listener(const roce::CmMessage& request) {
  const std::optional<u64> slot = slot_of(request);
  u16 block = 0;
  if (!slot || !home_.holder(port_locks, *slot) ||
      pread(directory(), &block, sizeof block, *slot * sizeof block) != sizeof block) {
    return {request.route};
  }
  return core_.path_to(request.route, block * qps_per_block, true);
}

Path CmExchange::path_back(const roce::CmMessage& request) {
  roce::Route route = request.route;
  std::swap(route.source, route.destination);
  if (request.kind == CmKind::lookup) {  // It has no route of its own.
    for (const auto& [gid, address] : {std::pair{&route.source, request.destination_address},
                                       {&route.destination, request.source_address}}) {
      if (const card::Function* const function = function_for(address))
        *gid = card::mapped_gid(function->ipv4);
    }
  }
  return core_.path_to(route, (request.local_id >> id_bits) * qps_per_block, true);
}

void CmExchange::send(const Path& path, const roce::CmMessage& message) {
  outgoing_.emplace_back(path, encode(message));
  send_outgoing();
}

[[gnu::noinline]] void CmExchange::retry() {
  send_outgoing();
  if (core_.now() < next_search_) return;
  next_search_ = core_.now() + std::chrono::milliseconds(5);
  for (const u32 number : std::exchange(searching_, {})) {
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

[[gnu::noinline]] void CmExchange::receive(std::span<const u8> bytes) {
  const std::optional<roce::CmMessage> message = roce::decode_cm_message(bytes);
  if (!message) return;
  if (message->kind == CmKind::request || message->kind == CmKind::lookup)
    return receive_request(*message);

  // A request that is withdrawn before its answer cannot name our id, only its own.
  const auto id = message->remote_id != 0
                      ? ids_.find(message->remote_id)
                      : std::ranges::find_if(ids_, [&](const auto& entry) {
                          return entry.second->peer_number_ == message->local_id;
                        });
  if (id != ids_.end()) id->second->receive(core_, *message);
}

void CmExchange::receive_request(const roce::CmMessage& request) {
  const std::optional<u64> slot = slot_of(request);
  const auto found = slot ? listeners_.find(*slot) : listeners_.end();
  if (found == listeners_.end() || found->second->sink_ == nullptr) {
    const bool lookup = request.kind == CmKind::lookup;
    return send(path_back(request), {.kind = lookup ? CmKind::lookup_reply : CmKind::reject,
                                     .remote_id = request.local_id,
                                     .reason = lookup ? lookup_no_listener : reject_no_listener});
  }
  const CmId& listener = *found->second;
  CmEvent event{CmEvent::Kind::request, request};
  event.id.reset(new CmId(core_, listener, request));
  if (event.id->path_.link == nullptr) event.id->peer_died();
  listener.sink_->on_event(std::move(event));
}

void CmExchange::check_peers() {
  for (const auto& [number, id] : ids_) {
    if (id->path_.link != nullptr && id->path_.link->is_dead()) id->peer_died();
  }
}

}  // namespace softdpa::nic
