#include "ether/switch.h"

#include <linux/if_packet.h>
#include <sys/socket.h>

#include "nic/qp_context.h"

namespace softdpa::ether {
namespace {

constexpr u32 frames_in_a_batch = nic::batch_cost / nic::packet_cost;

/// The frames that found a packet socket full since the last call.
u32 take_overflow(const Fd& socket) {
  tpacket_stats totals{};
  socklen_t size = sizeof totals;
  getsockopt(socket.get(), SOL_PACKET, PACKET_STATISTICS, &totals, &size);
  return totals.tp_drops;
}

}  // namespace

Switch::Switch(nic::Core& core) : core_(core), listeners_(core) {
  for (u32 number = 0; number < core.card.model().ports; ++number)
    jacks_.push_back(std::make_unique<Jack>(core, number));
}

Switch& Switch::of(nic::Core& core) {
  if (!core.frames) core.frames = std::make_unique<Switch>(core);
  return static_cast<Switch&>(*core.frames);
}

Port& Switch::open(const card::Function& function) {
  Jack& jack = *jacks_[function.port];
  if (!jack.cable.interface.empty() && !jack.interface) {
    core_.links.watch(jack.interface.emplace(jack.cable).fd());
    look();
  }
  return jack.port;
}

void Switch::rules_changed(u32 port) {
  const bool listening = jacks_[port]->port.is_listening();
  if (listening && port == 0 && !core_.environment.settings.pcap_in.empty()) {
    if (!replay_) replay_.emplace(core_, jacks_[port]->port);
    replay_->rules_changed();
    core_.frames_due = {};
  }
  listeners_.listen(port, listening);
}

void Switch::add_queue_table(u32 number, const QueueTable& table) {
  std::erase_if(queue_tables_, [](const auto& known) { return known.second.expired(); });
  queue_tables_[number] = table;
}

Switch::QueueTable Switch::queue_table(u32 number) const {
  const auto known = queue_tables_.find(number);
  return known == queue_tables_.end() ? nullptr : known->second.lock();
}

bool Switch::send(nic::QpContext& from, nic::Work& work) {
  const card::Function& function = *from.domain.function;
  Jack& jack = *jacks_[function.port];
  if (jack.cable.kind == Cable::Kind::port) {
    // As if the far end had sent a pause frame. Rules may make the frame longer yet.
    if (const auto* const link = listeners_.find_full(jack.cable.far_port, max_frame)) {
      from.path.link = *link;
      core_.stall(from);
      return false;
    }
  }
  if (const std::optional<Frame> made = assemble(from, work, jack.port)) {
    const Frame frame = jack.port.send(function, *made);
    if (!frame.empty()) transmit(jack, frame);
  }
  return true;
}

/// Reads the frame of a send, and does its offloads.
std::optional<Frame> Switch::assemble(nic::QpContext& from, nic::Work& work, Port& port) {
  using Segment = nic::EthernetSegment;
  if (port.refuses(work.request.length)) return std::nullopt;
  std::span<u8> frame = outgoing_.take(work.request.length);
  if (!work.bytes.empty()) std::memcpy(frame.data(), work.bytes.data(), work.bytes.size());
  if (const nic::Refusal refusal =
          core_.keys.gather(from.domain.number, work.sges, 0, frame.subspan(work.bytes.size()))) {
    work.refuse(nic::Syndrome::local_protection, refusal);
    return std::nullopt;
  }
  const Segment& offloads = work.offloads;
  if (offloads.checksums != 0) {
    fill_checksums(frame, (offloads.checksums & Segment::ip_checksum) != 0,
                   (offloads.checksums & Segment::transport_checksum) != 0);
  }
  if ((offloads.inline_size & Segment::insert_vlan) == 0) return frame;
  const bool service = (offloads.inline_size & Segment::service_vlan) != 0;
  return push_vlan(frame,
                   u32{service ? service_vlan_type : customer_vlan_type} << 16 | offloads.start);
}

void Switch::transmit(Jack& jack, Frame frame) {
  core_.record(frame);
  switch (jack.cable.kind) {
    case Cable::Kind::port: {
      Port& far = jacks_[jack.cable.far_port]->port;
      if (!listeners_.send(jack.cable.far_port, frame) || far.is_listening())
        far.receive(frame, {});
      return;
    }
    case Cable::Kind::tap:
    case Cable::Kind::interface:
      if (jack.interface->send(frame)) return;
      return jack.port.drop(errno == EMSGSIZE ? Drop::too_long : Drop::link_down);
    case Cable::Kind::none:
      return jack.port.drop(Drop::link_down);
    case Cable::Kind::capture:
      return;
  }
}

void Switch::arrive(const nic::Arrival& arrival) {
  if (Listeners::is_frame(arrival) && arrival.function < jacks_.size())
    jacks_[arrival.function]->port.receive({arrival.payload, arrival.packet.length}, {});
}

u32 Switch::step() {
  u32 count = replay_ ? replay_->step(frames_in_a_batch) : 0;
  core_.frames_due = replay_ ? replay_->due() : roce::never;
  for (const auto& jack : jacks_) {
    if (jack->readable) count += read_interface(*jack);
    if (jack->readable) core_.frames_due = {};
  }
  return count;
}

u32 Switch::read_interface(Jack& jack) {
  u32 count = 0;
  for (; count < frames_in_a_batch; ++count) {
    const std::optional<Frame> frame = jack.interface->receive();
    jack.readable = frame.has_value();
    if (!frame) break;
    if (frame->size() < max_frame) core_.record(*frame);
    jack.port.receive(*frame, {});
  }
  // A socket that has been full gives more than one frame.
  if (count > 1 && jack.cable.kind == Cable::Kind::interface) {
    if (const u32 lost = take_overflow(jack.interface->fd()))
      core_.environment.findings.count("frames dropped, no buffer", lost);
  }
  return count;
}

void Switch::look() {
  for (const auto& jack : jacks_) {
    jack->readable = jack->interface.has_value();
    if (jack->readable) core_.frames_due = {};
  }
  if (replay_ && replay_->waits_for_pipe()) core_.frames_due = {};
}

void Switch::disown() {
  replay_.reset();
  for (const auto& jack : jacks_) jack->interface.reset();
}

}  // namespace softdpa::ether
