#include "doca/rdmi/connection.h"

#include <algorithm>

namespace softdpa::doca {

RdmiConnection::RdmiConnection(VerbsContext& verbs, Representor* representor)
    : RdmiContext(RdmiConnectionCalls::kind, verbs),
      qp_(std::make_shared<CommandedQp>(domain().domain())) {
  if (representor != nullptr) representor_use_.emplace(representor->users(), Context::kind());
  const auto held = lock();
  family_->connections.push_back(this);
}

RdmiConnection::~RdmiConnection() {
  const auto held = lock();
  std::erase(family_->connections, this);
}

// A peer may be connected, and write, before the start.
void RdmiConnection::set_domain(VerbsPd& pd) {
  RdmiContext::set_domain(pd);
  qp_->queue().set_receives(pd.domain(), nullptr, nullptr);
}

void RdmiConnection::set_window(Range buffer) {
  require_idle();
  buffer.require_memory();
  buffer_ = buffer;
}

void RdmiConnection::set_sizes(u32 send_depth, u32 slot_size) {
  require_idle();
  if (send_depth == 0 || send_depth > nic::max_queue_size || slot_size == 0 || slot_size > GiB) {
    fail(Status::invalid_value,
         "a send queue holds from 1 to {} requests, and a slot from 1 byte to 1 GiB; not {} and {}",
         nic::max_queue_size, send_depth, slot_size);
  }
  qp_->send_depth = send_depth;
  slot_size_ = slot_size;
}

void RdmiConnection::run_command(u32 op_type, std::span<const u8> command) {
  require_idle();
  const auto held = lock();
  if (const std::optional<prm::Rejection> rejection = qp_->run(op_type, command))
    environment().findings.raise(prm::rejection_finding(op_type, *rejection));
}

Status RdmiConnection::on_start() {
  const auto held = lock();
  std::unique_ptr<Running> running = prepare<RdmiConnectionCalls>(*this);
  const nic::ProtectionDomain& pd = running->pd.domain();
  ReceiveWindow& window = window_.emplace(pd, buffer_, slot_size_);
  running->source->filter = [&window](const nic::Cqe& entry) { return window.admit(entry); };
  running_ = std::move(running);
  qp_->queue().set_receives(pd, &window.queue(), &running_->source->inlet());
  qp_->queue().receives_posted();
  return Status::ok;
}

void RdmiConnection::wind_down() {
  sends = {};
  qp_->reset();
  qp_->queue().set_receives(running_->pd.domain(), nullptr, nullptr);
  window_.reset();
}

void RdmiConnection::ack(u32 count) {
  const auto held = lock();
  if (!window_) fail(Status::bad_state, "the RDMI connection is idle; call doca_ctx_start first");
  window_->ack(count);
  qp_->queue().receives_posted();
}

Range RdmiConnection::window() const {
  require_running();
  return buffer_;
}

softdpa_rdmi_info RdmiConnection::info() const {
  const nic::QpAttributes attributes = qp_->queue().attributes();
  softdpa_rdmi_info info{.qpn = qp_->queue().number(),
                         .qp_state = prm_state(qp_->state()),
                         .peer_qpn = attributes.peer_qp};
  std::ranges::copy(attributes.route.destination, info.peer_gid);
  if (window_) window_->describe(info);
  return info;
}

void RdmiConnection::look(Survey& survey) const {
  const auto held = lock();
  if (!running_) return;
  const softdpa_rdmi_info now = info();
  look_at_window(survey, now);
  look_at_held_sends(survey);
  // Receives need no kernel, but on the DPA only a kernel can learn of them.
  const auto& context = running_->source->context();
  if (context && context->counts().read == 0 && (now.delivered != 0 || survey.is_impatient()))
    look_for_kernel(survey, false);
  if (!survey.draws()) return;
  survey
      .show(Part::queues,
            fmt::format("RDMI connection of QP {:#x}, in {}: a window of {} slots; {} "
                        "receives claimed, {} delivered, {} acked",
                        now.qpn, name_of(qp_->state()), now.num_slots, now.posted, now.delivered,
                        now.acked))
      .add("created", made_);
}

void RdmiConnection::look_at_held_sends(Survey& survey) const {
  const nic::QpState state = qp_->state();
  const nic::QueuePair::Counts counts = qp_->queue().counts();
  if (state >= nic::QpState::ready_to_send || counts.rung == counts.finished ||
      !survey.persists(this, Rule::peer_gone, counts.finished)) {
    return;
  }
  Finding finding{Rule::peer_gone,
                  fmt::format("an RDMI connection holds {} requests, because its QP is still in {}",
                              counts.rung - counts.finished, name_of(state)),
                  {},
                  "call softdpa_rdmi_connection_connect; or, before the start, take it to RTS with "
                  "commands, and check the status of each"};
  survey.raise(finding.add("created", made_));
}

void RdmiConnection::look_at_window(Survey& survey, const softdpa_rdmi_info& now) const {
  if (now.delivered - now.acked != now.num_slots || qp_->state() == nic::QpState::error ||
      !window_->has_refused() || !survey.persists(this, Rule::unacked_window, now.acked)) {
    return;
  }
  Finding finding{Rule::unacked_window};
  if (now.num_slots == 0) {
    finding.message = "an RDMI connection turns messages away, because it has no receive window";
    finding.advice = "call doca_rdmi_connection_init_receive before doca_ctx_start";
  } else {
    finding.message = fmt::format(
        "an RDMI connection turns messages away, because all {} slots of its window are full",
        now.num_slots);
    finding.add("counts", fmt::format("{} delivered, {} acked", now.delivered, now.acked));
    finding.advice =
        "call doca_rdmi_connection_recv_ack on the host; acking completions frees no slot";
  }
  survey.raise(finding.add("created", made_));
}

}  // namespace softdpa::doca
