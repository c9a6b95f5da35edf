#include "nic/core.h"

#include <algorithm>

#include "nic/qp_context.h"
#include "nic/stalls.h"

namespace softdpa::nic {
namespace {

/// How often waits on memory, and messages that found no room, are looked at if nothing else
/// happens.
constexpr Nanoseconds recheck_interval = std::chrono::milliseconds(1);

bool is_one_sided(const roce::Packet& packet) {
  const roce::Meaning meaning = packet.meaning();
  return fetches(meaning.operation) ||
         (meaning.operation == roce::Operation::write && !meaning.immediate);
}

}  // namespace

Core::Core(const Environment& own_environment, const card::Card& own_card, card::Home& own_home,
           const Epoll& sleeper, std::optional<u64> seed)
    : environment(own_environment),
      card(own_card),
      home(own_home),
      randomness(seed),
      links(home, environment.log, sleeper),
      cm(*this, home),
      now_(environment.clock.now()) {
  const Settings& settings = environment.settings;
  if (Impairment::is_wanted(environment)) impairment_.emplace(environment, randomness.next());
  // The processes of a run share its seed, and must not share their keys.
  if (seed && environment.director != nullptr)
    randomness = Randomness(*seed + own_address() / qps_per_block * u64{0x9e3779b9});
  if (card.network()) wire = std::make_unique<Wire>(*this, card.network()->address, home, sleeper);
  if (!settings.pcap.empty()) capture_.emplace(settings.pcap, environment.log);
}

void Core::add_block() {
  const u32 block = links.claim_block();
  if (blocks_.size() <= block) blocks_.resize(block + 1);
  blocks_[block] = std::make_unique<QpBlock>();
  if (own_address_ == 0) own_address_ = block * qps_per_block;
  // Starting anywhere makes it unlikely that the peers of the block's last owner hit our numbers.
  const u32 first = randomness.next();
  for (u32 i = 0; i < qps_per_block; ++i)
    free_numbers_.push(block * qps_per_block + (first + i) % qps_per_block);
}

u32 Core::own_address() {
  if (own_address_ == 0) add_block();
  return own_address_;
}

u32 Core::add(QpContext& qp) {
  if (free_numbers_.empty()) add_block();
  const u32 number = free_numbers_.front();
  free_numbers_.pop();
  block_of(number).qps[number % qps_per_block] = &qp;
  return number;
}

void Core::remove(QpContext& qp) {
  note_debt(qp, false);
  if (pacer != nullptr) pacer->forget(qp.number);
  block_of(qp.number).qps[qp.number % qps_per_block] = nullptr;
  free_numbers_.push(qp.number);
}

QpContext* Core::find(u32 number) const {
  const u32 block = number / qps_per_block;
  return block < blocks_.size() && blocks_[block] ? blocks_[block]->qps[number % qps_per_block]
                                                  : nullptr;
}

[[gnu::flatten, gnu::noinline]] Core::Activity Core::step() {
  Activity activity;
  const bool alarm_due = !alarms_.empty() && alarms_.top().first <= now_;
  // The answer that a timer waits for may be on a link that we have not accepted yet.
  if (alarm_due || links.has_news()) serve_sockets();
  receive(activity);
  if (frames_due != roce::never) {
    const u32 count = frames->step();
    activity.packets += count;
    activity.cost += count * packet_cost;
  }
  if (alarm_due) ring_alarms();
  if (!stalled_.empty() || !watched_.empty()) resume();
  for (Feeder* const feeder : feeders) activity.cost += feeder->feed(*this);
  for (u32 turns = ready_.size(), cost = 0; turns != 0 && cost < 2 * batch_cost; --turns) {
    QpContext* const qp = find(ready_.front());
    ready_.pop();
    if (qp == nullptr) continue;
    qp->ready = false;
    const u32 spent = transmit(*qp);
    cost += spent;
    activity.cost += spent;
  }
  if (cm.has_retries()) cm.retry();
  flush();
  const bool holds_back = impairment_ && !is_impaired() && impairment_->next_due() != roce::never;
  links.publish(owing_ == 0 && !holds_back);
  return activity;
}

void Core::receive(Activity& activity) {
  activity.packets += links.receive([&](const Arrival& arrival) {
    if (arrival.packet.dest_qp == forwarding_qp) [[unlikely]] {
      if (wire) receive_from_wire(activity, &arrival);
    } else if (arrival.packet.dest_qp == frame_qp) {
      activity.cost += packet_cost + arrival.packet.length;
      if (frames) frames->arrive(arrival);
    } else if (!arrival.is_from_wire()) {
      admit(arrival, activity);
    }
  });
  if (wire && wire->port().fetch(now_)) receive_from_wire(activity);
  if (impairment_) release_held({}, activity);
}

void Core::admit(const Arrival& arrival, Activity& activity) {
  sent_in_a_row_ = 0;
  activity.cost += packet_cost + arrival.packet.length;
  activity.one_sided |= is_one_sided(arrival.packet);
  impairment_ ? impair(arrival, activity) : dispatch(arrival);
}

[[gnu::noinline]] void Core::receive_from_wire(Activity& activity, const Arrival* wrapper) {
  const auto take = [this, &activity](const Arrival& arrival) {
    if (activity.packets++ == 0) read_clock();
    admit(arrival, activity);
  };
  if (wrapper != nullptr) return wire->unwrap(*wrapper, take);
  const u32 forwarding = wire->receive(take);
  activity.cost += forwarding;
  activity.one_sided |= forwarding != 0;
}

[[gnu::noinline]] void Core::impair(const Arrival& arrival, Activity& activity) {
  if (impairment_->has_killed_peers()) return;
  if (arrival.packet.dest_qp == roce::cm_qp && !arrival.is_from_wire()) {
    // A disconnection must not overtake the last message.
    release_held(impairment_->longest_jitter(), activity);
    return dispatch(arrival);
  }
  impairment_->take(arrival, read_clock());
  if (!impairment_->has_killed_peers()) return;
  links.sever();
  environment.findings.raise(
      {Rule::injected_fault, fmt::format("every peer of this process is now dead to it, as "
                                         "peer_dies_after={} asks",
                                         environment.settings.peer_dies_after)});
}

[[gnu::noinline]] void Core::release_held(Nanoseconds ahead, Activity& activity) {
  impairment_->release(read_clock() + ahead, [&](const Arrival& arrival) {
    activity.cost += packet_cost;
    dispatch(arrival);
  });
}

void Core::dispatch(const Arrival& arrival) {
  QpContext* const qp = find(arrival.packet.dest_qp);
  if (qp == nullptr) {
    if (arrival.packet.dest_qp == roce::cm_qp) {
      cm.receive(arrival);
    } else if (arrival.is_from_wire()) {
      environment.findings.count("RoCE packets dropped for no such QP", 1);
    }
    return;
  }
  qp->receive(arrival);
  // An acknowledgement can wait for the end of the batch, but a read should see memory as it is
  // now.
  if (qp->receiver.owes_data() && !qp->stalled && !qp->ready) {
    transmit(*qp);
  } else if (qp->receiver.owes() || qp->sender.pending() != 0 || qp->state() == QpState::draining) {
    note_debt(*qp, qp->receiver.owes());
    schedule(*qp);
  }
}

[[gnu::flatten, gnu::noinline]] u32 Core::transmit(QpContext& qp) {
  const u32 cost = qp.transmit();
  if (cost >= batch_cost) schedule(qp);
  set_marked(qp.number, true);
  note_debt(qp, qp.receiver.owes());
  // An alarm is never moved later: it rings early, and is set again then.
  if (const Nanoseconds deadline = qp.deadline(); deadline < qp.alarm)
    alarms_.emplace(qp.alarm = deadline, qp.number);
  return cost;
}

void Core::schedule(QpContext& qp) {
  if (!std::exchange(qp.ready, true)) ready_.push(qp.number);
}

void Core::note_debt(QpContext& qp, bool owing) {
  owing_ += owing - std::exchange(qp.owing, owing);
}

[[gnu::noinline]] void Core::stall(QpContext& qp) {
  if (std::exchange(qp.stalled, true)) return;
  const std::shared_ptr<Link>& link = qp.path.link;
  if (link->waiting.empty()) stalled_.push_back(link);
  link->waiting.push(qp.number);
}

void Core::watch(QpContext& qp) {
  if (!std::exchange(qp.watched, true)) watched_.push(qp.number);
}

[[gnu::noinline]] void Core::resume() {
  const auto release = [&](Fifo<u32>& list, u32 count, bool QpContext::* listed) {
    for (; count != 0 && !list.empty(); --count, list.pop()) {
      if (QpContext* const qp = find(list.front())) {
        qp->*listed = false;
        schedule(*qp);
      }
    }
  };
  release(watched_, watched_.size(), &QpContext::watched);
  std::erase_if(stalled_, [&](const std::shared_ptr<Link>& link) {
    if (link->has_room()) release(link->waiting, 16, &QpContext::stalled);
    return link->waiting.empty();
  });
}

[[gnu::noinline]] void Core::ring_alarms() {
  // Those that are no longer needed go with the ones that are due. Otherwise each queue pair that
  // has fallen idle would wake the thread once more.
  while (!alarms_.empty()) {
    const auto [when, number] = alarms_.top();
    QpContext* const qp = find(number);
    const bool is_set = qp != nullptr && qp->alarm == when;
    const bool is_needed = is_set && qp->deadline() != roce::never;
    if (is_needed && when > now_) return;
    alarms_.pop();
    if (is_set) qp->alarm = roce::never;
    if (!is_needed) continue;
    qp->expire();
    schedule(*qp);
  }
}

Nanoseconds Core::next_alarm() const {
  Nanoseconds next = alarms_.empty() ? roce::never : alarms_.top().first;
  next = std::min(next, frames_due);
  if (wire) next = std::min(next, wire->port().next_attempt());
  if (impairment_) next = std::min(next, impairment_->next_due());
  if (!watched_.empty() || cm.has_retries()) next = std::min(next, now_ + recheck_interval);
  for (const Feeder* const feeder : feeders) next = std::min(next, feeder->next_look(now_));
  return next;
}

bool Core::has_timers() const {
  if (frames_due != roce::never || !watched_.empty() || !feeders.empty() || cm.has_retries() ||
      (impairment_ && impairment_->next_due() != roce::never))
    return true;
  return std::ranges::any_of(blocks_, [](const std::unique_ptr<QpBlock>& block) {
    return block != nullptr && std::ranges::any_of(block->qps, [](const QpContext* qp) {
             return qp != nullptr && qp->deadline() != roce::never;
           });
  });
}

bool Core::want_wakeups(bool wanted) {
  if (wire) wire->port().want_wakeups(wanted);
  return links.want_wakeups(wanted);
}

bool Core::has_work() {
  return has_backlog() || links.has_input() ||
         std::ranges::any_of(stalled_, [](const auto& link) { return link->has_room(); });
}

[[gnu::noinline]] void Core::serve_sockets() {
  flush();  // A link may be about to go.
  const bool peer_died = links.serve_sockets();
  if (frames) frames->look();
  if (!peer_died) return;
  Activity last_words;
  for (u32 turn = 0; turn < RingMemory::slot_count && links.has_input(); ++turn)
    receive(last_words);
  if (impairment_) release_held(impairment_->longest_jitter(), last_words);
  for (const auto& block : blocks_) {
    if (block == nullptr) continue;
    for (QpContext* const qp : block->qps) {
      if (qp == nullptr || qp->path.link == nullptr || !qp->path.link->is_dead()) continue;
      set_marked(qp->number, true);
      if (qp->config.service != roce::Service::rc || std::exchange(qp->peer_died, true)) continue;
      qp->sender.peer_died();
      // Requests in flight fail by themselves, and say why.
      if (qp->attributes.ends_with_peer && qp->state() != QpState::error &&
          qp->sender.is_drained()) {
        report_if_peer_died(*qp);
        qp->fail(Event::qp_fatal);
      }
      schedule(*qp);
    }
  }
  cm.check_peers();
  flush();
}

const card::Function* Core::function_at(const roce::Gid& gid) const {
  if (wire && gid == wire->address()) return card.functions().data();
  if (wire && roce::is_ipv4(gid)) return nullptr;
  const std::optional<card::Ipv4> address = card::ipv4_of(gid);
  return address ? card.find(*address) : nullptr;
}

Path Core::path_to(const roce::Route& route, u32 qp, bool check) {
  const card::Function* const function = function_at(route.destination);
  if (function == nullptr) return wire ? wire->path_to(route) : Path{route};
  if (check) flush();
  const bool names_all = wire && route.destination == wire->address();
  return {route, names_all ? any_function : function->vhca_id, links.link_to(qp, check)};
}

u8* Core::reserve(const Path& path, const roce::Packet& packet) {
  if (path.link == nullptr || path.link->is_dead()) [[unlikely]] {
    nowhere_.resize(sizeof(roce::Grh) + std::max(packet.length, 1U));
    return &nowhere_[sizeof(roce::Grh)];
  }
  u8* const start = path.link->reserve(packet);
  return start == nullptr ? nullptr : start + prefix_size(packet);
}

u64 Core::send(const Path& path, const roce::Packet& packet, u8* payload) {
  if (capture_) capture_->record(path.route, packet, payload);
  Link* const link = path.link.get();
  if (link == nullptr || link->is_dead()) return 0;
  if (prefix_size(packet) != 0)
    std::ranges::copy(make_grh(path.route, packet), payload - sizeof(roce::Grh));
  link->send(packet, path);
  if (++sent_in_a_row_ > packets_in_an_exchange) link->expect_more();
  flush_later(*link);
  return link->sent();
}

void Core::flush_later(Link& link) {
  if (!std::exchange(link.needs_flush, true)) unflushed_.push_back(&link);
}

void Core::flush() {
  keys.announce_writes();
  for (Link* const link : unflushed_) {
    link->needs_flush = false;
    link->flush();
  }
  unflushed_.clear();
}

}  // namespace softdpa::nic
