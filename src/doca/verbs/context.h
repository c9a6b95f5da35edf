// A device and a protection domain of doca-verbs. Each stands on its twin of libibverbs, which it
// may own or borrow, and never looks into.
#pragma once

#include "doca/verbs/doorbells.h"
#include "nic/nic.h"

struct ibv_context;
struct ibv_pd;

namespace softdpa::doca {
struct RdmiFamily;
class VerbsContext;
class VerbsPd;
}  // namespace softdpa::doca

struct doca_verbs_context : softdpa::Handle<softdpa::doca::VerbsContext> {};
struct doca_verbs_pd : softdpa::Handle<softdpa::doca::VerbsPd> {};

namespace softdpa::doca {

class VerbsContext final : public doca_verbs_context {
 public:
  VerbsContext(nic::Nic& nic, const card::Function& function, std::shared_ptr<ibv_context> twin)
      : nic_(nic), function_(function), twin_(std::move(twin)) {}

  nic::Nic& nic() const { return nic_; }
  const card::Function& function() const { return function_; }
  ibv_context* twin() const { return twin_.get(); }
  Users& users() { return users_; }
  DoorbellWatcher& doorbells() { return doorbells_; }

  void destroy() {
    users_.require_none("the verbs context");
    delete this;
  }

  /// Null if it has none.
  VerbsPd* oldest_domain() {
    const std::lock_guard lock(mutex_);
    return domains_.empty() ? nullptr : domains_.front();
  }

  /// What its RDMI objects share, from the first of them on.
  std::shared_ptr<RdmiFamily> rdmi;
  std::once_flag rdmi_made;

 private:
  friend class VerbsPd;

  std::mutex mutex_;
  std::vector<VerbsPd*> domains_;
  nic::Nic& nic_;
  const card::Function& function_;
  std::shared_ptr<ibv_context> twin_;
  Users users_;
  DoorbellWatcher doorbells_;
};

class VerbsPd final : public doca_verbs_pd {
 public:
  /// An imported one has no context.
  VerbsPd(VerbsContext* context, const nic::ProtectionDomain& domain, ibv_pd* twin)
      : context_(context), domain_(domain), twin_(twin) {
    if (context == nullptr) return;
    context_use_.emplace(context->users(), "protection domain");
    const std::lock_guard lock(context->mutex_);
    context->domains_.push_back(this);
  }
  ~VerbsPd() {
    if (context_ == nullptr) return;
    const std::lock_guard lock(context_->mutex_);
    std::erase(context_->domains_, this);
  }

  VerbsContext* context() const { return context_; }
  const nic::ProtectionDomain& domain() const { return domain_; }
  ibv_pd* twin() const { return twin_; }
  bool is_imported() const { return !context_use_; }
  Users& users() { return users_; }

  /// The domain of a queue that is made on `context`. Fails with invalid_value.
  static VerbsPd& for_queue(const doca_verbs_pd* handle, const VerbsContext& context) {
    if (handle == nullptr) fail(Status::invalid_value, "the attributes name no protection domain");
    VerbsPd& pd = live(handle);
    if (pd.domain_.function != &context.function())
      fail(Status::invalid_value, "the protection domain is another device's");
    return pd;
  }

 private:
  VerbsContext* const context_;
  std::optional<Use> context_use_;
  const nic::ProtectionDomain domain_;
  ibv_pd* const twin_;
  Users users_;
};

}  // namespace softdpa::doca
