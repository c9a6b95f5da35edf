#include "nic/wire/wire_link.h"

#include <cerrno>

#include "nic/dma.h"
#include "roce/datagram.h"

namespace softdpa::nic {
namespace {

// The kernel's limits for one message.
constexpr u32 max_run_packets = 64;
constexpr u32 max_run_bytes = 65'000;

constexpr u32 datagram_room = 192 * KiB;
constexpr u32 max_framing = roce::max_headers_size + 3 + roce::crc_size;

constexpr u8 ecn_mask = 3;
constexpr u8 ecn_capable = 2;

roce::Route route_of(const roce::Packet& segment, const Path& path) {
  roce::Route route = path.route;
  // Only a reliable sender slows down when it is told to.
  route.traffic_class &= ~ecn_mask;
  if (segment.service() == roce::Service::rc) route.traffic_class |= ecn_capable;
  if (route.hop_limit == 0) route.hop_limit = roce::Route{}.hop_limit;
  return route;
}

}  // namespace

WireLink::WireLink(const roce::Gid& address, FindingSink& findings)
    : findings_(findings),
      socket_(UdpSocket::bind_to(address, 0)),
      staged_(max_run_bytes),
      datagrams_(datagram_room) {}

u32 WireLink::segment_limit(u32 log_mtu) {
  const u32 packet_size = roce::bth_size + (1U << log_mtu) + roce::crc_size;
  return std::min(max_run_bytes / packet_size, max_run_packets) << log_mtu;
}

u8* WireLink::reserve(const roce::Packet& /*packet*/) {
  return staged_.data();
}

void WireLink::send(const roce::Packet& segment, const Path& path) {
  ++sent_;
  if (std::exchange(has_payload_, false)) return;
  make_room(segment);
  if (holding_ && segment.meaning().operation == roce::Operation::acknowledge &&
      segment.syndrome == roce::syndrome::ack) {
    release_held();
    held_.emplace(route_of(segment, path), segment);
  } else {
    add_segment(route_of(segment, path), segment, &staged_[prefix_size(segment)]);
  }
}

bool WireLink::take_payload(const u8* payload, const roce::Packet& segment, const Path& path) {
  make_room(segment);
  const u32 used = used_;
  const auto add = [&] { add_segment(route_of(segment, path), segment, payload); };
  has_payload_ = dma::attempt(std::cref(add));
  if (has_payload_) return true;
  // The packets before the fault stay behind too: to their QP, none of the segment was sent.
  used_ = used;
  std::erase_if(runs_, [&](const Run& run) { return run.start >= used; });
  if (!runs_.empty()) {
    Run& last = runs_.back();
    last.bytes = used - last.start;
    last.packets = (last.bytes + last.size - 1) / last.size;
  }
  return false;
}

void WireLink::make_room(const roce::Packet& segment) {
  // Also for the acknowledgement that is held.
  const u32 packets = roce::packets_for(segment.length, segment.log_mtu) + 1;
  if (used_ + segment.length + packets * max_framing > datagram_room) flush();
}

void WireLink::add_segment(const roce::Route& route, const roce::Packet& segment,
                           const u8* payload) {
  if (segment.length <= 1U << segment.log_mtu) return add_packet(route, segment, payload);
  roce::cut_segment(segment, [&](const roce::Packet& packet, u32 offset) {
    add_packet(route, packet, payload + offset);
  });
}

bool WireLink::hold_acknowledgements(bool hold) {
  if (hold) release_held();
  holding_ = hold;
  return held_.has_value();
}

void WireLink::release_held() {
  if (const std::optional held = std::exchange(held_, std::nullopt))
    add_packet(held->first, held->second, nullptr);
}

[[gnu::noinline]] void WireLink::add_packet(const roce::Route& route, const roce::Packet& packet,
                                            const u8* payload) {
  const roce::TransportHeaders headers(packet);
  const u32 size = roce::datagram_size(headers.bytes(), packet.length);
  Run& run = run_for(route, size);
  roce::write_datagram({route, socket_.port(), u16(run.packets)}, headers.bytes(),
                       {payload, packet.length}, &datagrams_[used_]);
  used_ += size;
  ++run.packets;
  run.bytes += size;
}

WireLink::Run& WireLink::run_for(const roce::Route& route, u32 size) {
  if (!runs_.empty() && socket_.can_segment()) {
    Run& last = runs_.back();
    if (size <= last.size && last.bytes == last.packets * last.size &&
        last.packets < max_run_packets && last.bytes + size <= max_run_bytes &&
        last.route.destination == route.destination &&
        last.route.traffic_class == route.traffic_class &&
        last.route.hop_limit == route.hop_limit) {
      return last;
    }
  }
  return runs_.emplace_back(Run{route, used_, size});
}

[[gnu::flatten]] void WireLink::flush() {
  if (!holding_ || !runs_.empty()) release_held();
  if (runs_.size() == 1 && socket_.is_set_to(runs_[0].manner())) {
    const int sent = socket_.send_as_set(std::span(datagrams_).first(used_),
                                         {runs_[0].route.destination, roce::udp_port});
    if (sent < 0) note_refusal(runs_[0], -sent);
  } else {
    send_runs();
  }
  runs_.clear();
  used_ = 0;
}

[[gnu::noinline]] void WireLink::send_runs() {
  messages_.assign(runs_.size(), {});
  for (size_t index = 0; index < runs_.size(); ++index) {
    Run& run = runs_[index];
    run.piece = {&datagrams_[run.start], run.bytes};
    run.name = {run.route.destination, roce::udp_port};
    msghdr& message = messages_[index].msg_hdr;
    message = {&run.name.storage, sizeof run.name.storage, &run.piece, 1};
    set_ancillary(message, run.ancillary, run.route.destination, run.manner());
  }
  for (size_t done = 0; done < runs_.size();) {
    const int sent = socket_.send(std::span(messages_).subspan(done));
    if (sent < 0) note_refusal(runs_[done], -sent);
    done += std::max(sent, 1);
  }
}

[[gnu::noinline]] void WireLink::note_refusal(const Run& run, int error) {
  findings_.count("RoCE packets that the system would not send", run.packets);
  if (error == EIO) socket_.stop_segmenting();  // The interface cannot do the checksums.
  if (error == EIO || error == EAGAIN || error == ENOBUFS) return;
  refused_destination_ = run.route.destination;
  refusal_ = error == EINVAL && run.packets > 1 ? EMSGSIZE : error;
}

}  // namespace softdpa::nic
