#include "pcc/live/controller.h"

#include <algorithm>

#include "base/endian.h"

namespace softdpa::pcc {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds stretch_length = 500us;
constexpr Nanoseconds awake_after_traffic = 20ms;
constexpr Nanoseconds doze_length = 100ms;
constexpr i64 max_steps = 2000;
/// The algorithm gets at most about this fraction of a CPU. Beyond that, steps grow.
constexpr i64 cpu_share = 4;
/// Processes that were killed leave their entries. When half are taken, idle ones are given up.
constexpr Nanoseconds idle_lifetime = 2s;

card::Ipv4 address_from(u32 word) {
  card::Ipv4 address;
  store_big_endian(address.data(), word);
  return address;
}

std::string name_of_flow(const LiveFlow& flow) {
  return fmt::format("QP {:#x} from {} to {}", flow.qpn, flow.source->name,
                     card::to_string(flow.destination));
}

}  // namespace

Controller::Controller(const card::Card& card, BoardContents& board, Network& network,
                       const Clock& clock, std::array<bool, max_ports> by_destination)
    : card_(card),
      board_(board),
      network_(network),
      clock_(clock),
      by_destination_(by_destination),
      played_until_(clock.now()) {
  // The contexts went with the last reaction point, so every sender starts afresh.
  board_.flows_end = 0;
  for (FlowEntry& entry : board_.flows) {
    if (entry.owner != FlowEntry::vacant) entry.owner = FlowEntry::vacant;
  }
}

Nanoseconds Controller::tick() {
  const Nanoseconds now = clock_.now();
  if (!dozed_ && now - played_until_ < stretch_length / 2)
    return played_until_ + stretch_length - now;
  const Nanoseconds from =
      std::exchange(dozed_, false) ? std::max(played_until_, now - stretch_length) : played_until_;
  if (now <= from) return stretch_length;
  played_until_ = now;
  // Said before looking, so that a sender that we miss wakes us.
  const bool may_doze = now - last_active_ > awake_after_traffic;
  board_.dozing = may_doze;

  members_.resize(
      std::max<size_t>(members_.size(), std::min(board_.flows_end.load(), max_live_flows)));
  for (u32 index = 0; index < members_.size(); ++index) read(index, from, now);
  if (!running_.empty()) {
    const u32 steps = affordable_steps(now - from);
    network_.play(running_, from, now, steps);
    step_cost_ += ((clock_.now() - now) / steps - step_cost_) / 8;
    last_active_ = now;
    board_.dozing = false;
    write_rates();
  }
  for (const u32 index : std::exchange(leaving_, {})) leave(index);
  dozed_ = may_doze && last_active_ != now;
  return dozed_ ? doze_length : stretch_length;
}

u32 Controller::affordable_steps(Nanoseconds stretch) const {
  return std::clamp<i64>(stretch / std::max(Network::shortest_step, cpu_share * step_cost_), 1,
                         max_steps);
}

void Controller::read(u32 index, Nanoseconds from, Nanoseconds now) {
  Member& member = members_[index];
  const FlowEntry& entry = board_.flows[index];
  const u64 owner = entry.owner.load(std::memory_order_acquire);
  if (owner <= FlowEntry::filling) return;
  if (member.group == nullptr) {
    join(member, entry, owner);
    member.last_active = now;
  }
  // Before the totals, so that a closed flow's are final.
  const bool closed = entry.closed;
  const Traffic totals{.packets = entry.packets, .acks = entry.acks, .nacks = entry.nacks};
  const bool sent = totals.packets != member.totals.packets;
  const bool held = !closed && entry.held_until > from.count();

  Group& group = *member.group;
  Traffic& traffic = group.flow.traffic;
  if (sent || held || totals.acks != member.totals.acks || totals.nacks != member.totals.nacks) {
    const u64 bytes = sent ? entry.bytes.load() : member.totals.bytes;
    traffic = {.bytes = traffic.bytes + bytes - member.totals.bytes,
               .packets = traffic.packets + totals.packets - member.totals.packets,
               .acks = traffic.acks + totals.acks - member.totals.acks,
               .nacks = traffic.nacks + totals.nacks - member.totals.nacks,
               .sent_sn = entry.sent_sn,
               .acked_sn = entry.acked_sn,
               .nacked_sn = entry.nacked_sn,
               .nack_cause = static_cast<NackCause>(entry.nack_cause.load()),
               .held = traffic.held || held};
    member.totals = totals;
    member.totals.bytes = bytes;
    member.last_active = now;
    group.running += sent || held;
  }
  if ((member.last_active == now || !group.flow.returning.empty()) &&
      !std::exchange(group.listed, true))
    running_.push_back(&group.flow);
  if (closed || (member_count_ > max_live_flows / 2 && now - member.last_active > idle_lifetime))
    leaving_.push_back(index);
}

void Controller::join(Member& member, const FlowEntry& entry, u64 owner) {
  ++member_count_;
  // A process with other `addresses` may have sent it.
  const card::Function* source = card_.find(address_from(entry.source));
  if (source == nullptr) source = &card_.functions()[0];
  const card::Ipv4 destination = address_from(entry.destination);
  const card::Function* const peer = card_.find(destination);

  member.key = {0, owner};
  if (by_destination_[source->port])
    member.key = {1 + 2 * source->port + entry.negotiated, entry.destination};
  member.group = &groups_[member.key];
  if (member.group->members++ != 0) return;
  member.group->flow = {.tag = ++last_tag_,
                        .qpn = entry.qpn,
                        .source = source,
                        .destination = destination,
                        .destination_port = peer != nullptr ? peer->port : no_port,
                        .negotiated = entry.negotiated};
}

void Controller::leave(u32 index) {
  Member& member = members_[index];
  if (--member.group->members == 0) groups_.erase(member.key);
  --member_count_;
  member = {};
  board_.flows[index].owner = FlowEntry::vacant;
}

void Controller::write_rates() {
  for (u32 index = 0; index < members_.size(); ++index) {
    const Member& member = members_[index];
    if (member.group == nullptr || !member.group->listed || member.totals.packets == 0) continue;
    const LiveFlow& flow = member.group->flow;
    board_.flows[index].rate.store(std::max(flow.granted / std::max(member.group->running, 1U), 1U),
                                   std::memory_order_relaxed);
    if (bypass_.flow.empty() && flow.slot == internal_slot)
      bypass_ = {name_of_flow(flow), flow.negotiated};
  }
  for (auto& [key, group] : groups_) {
    group.running = 0;
    group.listed = false;
  }
  running_.clear();
}

std::vector<std::string> Controller::describe() const {
  std::vector<std::string> lines;
  lines.reserve(groups_.size());
  for (const auto& [key, group] : groups_) {
    const LiveFlow& flow = group.flow;
    lines.push_back(
        fmt::format("PCC flow {}: {}, slot {}, rate {} ({:.3g} %), {:.0f} bytes queued at its port",
                    flow.tag, name_of_flow(flow), flow.slot, flow.rate,
                    100.0 * flow.rate / max_rate, network_.queued_bytes(flow.source->port)));
  }
  return lines;
}

}  // namespace softdpa::pcc
