#include "nic/wire/wire_link.h"

#include <cerrno>

#include "roce/datagram.h"

namespace softdpa::nic {
namespace {

// The kernel's limits for one message.
constexpr u32 max_run_packets = 64;
constexpr u32 max_run_bytes = 65'000;

constexpr size_t payload_room = 2 * batch_cost;
/// Payloads start on a line of a page-aligned buffer: some CPUs copy ten times slower to just past
/// the source's offset in its page, which is where malloc would put them.
constexpr size_t page = 4 * KiB;
constexpr size_t line = 64;
/// A shorter payload is copied among the headers, since the kernel charges for each piece.
constexpr size_t shortest_piece = 128;
constexpr size_t packet_room = 512;
constexpr size_t max_framing = roce::max_headers_size + shortest_piece + roce::crc_size;

constexpr u8 ecn_mask = 3;
constexpr u8 ecn_capable = 2;

}  // namespace

WireLink::WireLink(const roce::Gid& address, FindingSink& findings)
    : findings_(findings), socket_(UdpSocket::bind_to(address, 0)), payloads_(payload_room + page) {
  framing_.reserve(packet_room * max_framing);
}

u8* WireLink::reserve(const roce::Packet& packet) {
  // With room for the acknowledgement that is held, and for one that takes its place.
  const size_t framing = (roce::packets_for(packet.length, packet.log_mtu) + 2) * max_framing;
  if (payloads_used_ + prefix_size(packet) + packet.length > payload_room ||
      framing_.size() + framing > framing_.capacity()) {
    flush();
  }
  return next_payload();
}

u8* WireLink::next_payload() {
  const auto start = reinterpret_cast<u64>(payloads_.data());
  return payloads_.data() + (align_up(start, page) - start) + payloads_used_;
}

void WireLink::send(const roce::Packet& segment, const Path& path) {
  const u8* const payload = next_payload() + prefix_size(segment);
  payloads_used_ += align_up(prefix_size(segment) + segment.length, line);
  roce::Route route = path.route;
  // Only a reliable sender slows down when it is told to.
  route.traffic_class &= ~ecn_mask;
  if (segment.service() == roce::Service::rc) route.traffic_class |= ecn_capable;
  if (holding_ && segment.meaning().operation == roce::Operation::acknowledge &&
      segment.syndrome == roce::syndrome::ack) {
    release_held();
    held_.emplace(route, segment);
  } else if (segment.length <= 1U << segment.log_mtu) {
    add_packet(route, segment, payload);
  } else {
    roce::cut_segment(segment, [&](const roce::Packet& packet, u32 offset) {
      add_packet(route, packet, payload + offset);
    });
  }
  ++sent_;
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

void WireLink::add_packet(const roce::Route& route, const roce::Packet& packet, const u8* payload) {
  const roce::TransportHeaders headers(packet);
  const u32 size = headers.bytes().size() + packet.length + padding_of(packet) + roce::crc_size;
  Run& run = run_for(route, size);
  const roce::Trailer trailer({route, socket_.port(), u16(run.packets)}, headers.bytes(),
                              {payload, packet.length});
  add_framing(run, headers.bytes());
  packet.length < shortest_piece ? add_framing(run, {payload, packet.length})
                                 : add_piece(run, payload, packet.length);
  add_framing(run, trailer.bytes());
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
  return runs_.emplace_back(Run{route, pieces_.size(), size});
}

void WireLink::add_piece(const Run& run, const u8* bytes, size_t size) {
  if (size == 0) return;
  if (pieces_.size() > run.first_piece &&
      static_cast<u8*>(pieces_.back().iov_base) + pieces_.back().iov_len == bytes) {
    pieces_.back().iov_len += size;
  } else {
    pieces_.push_back({const_cast<u8*>(bytes), size});
  }
}

[[gnu::noinline]] void WireLink::add_framing(const Run& run, std::span<const u8> bytes) {
  framing_.insert(framing_.end(), bytes.begin(), bytes.end());
  add_piece(run, framing_.data() + framing_.size() - bytes.size(), bytes.size());
}

void WireLink::flush() {
  if (!holding_ || !runs_.empty()) release_held();
  messages_.assign(runs_.size(), {});
  for (size_t index = 0; index < runs_.size(); ++index) {
    Run& run = runs_[index];
    const size_t end = index + 1 < runs_.size() ? runs_[index + 1].first_piece : pieces_.size();
    run.name = {run.route.destination, roce::udp_port};
    msghdr& message = messages_[index].msg_hdr;
    message = {&run.name.storage, sizeof run.name.storage, &pieces_[run.first_piece],
               end - run.first_piece};
    set_ancillary(message, run.ancillary, run.route, run.packets > 1 ? run.size : 0);
  }
  for (size_t done = 0; done < runs_.size();) {
    const int sent = socket_.send(std::span(messages_).subspan(done));
    if (sent < 0) note_refusal(runs_[done], -sent);
    done += std::max(sent, 1);
  }
  runs_.clear();
  pieces_.clear();
  framing_.clear();
  payloads_used_ = 0;
}

void WireLink::note_refusal(const Run& run, int error) {
  findings_.count("RoCE packets that the system would not send", run.packets);
  if (error == EIO) socket_.stop_segmenting();  // The interface cannot do the checksums.
  if (error == EIO || error == EAGAIN || error == ENOBUFS) return;
  refused_destination_ = run.route.destination;
  refusal_ = error == EINVAL && run.packets > 1 ? EMSGSIZE : error;
}

}  // namespace softdpa::nic
