#include "doca/rdma/address.h"

#include <arpa/inet.h>

namespace softdpa::doca {
namespace {

std::optional<roce::Gid> parse_address(doca_rdma_addr_type type, const std::string& text) {
  if (type == DOCA_RDMA_ADDR_TYPE_IPv4) {
    const std::optional<card::Ipv4> address = card::parse_ipv4(text);
    return address ? std::optional(card::mapped_gid(*address)) : std::nullopt;
  }
  if (type != DOCA_RDMA_ADDR_TYPE_IPv6 && type != DOCA_RDMA_ADDR_TYPE_GID) {
    fail(Status::invalid_value, "that is not a type of address");
  }
  roce::Gid gid{};
  return inet_pton(AF_INET6, text.c_str(), gid.data()) == 1 ? std::optional(gid) : std::nullopt;
}

}  // namespace

RdmaAddress::RdmaAddress(doca_rdma_addr_type type, std::string text, u16 port)
    : type_(type), text_(std::move(text)), of_connection_(false) {
  const std::optional<roce::Gid> address = parse_address(type, text_);
  if (!address) {
    fail(Status::invalid_value, "'{}' is not {}", text_,
         type == DOCA_RDMA_ADDR_TYPE_IPv4 ? "an IPv4 address" : "an IPv6 address or a GID");
  }
  endpoint_ = {*address, port};
}

RdmaAddress::RdmaAddress(const nic::Endpoint& peer)
    : type_(roce::is_ipv4(peer.address) ? DOCA_RDMA_ADDR_TYPE_IPv4 : DOCA_RDMA_ADDR_TYPE_IPv6),
      text_(card::to_ip_string(peer.address)),
      endpoint_(peer) {}

RdmaAddress::RdmaAddress(const RdmaAddress& other)
    : doca_rdma_addr(), type_(other.type_), text_(other.text_), endpoint_(other.endpoint_) {}

void RdmaAddress::destroy() {
  if (of_connection_)
    fail(Status::bad_state, "the address belongs to a connection, and goes with it");
  delete this;
}

}  // namespace softdpa::doca
