#include "nic/stalls.h"

#include <unistd.h>

#include <utility>

#include "base/survey.h"
#include "nic/nic.h"
#include "nic/qp_context.h"

namespace softdpa::nic {
namespace {

std::string key_of_qp(u32 number) {
  return fmt::format("qp {}", number);
}

std::string qp_title(const QpContext& qp) {
  return fmt::format("QP {:#x} on {}", qp.number, qp.domain.function->name);
}

bool is_connected(const QpContext& qp) {
  return qp.config.service != roce::Service::ud && qp.config.ethernet == nullptr &&
         qp.attributes.peer_qp != 0;
}

bool has_dead_peer(const QpContext& qp) {
  return is_connected(qp) && !qp.path.is_wire() && qp.path.link != nullptr &&
         qp.path.link->is_dead() && !qp.path.link->said_goodbye();
}

/// Whether it has sent, and its peer's NIC has seen that, and nothing has ever come back.
bool has_silent_peer(const QpContext& qp) {
  const Link* const link = qp.path.link.get();
  return is_connected(qp) && qp.config.service == roce::Service::rc && !qp.sender.has_heard() &&
         qp.core.is_local(qp.path.route.destination) && !qp.core.is_impaired() &&
         (link == nullptr || (!link->is_dead() && qp.sender.was_delivered()));
}

std::string other_end_of(const QpContext& qp) {
  const Link* const link = qp.path.link.get();
  const std::string peer = fmt::format("QP {:#x}", qp.attributes.peer_qp);
  if (link == nullptr || link->process == 0) {
    return fmt::format("{} at {}{}", peer, card::to_string(qp.path.route.destination),
                       link == nullptr ? ", which no process has" : "");
  }
  if (link->process == getpid())
    return peer + (link->is_dead() ? ", whose death was injected" : " in this process");
  return fmt::format("{} in process {}{}", peer, link->process,
                     !link->is_dead()       ? ""
                     : link->said_goodbye() ? ", which has exited"
                                            : ", which died");
}

std::string send_counts_of(const QpContext& qp) {
  return fmt::format("{} rung, {} completed", qp.sender.finished() + qp.sender.pending(),
                     qp.sender.finished());
}

Finding about_qp(const QpContext& qp, Rule rule, const std::string& what, const char* advice) {
  Finding finding{rule, qp_title(qp) + " " + what, {}, advice};
  if (qp.path.link != nullptr && qp.path.link->process == 0) finding.add("peer", other_end_of(qp));
  return finding.add("sends", send_counts_of(qp)).add("created", qp.made_at);
}

Finding dead_peer_finding(const QpContext& qp) {
  return about_qp(qp, Rule::peer_gone, "is connected to " + other_end_of(qp),
                  "that process was killed or crashed; its queues and the memory that it exported "
                  "went with it");
}

Finding silent_peer_finding(const QpContext& qp) {
  return about_qp(qp, Rule::peer_gone, "has never had an answer from " + other_end_of(qp),
                  "connect both ends, each with the other's QP number, GID and PSN, before either "
                  "sends; both processes need the same user and SOFTDPA_HOME");
}

Reference reference_to_peer(const QpContext& qp, const char* label) {
  if (qp.path.link == nullptr || qp.path.link->process == 0) return {};
  return {label, qp.path.link->process, key_of_qp(qp.attributes.peer_qp)};
}

void check_qp(QpContext& qp, Survey& survey) {
  if (qp.state() < QpState::ready_to_receive || qp.state() > QpState::draining) return;
  const bool is_asked = survey.occasion == Survey::Occasion::asked;
  const auto raise_peer_gone = [&](Finding finding, Reference other) {
    if (is_asked || !std::exchange(qp.sender.told_of_peer, true))
      survey.raise(std::move(finding), std::move(other));
  };
  if (has_dead_peer(qp)) {
    // With nothing to send, it matters only to a program that waits for that peer.
    if (qp.made_at.function == nullptr ||
        !survey.persists(&qp, Rule::peer_gone, 1 + survey.before.host_waits))
      return;
    if (survey.before.host_waits ||
        (qp.config.receives != nullptr && qp.config.receives->available() != 0))
      raise_peer_gone(dead_peer_finding(qp), {});
  } else if (qp.sender.is_drained()) {
    return;
  } else if (qp.sender.receiver_not_ready()) {
    if (!survey.persists(&qp, Rule::receiver_not_ready, qp.sender.finished())) return;
    survey.raise(about_qp(qp, Rule::receiver_not_ready,
                          fmt::format("keeps retrying, because QP {:#x} has no receive posted",
                                      qp.attributes.peer_qp),
                          "post one receive there for each send, and each write with an immediate"),
                 reference_to_peer(qp, "receiver"));
  } else if (has_silent_peer(qp) && survey.persists(&qp, Rule::peer_gone, 0)) {
    raise_peer_gone(silent_peer_finding(qp), reference_to_peer(qp, "peer"));
  }
}

void draw_qp(const QpContext& qp, Survey& survey) {
  const char* const service = qp.config.ethernet != nullptr            ? "Ethernet"
                              : qp.config.service == roce::Service::rc ? "RC"
                              : qp.config.service == roce::Service::ud ? "UD"
                                                                       : "UC";
  std::string text = fmt::format("{}: {}, {}", qp_title(qp), service, name_of(qp.state()));
  if (qp.config.send_blocks != 0) text += "; sends " + send_counts_of(qp);
  if (qp.sender.receiver_not_ready()) text += ", waiting for the peer's receive";
  if (const ReceiveQueue* const receives = qp.config.receives) {
    text += fmt::format("; receives {} used, {} {}", qp.receiver.received(), receives->available(),
                        qp.config.shared_receives ? "left in a shared queue" : "left");
  }
  Sight& sight = survey.show(Part::queue_pairs, text);
  sight.key = key_of_qp(qp.number);
  if (is_connected(qp)) sight.details.push_back({"peer", other_end_of(qp)});
  if (is_connected(qp) && qp.path.link != nullptr && !qp.path.link->is_dead())
    sight.peers = {qp.path.link->process};
  sight.add("created", qp.made_at);
}

void draw_region(const Region& region, const HostCall& made, Survey& survey) {
  std::string allowed;
  for (const auto& [bit, name] : {std::pair{access::local_write, ", local write"},
                                  {access::remote_write, ", remote write"},
                                  {access::remote_read, ", remote read"},
                                  {access::remote_atomic, ", remote atomic"}}) {
    if ((region.access & bit) != 0) allowed += name;
  }
  survey
      .show(Part::regions,
            fmt::format("{} bytes of {} memory at {:#x}: local read{}", region.length,
                        region.start.memory == nullptr ? "host" : "device",
                        region.address.value_or(region.start.address), allowed))
      .add("registered", made);
}

}  // namespace

void Nic::look(Survey& survey) {
  // A few at a time, so that traffic never waits long for the lock.
  constexpr u32 qps_in_one_go = 128;
  for (u32 first = 0;;) {
    const Lock core(*this);
    first = core->links.next_own_number(first);
    if (first > roce::qpn_mask) break;
    for (const u32 end = first + qps_in_one_go; first != end; ++first) {
      if (!survey.draws() && !core->is_marked(first)) continue;
      QpContext* const qp = core->find(first);
      core->set_marked(first, qp != nullptr && (has_dead_peer(*qp) || !qp->sender.is_drained()));
      if (qp != nullptr) check_qp(*qp, survey);
      if (qp != nullptr && survey.draws()) draw_qp(*qp, survey);
    }
  }
  if (!survey.draws()) return;
  const Lock core(*this);
  const std::map queues(core->completion_queues.begin(), core->completion_queues.end());
  for (const auto& [number, queue] : queues) queue->draw(survey);
  core->keys.for_each(
      [&](const Region& region, const HostCall& made) { draw_region(region, made, survey); });
}

void CompletionQueue::draw(Survey& survey) const {
  if (config_.size == 0) return;  // Its sink has the ring.
  const std::optional<u32> freed = read_counter(config_.doorbell);
  const u64 unread = (produced_ - freed.value_or(produced_)) & 0xffffff;
  survey
      .show(Part::queues,
            fmt::format("completion queue {} of {}: {} produced, {} read; {}", number_,
                        config_.size, produced_, produced_ - std::min(unread, produced_),
                        broken_               ? "overflowed"
                        : armed_ == Armed::no ? "not armed"
                                              : "armed"))
      .add("created", made_at_);
}

void report_if_peer_died(QpContext& qp) {
  if (!has_dead_peer(qp) || std::exchange(qp.sender.told_of_peer, true)) return;
  Finding finding = dead_peer_finding(qp);
  qp.core.environment.findings.raise(finding.add("noticed in", current_host_call()));
}

void report_if_peer_gone(QpContext& qp) {
  report_if_peer_died(qp);
  if (has_silent_peer(qp) && !std::exchange(qp.sender.told_of_peer, true))
    qp.core.environment.findings.raise(silent_peer_finding(qp));
}

void QueuePair::report_if_peer_died() const {
  const Nic::Lock core(nic_);
  if (!core.inherited()) nic::report_if_peer_died(*context_);
}

// A program may call exit() from a signal handler, on a thread that has the lock.
void Nic::say_goodbye() {
  for (int tries = 0; tries < 200; ++tries) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      if (!inherited()) core_.links.say_goodbye();
      return;
    }
    usleep(100);
  }
}

}  // namespace softdpa::nic
