#include "doca/rdmi/context.h"

namespace softdpa::doca {
namespace {

std::shared_ptr<RdmiFamily> family_of(VerbsContext& verbs) {
  std::call_once(verbs.rdmi_made, [&] {
    auto family = std::make_shared<RdmiFamily>();
    family->hidden_domain =
        std::make_unique<VerbsPd>(nullptr, verbs.nic().new_domain(verbs.function()), nullptr);
    verbs.rdmi = std::move(family);
  });
  return verbs.rdmi;
}

}  // namespace

RdmiContext::RdmiContext(const char* kind, VerbsContext& verbs)
    : Context(kind), verbs_(verbs), family_(family_of(verbs)) {}

void RdmiContext::set_domain(VerbsPd& pd) {
  require_idle();
  if (!pd.is_imported() && pd.context() != &verbs_)
    fail(Status::invalid_value, "the protection domain is another verbs context's");
  VerbsPd::for_queue(&pd, verbs_);
  const auto held = lock();
  chosen_pd_use_.emplace(pd.users(), kind());
  chosen_pd_ = &pd;
}

VerbsPd& RdmiContext::domain() const {
  if (running_) return running_->pd;
  VerbsPd* const pd = chosen_pd_ != nullptr ? chosen_pd_ : verbs_.oldest_domain();
  return pd != nullptr ? *pd : *family_->hidden_domain;
}

void RdmiContext::require_no_source() const {
  require_idle();
  if (completion_ == nullptr && cq_ == nullptr) return;
  fail(Status::bad_state, "the {} already has a {}, and takes only one completion source", kind(),
       cq_ != nullptr ? "verbs CQ" : "DPA completion context");
}

void RdmiContext::attach(DpaCompletion& completion) {
  require_no_source();
  completion_ = &completion;
}

void RdmiContext::attach(VerbsCq& cq) {
  require_no_source();
  if (&cq.context() != &verbs_)
    fail(Status::invalid_value, "the completion queue is another verbs context's");
  cq_use_.emplace(cq.users(), kind());
  cq_ = &cq;
}

std::unique_ptr<RdmiContext::Running> RdmiContext::prepare_source() const {
  if (completion_ == nullptr && cq_ == nullptr) {
    fail(Status::bad_state,
         "the {} has no completion source; call its dpa_completion_attach or its cq_attach first",
         kind());
  }
  const card::Function& function = verbs_.function();
  if (dpa() != nullptr && !offers_dpa(function) && dpa()->extension() != &function) {
    fail(Status::not_supported, "{} has no DPA; use a context from doca_dpa_device_extend",
         function.name);
  }
  auto running = std::make_unique<Running>(domain(), kind());
  if (cq_ != nullptr) {
    running->source.emplace(verbs_.nic(), *cq_);
    return running;
  }
  const DpaCompletion& completion = live(completion_);
  if (dpa() != nullptr) completion.started_for(*dpa()->core());
  running->source.emplace(verbs_.nic(), completion);
  if (dpa() == nullptr) {
    environment().log.write(LogLevel::warning,
                            "the {} has a DPA completion context, but no kernel can use it without "
                            "doca_ctx_set_datapath_on_dpa",
                            kind());
  }
  return running;
}

void RdmiContext::on_idle() {
  const nic::Nic& nic = verbs_.nic();
  if (nic.inherited())
    fail(Status::bad_state, "the {} was made before a fork, and belongs to the parent", kind());
  if (const auto& context = running_->source->context()) context->let_thread_settle();
  std::unique_ptr<Running> ended;  // It goes after the lock, which a kernel may be waiting for.
  const auto held = lock();
  if (running_->device) running_->device->stopped = true;
  wind_down();
  ended.swap(running_);
}

u64 RdmiContext::device_handle() const {
  require_running();
  if (running_->handle) return running_->handle->value();
  fail(Status::bad_state,
       "the {} runs on the host; call doca_ctx_set_datapath_on_dpa before doca_ctx_start", kind());
}

void RdmiContext::remove() {
  if (state() != DOCA_CTX_STATE_IDLE)
    fail(Status::bad_state, "the {} is running; call doca_ctx_stop first", kind());
  destroy();
}

void RdmiContext::look_for_kernel(Survey& survey, bool waiting) const {
  if (!running_->device || running_->device->used || dpa()->core()->had_kernel) return;
  if (!(waiting || survey.before.host_waits || survey.is_impatient()) ||
      !survey.persists(this, Rule::kernel_not_launched, running_->handle->value())) {
    return;
  }
  Finding finding{
      Rule::kernel_not_launched,
      fmt::format("an {} waits for a kernel, and its DPA context has never had one", kind()),
      {},
      "launch the kernel or call doca_dpa_thread_run, and give it the handle from get_dpa_handle"};
  survey.raise(finding.add("created", made_));
}

}  // namespace softdpa::doca
