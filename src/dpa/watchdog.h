// What a survey sees of the device code that is running, and the card's time limits.
//
// An activation is charged only what it would have needed on a card too. While it works, that is a
// cycle for each instruction, and no more than the time that passed. While it spins or waits, it is
// the time that passed, unless other device code worked meanwhile, which a card would have done
// sooner. Survey::elapsed() has taken off what a loaded machine adds.
#pragma once

#include <map>

#include "base/survey.h"
#include "base/watch.h"
#include "dpa/activation.h"

namespace softdpa::dpa {

class Watchdog : Pinned {
 public:
  explicit Watchdog(Machine& machine) : machine_(machine) {}

 private:
  struct Account {
    u64 retired = 0;
    Nanoseconds charged{};
    bool past_watchdog = false;
    bool past_rpc_timeout = false;
  };
  using Accounts = std::map<std::weak_ptr<Activation>, Account, std::owner_less<>>;

  /// An activation, as this survey found it.
  struct Seen {
    std::shared_ptr<Activation> activation;
    Activation::State state;
    bool endless = false;
    Account account;

    bool works() const { return !state.block && state.activity == engine::Activity::working; }
    /// Adds its backtrace and its origin.
    Finding located(Finding finding) const;
  };

  void look(Survey& survey);
  std::vector<Seen> look_around(Survey& survey);
  void check_limits(Survey& survey, Seen& seen) const;
  void check_eu(Survey& survey, const Seen& seen, u32 eu) const;
  static void draw(Survey& survey, const std::vector<Seen>& all);

  Machine& machine_;
  Accounts accounts_;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::dpa
