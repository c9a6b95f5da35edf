#include "doca/verbs/qp.h"

#include "ether/ethernet.h"

namespace softdpa::doca {

VerbsSrq::VerbsSrq(VerbsContext& context, const VerbsSrqInit& init)
    : context_use_(context.users(), "shared receive queue"),
      pd_(VerbsPd::for_queue(init.pd, context)) {
  if (init.receives == 0)
    fail(Status::invalid_value, "the queue has no size; see doca_verbs_srq_init_attr_set_srq_wr");
  if (is_external(init)) {
    rings_ = std::make_shared<SrqRings>(pd_.domain(), init);
  } else {
    host_.emplace(pd_.domain(), init.receives, init.sges);
  }
}

nic::HostRq& VerbsSrq::host() {
  if (!host_) refuse_datapath("shared receive queue", true);
  return *host_;
}

const std::shared_ptr<SrqRings>& VerbsSrq::rings() const {
  if (!rings_) refuse_datapath("shared receive queue", false);
  return rings_;
}

void VerbsSrq::destroy() {
  users_.require_none("the shared receive queue");
  device_side.reset();
  delete this;
}

VerbsQp::VerbsQp(VerbsContext& context, const VerbsQpInit& init)
    : context_(context), pd_(VerbsPd::for_queue(init.pd, context)), init_(init) {
  uses_.emplace_back(context.users(), "queue pair");
  uses_.emplace_back(pd_.users(), "queue pair");
  VerbsSrq* const srq = live_or_null(init.srq);
  if (srq != nullptr) uses_.emplace_back(srq->users(), "queue pair");
  for (const doca_dpa_completion* const owner : {init.send_owner, init.receive_owner}) {
    if (owner != nullptr) uses_.emplace_back(live(owner).users(), "queue pair");
  }
  VerbsCq* const send_cq = use_cq(init.send_cq);
  VerbsCq* const receive_cq = use_cq(init.receive_cq);
  if ((init.sends != 0 && send_cq == nullptr && !init.send_completions) ||
      ((init.receives != 0 || srq != nullptr) && receive_cq == nullptr &&
       !init.receive_completions)) {
    fail(Status::invalid_value, "each queue of a queue pair needs a completion queue");
  }
  is_external(init) ? make_rings(send_cq, receive_cq, srq)
                    : make_host_queues(send_cq, receive_cq, srq);
}

VerbsQp::VerbsQp(VerbsContext& context, VerbsPd& pd, nic::QueuePair& lent,
                 const nic::QpCapacity& capacity, VerbsCq& send_cq)
    : context_(context), pd_(pd), is_lent_(true) {
  host_.emplace(context.nic(), lent, capacity, send_cq.host());
}

void VerbsQp::require_own() const {
  if (is_lent_) fail(Status::not_permitted, "the queue pair is borrowed, and only takes sends");
}

VerbsCq* VerbsQp::use_cq(const doca_verbs_cq* handle) {
  VerbsCq* const cq = live_or_null(handle);
  if (cq == nullptr) return nullptr;
  if (&cq->context().function() != &context_.function())
    fail(Status::invalid_value, "the completion queue is another device's");
  uses_.emplace_back(cq->users(), "queue pair");
  return cq;
}

void VerbsQp::make_host_queues(VerbsCq* send_cq, VerbsCq* receive_cq, VerbsSrq* srq) {
  if (init_.send_completions || init_.receive_completions) {
    fail(Status::bad_state,
         "completions on the DPA need doca_verbs_qp_init_attr_set_external_datapath_en");
  }
  const auto host_of = [](auto* queue) { return queue == nullptr ? nullptr : &queue->host(); };
  const nic::HostQpConfig config{.service = service_of(init_.type),
                                 .capacity = {init_.sends, init_.receives, init_.send_sges,
                                              init_.receive_sges, init_.inline_bytes},
                                 .send_cq = host_of(send_cq),
                                 .receive_cq = host_of(receive_cq),
                                 .shared_receives = host_of(srq),
                                 .user_index = init_.user_index};
  const nic::QpCapacity& capacity =
      host_.emplace(pd_.domain(), init_.is_raw ? ether::raw(pd_.domain(), config) : config)
          .capacity();
  init_.sends = capacity.sends;
  init_.receives = capacity.receives;
  init_.send_sges = capacity.send_sges;
  init_.receive_sges = capacity.receive_sges;
  init_.inline_bytes = capacity.inline_bytes;
}

void VerbsQp::make_rings(VerbsCq* send_cq, VerbsCq* receive_cq, VerbsSrq* srq) {
  is_watched_ = !init_.send_completions && (send_cq != nullptr || !init_.receive_completions);
  VerbsQpInit resolved = init_;
  for (auto [cq, queue] : {std::pair{send_cq, &resolved.send_completions},
                           {receive_cq, &resolved.receive_completions}}) {
    if (cq == nullptr) continue;
    if (*queue)
      fail(Status::invalid_value,
           "a queue has both a completion queue and a DPA completion context");
    cq->memory();
    *queue = {std::shared_ptr<void>(), &cq->queue()};  // Borrowed: it is in use until this goes.
  }
  rings_ =
      std::make_shared<QpRings>(pd_.domain(), resolved, srq != nullptr ? srq->rings() : nullptr);
  init_.sends = rings_->send_blocks /
                nic::max_blocks_for(service_of(init_.type), init_.send_sges, init_.inline_bytes);
  init_.receives = rings_->receive_shape.entries;
  Tenancy& tenancy = tenancy_.emplace(rings_->qp, context_.nic().environment().findings);
  tenancy.add(rings_->memory);
  if (srq != nullptr) tenancy.add(srq->rings()->memory);
  for (VerbsCq* const cq : {send_cq, receive_cq}) {
    if (cq != nullptr) tenancy.add(cq->memory());
  }
}

nic::HostQp& VerbsQp::host() {
  if (!host_) refuse_datapath("queue pair", true);
  return *host_;
}

const std::shared_ptr<QpRings>& VerbsQp::rings() const {
  if (!rings_) refuse_datapath("queue pair", false);
  return rings_;
}

void VerbsQp::enter(nic::QpState state, const nic::QpAttributes& attributes) {
  if (host_) return host_->modify(state, attributes);
  if (state == nic::QpState::reset) context_.doorbells().forget(*rings_);
  rings_->qp.modify(state, attributes);
  if (state == nic::QpState::reset) {
    rings_->memory.clear_doorbell();
  } else if (is_watched_) {
    context_.doorbells().watch(*rings_);
  }
}

void VerbsQp::destroy() {
  require_own();
  device_side.reset();
  if (rings_) context_.doorbells().forget(*rings_);
  delete this;
}

}  // namespace softdpa::doca
