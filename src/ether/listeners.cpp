#include "ether/listeners.h"

namespace softdpa::ether {
namespace {

/// The number is the version of the file's layout.
constexpr const char* board_name = "ethernet-1";

/// No packet from a network has this many bits there.
constexpr u32 frame_mark = ~0U;

std::string lock_of(u32 port) {
  return fmt::format("ethernet-port-{}", port);
}

roce::Packet packet_of(u32 length) {
  return {.opcode = roce::opcode_for(roce::Service::rc, {roce::Operation::send}),
          .dest_qp = nic::frame_qp,
          .source_qp = frame_mark,
          .length = length};
}

}  // namespace

Listeners::Listeners(nic::Core& core)
    : core_(core), board_(core.home, board_name), ports_(core.card.model().ports) {}

bool Listeners::is_frame(const nic::Arrival& arrival) {
  return arrival.packet.source_qp == frame_mark;
}

void Listeners::listen(u32 port, bool wanted) {
  std::unique_ptr<card::Claim>& claim = ports_[port].claim;
  if (wanted == (claim != nullptr)) return;
  const u32 block = core_.own_address() / nic::qps_per_block;
  claim = wanted ? core_.home.claim(lock_of(port), block) : nullptr;
  wanted ? board_->ports[block] |= 1 << port : board_->ports[block] &= ~(1 << port);
  ++board_->changes;
}

[[gnu::noinline]] void Listeners::refresh() {
  const u64 changes = board_->changes;
  const u32 own_block = core_.own_address() / nic::qps_per_block;
  core_.flush();  // A link may be about to go.
  for (u32 port = 0; port < ports_.size(); ++port) {
    ports_[port].links.clear();
    for (u32 block = 0; block < nic::qp_blocks; ++block) {
      if ((board_->ports[block] >> port & 1) == 0 || block == own_block ||
          !core_.home.holder(lock_of(port), block)) {
        continue;
      }
      if (auto link = core_.links.link_to(block * nic::qps_per_block, true))
        ports_[port].links.push_back(std::move(link));
    }
  }
  seen_changes_ = changes;
}

const std::shared_ptr<nic::Link>* Listeners::find_full(u32 port, u32 length) {
  if (board_->changes.load(std::memory_order_acquire) != seen_changes_) refresh();
  for (const auto& link : ports_[port].links) {
    if (!link->is_dead() && link->reserve(packet_of(length)) == nullptr) return &link;
  }
  return nullptr;
}

bool Listeners::send(u32 port, Frame frame) {
  bool sent = false;
  for (const auto& link : ports_[port].links) {
    const roce::Packet packet = packet_of(frame.size());
    u8* const room = link->is_dead() ? nullptr : link->reserve(packet);
    if (room == nullptr) continue;
    std::memcpy(room, frame.data(), frame.size());
    link->send(packet, {.function = port});
    link->flush();
    sent = true;
  }
  return sent;
}

}  // namespace softdpa::ether
