#include "ether/steering.h"

#include <algorithm>

#include "nic/qp_context.h"

namespace softdpa::ether {
namespace {

/// Tables can lead to each other in a circle.
constexpr u32 max_tables = 64;

nic::Cqe describe_frame(const Headers& headers, u32 hash) {
  using nic::Cqe;
  const Fields& fields = headers.fields;
  const auto bit = [](bool condition, u8 value) { return condition ? value : 0; };
  const u8 transport = fields.protocol == tcp_protocol ? Cqe::tcp : Cqe::udp;
  return {.frame_hash = hash,
          .frame_sum = headers.sum,
          .frame_checks =
              u8(Cqe::link_ok | bit((fields.checks & Fields::ip_checksum_ok) != 0, Cqe::ip_ok) |
                 bit((fields.checks & Fields::transport_checksum_ok) != 0, Cqe::transport_ok)),
          .frame_headers = u8(bit(headers.ip_version() == Fields::ipv4, Cqe::ipv4) |
                              bit(headers.ip_version() == Fields::ipv6, Cqe::ipv6) |
                              bit((fields.flags & Fields::fragment) != 0, Cqe::fragment) |
                              bit(headers.has_ports, transport))};
}

}  // namespace

void Steering::start(Frame frame, const Headers& headers) {
  frame_ = frame;
  headers_ = &headers;
  dropped_.reset();
  copies_.clear();
  counters_.clear();
}

void Steering::run(const Table& first) {
  const Table* table = &first;
  for (u32 visited = 0; table != nullptr && !is_dropped(); ++visited) {
    if (visited == max_tables) dropped_ = Drop::by_rule;
    const Table::Entry* entry = table->find(headers_->fields);
    const Table* next = entry != nullptr ? apply(*entry) : apply(table->miss);
    while (entry != nullptr && entry->sharing != RuleSpec::Sharing::none && next == nullptr) {
      entry = table->find(headers_->fields, entry);
      if (entry != nullptr) next = apply(*entry);
    }
    table = next;
  }
}

void Steering::add_copy(u32 queue, u32 hash) {
  nic::QpContext* const qp = core_.find(queue);
  copies_.push_back({qp != nullptr && qp->config.ethernet != nullptr ? qp : nullptr, hash});
}

const Table* Steering::apply(const Table::Entry& entry) {
  if (entry.only_queue == 0) return apply(entry.spec.actions);
  if (!is_dropped()) add_copy(entry.only_queue, 0);
  return nullptr;
}

const Table* Steering::apply(const Actions& actions) {
  for (const auto& counter : actions.counters) counters_.push_back(counter.get());
  if (actions.pop_vlans != 0 || !actions.push_vlans.empty()) change_tags(actions);
  if (actions.drop) dropped_ = Drop::by_rule;
  if (is_dropped()) return nullptr;
  for (const auto& spread : actions.receivers) {
    const u32 hash = spread->hash(*headers_);
    add_copy(spread->queue_for(hash), hash);
  }
  return actions.next.get();
}

[[gnu::noinline]] void Steering::change_tags(const Actions& actions) {
  const auto become = [&](Frame frame) {
    frame_ = frame;
    headers_ = &(changed_headers_ = parse_headers(frame));
  };
  for (u32 count = 0; count < actions.pop_vlans && headers_->is_tagged(); ++count)
    become(pop_vlan(changed_.copy(frame_)));
  for (const u32 tag : actions.push_vlans) {
    if (frame_.size() + vlan_size > max_frame) {
      dropped_ = Drop::too_long;
      return;
    }
    become(push_vlan(changed_.copy(frame_), tag));
  }
}

// Programs post a buffer again just before they free its completion, which on a wire is no gap.
const nic::QpContext* Steering::starved_queue() {
  const auto starved = std::ranges::find_if(copies_, [](const Copy& copy) {
    return copy.queue != nullptr && copy.queue->state() != nic::QpState::error &&
           (!copy.queue->receiver.can_take_frame() || copy.queue->config.receive_cq->room() == 0);
  });
  return starved == copies_.end() ? nullptr : starved->queue;
}

void Steering::commit() {
  for (Counter* const counter : counters_) {
    ++counter->frames;
    counter->bytes += frame_.size();
  }
  if (dropped_) count_drop(core_.environment.findings, *dropped_);
  for (const Copy& copy : copies_) deliver(copy);
}

void Steering::deliver(const Copy& copy) {
  if (copy.queue == nullptr || !copy.queue->receiver.can_take_frame()) {
    count_drop(core_.environment.findings, Drop::no_buffer);
    return;
  }
  nic::Cqe entry = describe_frame(*headers_, copy.hash);
  Frame frame = frame_;
  if (headers_->is_tagged() && copy.queue->config.strip_vlan) {
    frame = pop_vlan(stripped_.copy(frame));
    entry.frame_headers |= nic::Cqe::vlan_stripped;
    entry.frame_vlan = headers_->fields.vlan;
  }
  const nic::Syndrome fault = copy.queue->receiver.take_frame(frame, entry);
  if (fault == nic::Syndrome::none) return;
  count_drop(core_.environment.findings,
             fault == nic::Syndrome::local_length ? Drop::too_long : Drop::no_buffer);
}

}  // namespace softdpa::ether
