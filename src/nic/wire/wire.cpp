#include "nic/wire/wire.h"

#include <cerrno>
#include <cstring>

#include "nic/core.h"

namespace softdpa::nic {
namespace {

/// What precedes the payload of a forwarded packet.
struct Forwarded {
  roce::Packet packet;
  roce::Route route;
};

bool is_unicast(const roce::Gid& address) {
  return roce::is_ipv4(address) ? address[12] != 0 && address[12] < 224
                                : address[0] != 0xff && address != roce::Gid{};
}

}  // namespace

Wire::Wire(Core& core, const roce::Gid& address, card::Home& home, const Epoll& sleeper)
    : core_(core),
      address_(address),
      link_(std::make_shared<WireLink>(address, core.environment.findings)),
      port_(address, core.environment, home, sleeper) {}

Path Wire::path_to(roce::Route route) const {
  route.source = address_;
  const bool leads_there =
      is_unicast(route.destination) && roce::is_ipv4(route.destination) == roce::is_ipv4(address_);
  return {route, wire_function, leads_there ? link_ : nullptr};
}

const char* Wire::why_silent(const Path& path) const {
  if (path.link == nullptr)
    return "the destination GID is not a unicast address of the same IP version as the card's";
  switch (link_->refusal(path.route.destination)) {
    case 0:
      return "no answer came over the network: the peer has ended or cannot be reached on UDP port "
             "4791, its QP is not in RTR or RTS, or its QP number, GID or PSN does not match ours";
    case EMSGSIZE:
      return "its packets are too long for the network; use a smaller path MTU";
    default:
      return "the system has no route to the peer, or forbids sending there";
  }
}

[[gnu::noinline]] Refusal Wire::gather(const Path& path, const roce::Packet& segment, u32 domain,
                                       std::span<const Sge> list, u32 offset, u8* to, u32 needed) {
  for (; !list.empty() && offset >= list[0].length; list = list.subspan(1))
    offset -= list[0].length;
  const bool is_one_piece =
      segment.length != 0 && !list.empty() && segment.length <= list[0].length - offset;
  if (!is_one_piece || path.link == nullptr || !core_.environment.settings.pcap.empty())
    return core_.keys.gather(domain, list, offset, {to, segment.length}, needed);
  u8* payload = nullptr;
  const Sge piece{list[0].address + offset, segment.length, list[0].key};
  if (const Refusal refusal = core_.keys.reach(domain, piece, needed, payload)) return refusal;
  return link_->take_payload(payload, segment, path) ? nullptr : KeyTable::unmapped;
}

u32 Wire::receive(const Take& take) {
  u32 cost = 0;
  const auto sort = [&](const Arrival& arrival) {
    u32 qp = arrival.packet.dest_qp;
    if (qp == roce::cm_qp) qp = core_.cm.addressee(arrival);
    if (core_.links.is_own(qp)) return deliver(arrival, take);
    cost += packet_cost + arrival.packet.length;
    if (arrival.packet.dest_qp == roce::cm_qp && core_.links.link_to(qp, true) == nullptr)
      return deliver(arrival, take);  // We answer for those who have gone.
    forward(arrival, qp);
  };
  port_.receive(std::cref(sort));
  return cost;
}

void Wire::forward(const Arrival& arrival, u32 qp) {
  const Forwarded header{arrival.packet, arrival.route};
  const roce::Packet wrapper{.dest_qp = forwarding_qp,
                             .length = u32(sizeof header + arrival.packet.length)};
  const std::shared_ptr<Link> link = core_.links.link_to(qp, false);
  u8* const room = link == nullptr ? nullptr : link->reserve(wrapper);
  if (room == nullptr) {
    return core_.environment.findings.count(
        link == nullptr ? "RoCE packets dropped for no such QP"
                        : "RoCE packets dropped for a process that was not reading",
        1);
  }
  std::memcpy(room, &header, sizeof header);
  std::copy_n(arrival.payload, arrival.packet.length, room + sizeof header);
  link->send(wrapper, {});
  core_.flush_later(*link);
}

void Wire::unwrap(const Arrival& wrapper, const Take& take) {
  Forwarded header;
  if (wrapper.packet.length < sizeof header) return;
  std::memcpy(&header, wrapper.payload, sizeof header);
  if (header.packet.length != wrapper.packet.length - sizeof header ||
      header.route.destination != address_) {
    return;
  }
  deliver({header.packet, wire_function, wrapper.payload + sizeof header, header.route}, take);
}

void Wire::deliver(const Arrival& arrival, const Take& take) {
  if (prefix_size(arrival.packet) == 0) return take(arrival);
  const roce::Grh grh = make_grh(arrival.route, arrival.packet);
  datagram_.assign(grh.begin(), grh.end());
  datagram_.insert(datagram_.end(), arrival.payload, arrival.payload + arrival.packet.length);
  take({arrival.packet, wire_function, datagram_.data() + grh.size(), arrival.route});
}

void Wire::hold_acknowledgements(bool hold) {
  if (link_->hold_acknowledgements(hold)) core_.flush_later(*link_);
}

void Wire::disown() {
  link_->disown();
  port_.disown();
}

}  // namespace softdpa::nic
