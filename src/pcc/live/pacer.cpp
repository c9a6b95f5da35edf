#include "pcc/live/pacer.h"

#include <algorithm>

#include "base/endian.h"
#include "base/unix_socket.h"
#include "nic/link.h"

namespace softdpa::pcc {
namespace {

using namespace std::chrono_literals;

/// Preamble, gap, Ethernet, IPv4, UDP, BTH and both checksums.
constexpr u32 packet_overhead = 82;
constexpr u64 bursts_per_second = 10'000;
/// A sender that the host kept waiting may make up for this much.
constexpr Nanoseconds catch_up = 10ms;
/// A held sender asks again this often, since its rate may have risen.
constexpr Nanoseconds longest_hold = 2ms;
constexpr Nanoseconds check_interval = 20ms;
/// On a card the first rate applies within microseconds, so a new flow waits for it.
constexpr Nanoseconds first_rate_patience = 1s;
constexpr Nanoseconds first_rate_poll = 100us;
/// A port that is booked further ahead than this was booked before the machine restarted.
constexpr Nanoseconds longest_booking = 10s;

Nanoseconds time_for(u32 bytes, u64 bits_per_second) {
  return Nanoseconds(u64{bytes} * 8'000'000'000 / std::max<u64>(bits_per_second, 1));
}

/// Queues behind what is booked already, and gives the time when it is through.
Nanoseconds book(std::atomic<i64>& until, Nanoseconds earliest, Nanoseconds length) {
  i64 before = until.load(std::memory_order_relaxed);
  Nanoseconds after;
  do {
    const Nanoseconds booked(before);
    after = (booked > earliest && booked < earliest + longest_booking ? booked : earliest) + length;
  } while (!until.compare_exchange_weak(before, after.count(), std::memory_order_relaxed));
  return after;
}

}  // namespace

bool CardPacer::refresh() {
  if (!changes_ || changes_->value() != seen_changes_) {
    try {
      reload();
    } catch (const Error& error) {
      log_.write(LogLevel::error, "traffic is not paced: {}", error.what());
      controlled_ = false;
      set_speeds_ = {};
    }
  }
  if (controlled_ || set_speeds_ != decltype(set_speeds_){}) {
    work();
    return true;
  }
  rest(changes_ ? **changes_ : never_changes_, seen_changes_);
  return false;
}

void CardPacer::reload() {
  if (!changes_) changes_.emplace(home_);
  seen_changes_ = changes_->value();
  const card::StoredSettings stored(home_);
  for (u32 port = 0; port < card_.model().ports; ++port)
    set_speeds_[port] = stored.port(port).speed;
  controlled_ = home_.holder(role_resource, static_cast<u64>(Role::reaction)).has_value();
  if (!board_ && (controlled_ || set_speeds_ != decltype(set_speeds_){})) board_.emplace(home_);
}

// One that was killed has told nobody.
void CardPacer::check_reaction_point(Nanoseconds now) {
  if (!controlled_ || now - checked_ < check_interval) return;
  checked_ = now;
  if (!home_.holder(role_resource, static_cast<u64>(Role::reaction))) changes_->raise();
}

u64 CardPacer::speed_of(u32 port) const {
  return port < max_ports && set_speeds_[port] != 0 ? set_speeds_[port]
                                                    : card_.model().bits_per_second;
}

u32 CardPacer::destination_port(const Flow& flow) const {
  const std::optional<card::Ipv4> address = card::ipv4_of(flow.route.destination);
  const card::Function* const function = address ? card_.find(*address) : nullptr;
  return function != nullptr ? function->port : no_port;
}

u64 CardPacer::rate_of(const Sender& sender, const Flow& flow) const {
  const FlowEntry* const entry = controlled_ ? sender.own_entry() : nullptr;
  const u32 rate = entry != nullptr ? entry->rate.load(std::memory_order_relaxed) : 0;
  const u64 speed = speed_of(flow.function.port);
  return rate == 0 ? speed : speed * std::min(rate, max_rate) / max_rate;
}

u32 CardPacer::burst(const Flow& flow) {
  if (!refresh()) return nic::max_segment;
  const Sender& sender = senders_[flow.qp];
  if (controlled_ && sender.last_bytes == 0) return 0;
  const u64 rate = std::min(rate_of(sender, flow), speed_of(destination_port(flow)));
  return std::min<u64>(rate / 8 / bursts_per_second, nic::max_segment);
}

void CardPacer::enrol(Sender& sender, const Flow& flow, Nanoseconds now) {
  if (sender.entry == nullptr && now - sender.enrolled < check_interval) return;
  BoardContents& board = **board_;
  sender.enrolled = now;
  sender.entry = nullptr;
  for (u32 index = 0; index < max_live_flows; ++index) {
    FlowEntry& entry = board.flows[index];
    u64 owner = entry.owner.load(std::memory_order_relaxed);
    if (owner != FlowEntry::vacant ||
        !entry.owner.compare_exchange_strong(owner, FlowEntry::filling))
      continue;
    entry.qpn = flow.qp;
    entry.source = load_big_endian<u32>(flow.function.ipv4.data());
    entry.destination =
        load_big_endian<u32>(card::ipv4_of(flow.route.destination).value_or(card::Ipv4{}).data());
    entry.negotiated = sender.negotiated;
    entry.closed = false;
    entry.bytes = entry.held_until = 0;
    entry.packets = entry.acks = entry.nacks = entry.rate = 0;
    sender.entry = &entry;
    entry.owner = sender.number = FlowEntry::filling + ++board.flows_ever;
    u32 end = board.flows_end;
    while (end <= index && !board.flows_end.compare_exchange_weak(end, index + 1)) {
    }
    return;
  }
  board.count(NicCounter::tx_dropped);
}

Nanoseconds CardPacer::admit(const Flow& flow, const roce::Packet& packet, Nanoseconds now) {
  check_reaction_point(now);
  if (!refresh()) return now;
  Sender& sender = senders_[flow.qp];
  const bool controlled = controlled_ && packet.service() == roce::Service::rc;
  if (controlled && sender.own_entry() == nullptr) enrol(sender, flow, now);
  FlowEntry* const entry = controlled ? sender.own_entry() : nullptr;

  if (entry != nullptr && entry->rate == 0 && entry->packets != 0 &&
      now - sender.enrolled < first_rate_patience) {
    wake_reaction_point();
    return now + first_rate_poll;
  }
  const Nanoseconds due = std::max(
      sender.ports_clear, sender.last_start + time_for(sender.last_bytes, rate_of(sender, flow)));
  if (due > now) {
    const Nanoseconds again = std::min(due, now + longest_hold);
    if (entry != nullptr) entry->held_until.store(again.count(), std::memory_order_relaxed);
    return again;
  }

  const u32 packets = roce::packets_for(packet.length, packet.log_mtu);
  const Nanoseconds earliest = sender.continuing ? now - catch_up : now;
  sender.last_bytes = packet.length + packets * packet_overhead;
  sender.last_start = std::max(due, earliest);
  sender.ports_clear = pass_ports(flow, sender.last_bytes, earliest);
  sender.continuing = flow.has_more || !packet.meaning().last;
  if (entry != nullptr) {
    entry->sent_sn.store((packet.psn + packets - 1) & roce::psn_mask, std::memory_order_relaxed);
    add_to(entry->bytes, sender.last_bytes);
    add_to(entry->packets, packets);
    wake_reaction_point();
  }
  return now;
}

Nanoseconds CardPacer::pass_ports(const Flow& flow, u32 bytes, Nanoseconds earliest) {
  const u32 from = flow.function.port;
  const u32 to = destination_port(flow);
  auto& ports = (*board_)->ports;
  Nanoseconds clear{};
  if (set_speeds_[from] != 0)
    clear = book(ports[from].sending_until, earliest, time_for(bytes, set_speeds_[from]));
  if (to != no_port && set_speeds_[to] != 0) {
    clear = std::max(clear,
                     book(ports[to].receiving_until, earliest, time_for(bytes, set_speeds_[to])));
  }
  return clear;
}

void CardPacer::hear(u32 qp, const roce::Packet& response) {
  const auto found = senders_.find(qp);
  FlowEntry* const entry = found == senders_.end() ? nullptr : found->second.own_entry();
  if (entry == nullptr || response.meaning().operation != roce::Operation::acknowledge) return;
  const u8 kind = response.syndrome & roce::syndrome::kind_mask;
  if (kind == 0) {
    entry->acked_sn.store(response.psn, std::memory_order_relaxed);
    add_to(entry->acks, 1);
  } else {
    NackCause cause = NackCause::none;
    if (kind == roce::syndrome::not_ready) cause = NackCause::receiver_not_ready;
    if (response.syndrome == roce::syndrome::out_of_sequence) cause = NackCause::out_of_sequence;
    entry->nack_cause.store(static_cast<u8>(cause), std::memory_order_relaxed);
    entry->nacked_sn.store(response.psn, std::memory_order_relaxed);
    add_to(entry->nacks, 1);
  }
  wake_reaction_point();
}

void CardPacer::forget(u32 qp) {
  const auto found = senders_.find(qp);
  if (found == senders_.end()) return;
  // A forked child only lets go of its copy of the parent's queue pair.
  FlowEntry* const entry = found->second.own_entry();
  if (entry != nullptr && getpid() == process_) entry->closed = true;
  senders_.erase(found);
}

void CardPacer::wake_reaction_point() {
  std::atomic<bool>& dozing = (*board_)->dozing;
  if (!dozing.load(std::memory_order_relaxed) || !dozing.exchange(false)) return;
  try {
    connect_to(role_socket(home_, Role::reaction));
  } catch (const Error& error) {  // It wakes by itself before long.
    log_.write(LogLevel::debug, "cannot wake the PCC process: {}", error.what());
  }
}

}  // namespace softdpa::pcc
