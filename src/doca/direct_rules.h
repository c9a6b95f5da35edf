// The objects of mlx5's direct rules (mlx5dv_dr_*). Those made on another, or with it, are among
// its users.
#pragma once

#include "base/handle.h"
#include "doca/users.h"
#include "ether/ethernet.h"

namespace softdpa::doca {
struct RuleDomain;
struct RuleTable;
struct RuleMatcher;
struct RuleAction;
class DirectRule;
}  // namespace softdpa::doca

struct mlx5dv_dr_domain : softdpa::Handle<softdpa::doca::RuleDomain> {};
struct mlx5dv_dr_table : softdpa::Handle<softdpa::doca::RuleTable> {};
struct mlx5dv_dr_matcher : softdpa::Handle<softdpa::doca::RuleMatcher> {};
struct mlx5dv_dr_action : softdpa::Handle<softdpa::doca::RuleAction> {};
struct mlx5dv_dr_rule : softdpa::Handle<softdpa::doca::DirectRule> {};

namespace softdpa::doca {

struct RuleDomain : mlx5dv_dr_domain {
  RuleDomain(nic::Nic& own_nic, const card::Function& own_function, ether::Stage own_stage)
      : nic(own_nic), function(own_function), stage(own_stage) {}

  nic::Nic& nic;
  const card::Function& function;
  const ether::Stage stage;
  Users users;
};

struct RuleTable : mlx5dv_dr_table {
  RuleTable(RuleDomain& in, u32 level)
      : domain(in), table(level == 0 ? nullptr : std::make_shared<ether::Table>()) {}

  RuleDomain& domain;
  Use domain_use{domain.users, "table"};
  const std::shared_ptr<ether::Table> table;  ///< Null at level 0, which is the stage's first.
  Users users;
};

struct RuleMatcher : mlx5dv_dr_matcher {
  /// `mask` is in the card's layout, of which only the outer headers are supported.
  RuleMatcher(RuleTable& in, u16 own_priority, u8 criteria, std::span<const u8> own_mask);

  RuleTable& table;
  Use table_use{table.users, "matcher"};
  const u16 priority;
  const bool looks_at_headers;
  const ether::Fields mask;
  Users users;
};

struct RuleAction : mlx5dv_dr_action {
  explicit RuleAction(ether::Actions own_effect, bool is_last = true)
      : effect(std::move(own_effect)), ends_rule(is_last) {}

  /// These fail with invalid_value on a place that frames cannot be sent to.
  static RuleAction* to_table(RuleTable& table);
  static RuleAction* to_wire(RuleDomain& domain);
  static RuleAction* to_all(RuleDomain& domain, std::span<RuleAction* const> destinations);

  ether::Actions effect;
  const bool ends_rule;
  const RuleDomain* domain = nullptr;  ///< Unless any will do.
  std::list<Use> uses;
  Users users;
};

class DirectRule : public mlx5dv_dr_rule {
 public:
  DirectRule(RuleMatcher& matcher, std::span<const u8> value, std::span<RuleAction* const> actions);

 private:
  std::list<Use> uses_;
  std::optional<ether::FlowRule> rule_;
};

}  // namespace softdpa::doca
