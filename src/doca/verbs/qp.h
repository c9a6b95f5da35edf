#pragma once

#include <list>

#include "doca/dpa/completion.h"
#include "doca/verbs/cq.h"
#include "doca/verbs/tenancy.h"

namespace softdpa::doca {
class VerbsQp;
class VerbsSrq;
}  // namespace softdpa::doca

struct doca_verbs_qp : softdpa::Handle<softdpa::doca::VerbsQp> {};
struct doca_verbs_srq : softdpa::Handle<softdpa::doca::VerbsSrq> {};

namespace softdpa::doca {

class VerbsSrq final : public doca_verbs_srq {
 public:
  VerbsSrq(VerbsContext& context, const VerbsSrqInit& init);

  Users& users() { return users_; }
  u32 number() { return (rings_ ? rings_->queue : host().queue()).number(); }
  /// Each fails with invalid_value if it is of the other kind.
  nic::HostRq& host();
  const std::shared_ptr<SrqRings>& rings() const;

  void destroy();

  /// What a kernel posts to it with. It goes before the queue does.
  std::shared_ptr<void> device_side;

 private:
  Use context_use_;
  VerbsPd& pd_;
  Use pd_use_{pd_.users(), "shared receive queue"};
  Users users_;
  std::optional<nic::HostRq> host_;
  std::shared_ptr<SrqRings> rings_;
};

class VerbsQp final : public doca_verbs_qp {
 public:
  VerbsQp(VerbsContext& context, const VerbsQpInit& init);
  /// Lends the program the send queue of another object's queue pair, only to post to.
  VerbsQp(VerbsContext& context, VerbsPd& pd, nic::QueuePair& lent, const nic::QpCapacity& capacity,
          VerbsCq& send_cq);

  nic::QueuePair& queue() { return rings_ ? rings_->qp : host().queue(); }
  /// With the sizes that its queues really have.
  const VerbsQpInit& init() const { return init_; }
  /// Each fails with invalid_value if it is of the other kind.
  nic::HostQp& host();
  const std::shared_ptr<QpRings>& rings() const;

  /// `mask` is of DOCA_VERBS_QP_ATTR_*.
  void modify(const VerbsQpAttributes& changes, int mask);
  void query(VerbsQpAttributes& attributes);
  void destroy();

  /// What a kernel posts to it with. It goes before the queues do.
  std::shared_ptr<void> device_side;

 private:
  void require_own() const;
  VerbsCq* use_cq(const doca_verbs_cq* handle);
  void make_host_queues(VerbsCq* send_cq, VerbsCq* receive_cq, VerbsSrq* srq);
  void make_rings(VerbsCq* send_cq, VerbsCq* receive_cq, VerbsSrq* srq);
  void enter(nic::QpState state, const nic::QpAttributes& attributes);

  VerbsContext& context_;
  VerbsPd& pd_;
  std::list<Use> uses_;
  VerbsQpInit init_;
  VerbsQpAttributes attributes_;
  VerbsAddress address_;
  bool is_lent_ = false;
  bool is_watched_ = false;  ///< The host drives its rings.
  std::optional<nic::HostQp> host_;
  std::shared_ptr<QpRings> rings_;
  std::optional<Tenancy> tenancy_;
};

}  // namespace softdpa::doca
