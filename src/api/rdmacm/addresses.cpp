// Devices, socket addresses, and binding and resolving them.
#include <netdb.h>

#include <cstring>
#include <map>

#include "objects.h"
#include "runtime/environment.h"
#include "runtime/nic.h"

namespace softdpa::rdmacm {
namespace {

/// The memory of one result of rdma_getaddrinfo.
struct AddressInfo : rdma_addrinfo {
  AddressInfo() : rdma_addrinfo{} {}

  void set(bool source, const sockaddr* address, socklen_t length) {
    if (address == nullptr || length == 0) return;
    sockaddr_storage& storage = addresses[source];
    std::memcpy(&storage, address, std::min<size_t>(length, sizeof storage));
    (source ? ai_src_addr : ai_dst_addr) = reinterpret_cast<sockaddr*>(&storage);
    (source ? ai_src_len : ai_dst_len) = length;
    if (ai_family == AF_UNSPEC) ai_family = address->sa_family;
  }

  sockaddr_storage addresses[2] = {};
};

}  // namespace

OpenDevice open_device(const card::Function& function) {
  static std::mutex mutex;
  // By NIC too, so that a forked child opens its own.
  static auto& devices =
      *new std::map<std::pair<const nic::Nic*, const card::Function*>, OpenDevice>;
  const std::lock_guard lock(mutex);
  OpenDevice& device = devices[{&runtime::nic(), &function}];
  for (runtime::VerbsDevice& each : runtime::verbs_devices()) {
    if (each.function == &function && device.context == nullptr)
      device.context = ibv_open_device(&each);
  }
  if (device.context != nullptr && device.pd == nullptr) device.pd = ibv_alloc_pd(device.context);
  if (device.pd == nullptr) fail_in_verbs("open the device");
  return device;
}

void fail_in_verbs(std::string_view what) {
  const Status status = errno == ENOMEM       ? Status::no_memory
                        : errno == EOPNOTSUPP ? Status::not_supported
                                              : Status::invalid_value;
  fail(status, "cannot {}", what);
}

nic::Endpoint endpoint_of(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    const auto& ipv4 = reinterpret_cast<const sockaddr_in&>(address);
    return {card::mapped_gid(std::bit_cast<card::Ipv4>(ipv4.sin_addr)), ntohs(ipv4.sin_port)};
  }
  if (address.sa_family != AF_INET6)
    fail(Status::not_supported, "addresses are IPv4 or IPv6, not of family {}", address.sa_family);
  const auto& ipv6 = reinterpret_cast<const sockaddr_in6&>(address);
  return {std::bit_cast<roce::Gid>(ipv6.sin6_addr), ntohs(ipv6.sin6_port)};
}

void store_endpoint(const nic::Endpoint& endpoint, sockaddr_storage& address) {
  address = {};
  if (roce::is_ipv4(endpoint.address)) {
    sockaddr_in ipv4{AF_INET, htons(endpoint.port)};
    std::memcpy(&ipv4.sin_addr, &endpoint.address[12], sizeof ipv4.sin_addr);
    std::memcpy(&address, &ipv4, sizeof ipv4);
  } else {
    const sockaddr_in6 ipv6{AF_INET6, htons(endpoint.port), 0,
                            std::bit_cast<in6_addr>(endpoint.address)};
    std::memcpy(&address, &ipv6, sizeof ipv6);
  }
}

void Id::publish_addresses() {
  store_endpoint(connection->local(), route.addr.src_storage);
  if (!connection->peer().is_any()) store_endpoint(connection->peer(), route.addr.dst_storage);
  if (connection->function() == nullptr) return;
  const OpenDevice device = open_device(*connection->function());
  verbs = device.context;
  if (pd == nullptr) pd = device.pd;
  port_num = 1;

  const roce::Route& way = connection->route();
  rdma_ib_addr& gids = route.addr.addr.ibaddr;
  const bool routed = !connection->peer().is_any();
  gids = {std::bit_cast<ibv_gid>(routed ? way.source : connection->function()->address()),
          std::bit_cast<ibv_gid>(way.destination), 0xffff};
  if (!routed) return;
  path = {.dgid = gids.dgid,
          .sgid = gids.sgid,
          .hop_limit = way.hop_limit,
          .traffic_class = way.traffic_class,
          .reversible = 1,
          .numb_path = 1,
          .pkey = gids.pkey,
          .mtu = u8(connection->function()->log_mtu() - 7)};
  route.path_rec = &path;
  route.num_paths = 1;
}

}  // namespace softdpa::rdmacm

using namespace softdpa;
using namespace softdpa::rdmacm;

ibv_context** rdma_get_devices(int* count) {
  return verbs_pointer([&] {
    const std::span devices = runtime::verbs_devices();
    auto list = std::make_unique<ibv_context*[]>(devices.size() + 1);
    for (size_t i = 0; i < devices.size(); ++i) list[i] = open_device(*devices[i].function).context;
    if (count != nullptr) *count = devices.size();
    return list.release();
  });
}

void rdma_free_devices(ibv_context** list) {
  delete[] list;
}

int rdma_bind_addr(rdma_cm_id* id, sockaddr* address) {
  return verbs_sign([&] {
    id_of(id).connection->bind(endpoint_of(required(address)));
    id_of(id).publish_addresses();
  });
}

int rdma_resolve_addr(rdma_cm_id* handle, sockaddr* source, sockaddr* destination,
                      int /*timeout*/) {
  const int result = verbs_sign([&] {
    Id& id = id_of(handle);
    const nic::Endpoint peer = endpoint_of(required(destination));
    if (source != nullptr && source->sa_family != AF_UNSPEC && id.connection->local().port == 0)
      id.connection->bind(endpoint_of(*source));
    if (!id.connection->resolve(peer)) {
      runtime::log().write(LogLevel::error,
                           "rdma_resolve_addr: that address is neither this machine's nor a "
                           "port's; to reach other machines, use softdpa run --address");
      return id.post(std::make_unique<Event>(id, RDMA_CM_EVENT_ADDR_ERROR, -EHOSTUNREACH));
    }
    id.publish_addresses();
    id.post(std::make_unique<Event>(id, RDMA_CM_EVENT_ADDR_RESOLVED));
  });
  return result != 0 ? result : id_of(handle).finish_call();
}

int rdma_resolve_route(rdma_cm_id* handle, int /*timeout*/) {
  const int result = verbs_sign([&] {
    Id& id = id_of(handle);
    if (id.route.num_paths == 0) fail(Status::bad_state, "rdma_resolve_addr has not succeeded");
    id.post(std::make_unique<Event>(id, RDMA_CM_EVENT_ROUTE_RESOLVED));
  });
  return result != 0 ? result : id_of(handle).finish_call();
}

__be16 rdma_get_src_port(rdma_cm_id* id) {
  return id->route.addr.src_sin.sin_port;
}

__be16 rdma_get_dst_port(rdma_cm_id* id) {
  return id->route.addr.dst_sin.sin_port;
}

/// Returns getaddrinfo's own codes, or -1.
int rdma_getaddrinfo(const char* node, const char* service, const rdma_addrinfo* hints,
                     rdma_addrinfo** result) {
  int code = 0;
  const int sign = verbs_sign([&] {
    required(result);
    const bool named = node != nullptr || service != nullptr;
    const rdma_addrinfo wanted = hints != nullptr || !named ? required(hints) : rdma_addrinfo{};
    const bool passive = (wanted.ai_flags & RAI_PASSIVE) != 0;
    const bool datagram = wanted.ai_qp_type == IBV_QPT_UD || wanted.ai_port_space == RDMA_PS_UDP ||
                          wanted.ai_port_space == RDMA_PS_IPOIB;
    auto info = std::make_unique<AddressInfo>();
    info->ai_flags = wanted.ai_flags;
    info->ai_qp_type = wanted.ai_qp_type != 0 ? wanted.ai_qp_type
                       : datagram             ? IBV_QPT_UD
                                              : IBV_QPT_RC;
    info->ai_port_space = wanted.ai_port_space != 0 ? wanted.ai_port_space
                          : datagram                ? RDMA_PS_UDP
                                                    : RDMA_PS_TCP;
    if (named) {
      const addrinfo query{
          .ai_flags = (passive ? AI_PASSIVE : 0) |
                      ((wanted.ai_flags & RAI_NUMERICHOST) != 0 ? AI_NUMERICHOST : 0),
          .ai_family = wanted.ai_family,
          .ai_socktype = datagram ? SOCK_DGRAM : SOCK_STREAM};
      addrinfo* found = nullptr;
      code = getaddrinfo(node, service, &query, &found);
      if (code != 0) return;
      info->set(passive, found->ai_addr, found->ai_addrlen);
      freeaddrinfo(found);
    }
    if (info->ai_src_len == 0) info->set(true, wanted.ai_src_addr, wanted.ai_src_len);
    if (info->ai_dst_len == 0) info->set(false, wanted.ai_dst_addr, wanted.ai_dst_len);
    *result = info.release();
  });
  return sign != 0 ? sign : code;
}

void rdma_freeaddrinfo(rdma_addrinfo* info) {
  delete static_cast<AddressInfo*>(info);
}
