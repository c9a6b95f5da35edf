// What connections and posters have in common: a verbs context, a protection domain, exactly one
// completion source and, while they run on the DPA, a handle.
#pragma once

#include "base/survey.h"
#include "doca/progress/context.h"
#include "doca/rdmi/source.h"
#include "dpa/rdmi_handles.h"

namespace softdpa::doca {

class RdmiConnection;

/// The RDMI objects of one verbs context.
struct RdmiFamily : Pinned {
  /// For all that they have while they run, which kernels and surveys reach too.
  std::mutex mutex;
  std::vector<RdmiConnection*> connections;
  std::unique_ptr<VerbsPd> hidden_domain;
};

class RdmiContext : public Context {
 public:
  virtual void set_domain(VerbsPd& pd);
  void attach(DpaCompletion& completion);
  void attach(VerbsCq& cq);
  u64 device_handle() const;
  /// Deletes it. Fails with bad_state unless it is idle.
  void remove();

  [[nodiscard]] std::unique_lock<std::mutex> lock() const {
    return std::unique_lock(family_->mutex);
  }
  const VerbsContext& verbs() const { return verbs_; }
  /// Under the lock: the one that it runs in, or would if it were started now.
  VerbsPd& domain() const;

 protected:
  /// `kind` is a literal.
  RdmiContext(const char* kind, VerbsContext& verbs);

  struct Running {
    Running(VerbsPd& own_pd, const char* kind) : pd(own_pd), pd_use(pd.users(), kind) {}

    VerbsPd& pd;
    Use pd_use;
    std::optional<CompletionSource> source;
    std::shared_ptr<dpa::RdmiHandleState> device;  ///< Null unless kernels can use it.
    std::optional<DeviceHandle> handle;
  };

  /// Under the lock. The result is to become `running_`, once nothing else can fail.
  template <class Calls>
  std::unique_ptr<Running> prepare(Calls& calls) {
    std::unique_ptr<Running> running = prepare_source();
    if (dpa() == nullptr) return running;
    const auto device = std::make_shared<dpa::RdmiHandle<Calls>>(calls);
    device->owner = dpa()->extension();
    device->mutex = {family_, &family_->mutex};
    running->handle.emplace(dpa()->running(), device);
    running->device = device;
    return running;
  }

  /// Under the lock, and before `running_` goes: lets go of what refers to it.
  virtual void wind_down() = 0;
  /// Under the lock: raises kernel-not-launched if that is why the host is `waiting`.
  void look_for_kernel(Survey& survey, bool waiting) const;
  /// Null if the source is a DPA completion context.
  VerbsCq* cq() const { return cq_; }
  const Environment& environment() const { return verbs_.nic().environment(); }

  VerbsContext& verbs_;
  const std::shared_ptr<RdmiFamily> family_;
  const HostCall made_ = current_host_call();
  std::unique_ptr<Running> running_;

 private:
  bool can_run_on_dpa() const final { return true; }
  bool has_tasks() const final { return false; }
  void on_idle() final;

  void require_no_source() const;
  std::unique_ptr<Running> prepare_source() const;

  Use verbs_use_{verbs_.users(), kind()};
  VerbsPd* chosen_pd_ = nullptr;
  std::optional<Use> chosen_pd_use_;
  const doca_dpa_completion* completion_ = nullptr;
  VerbsCq* cq_ = nullptr;
  std::optional<Use> cq_use_;
};

}  // namespace softdpa::doca
