#include "dpa/watchdog.h"

#include <fmt/core.h>

#include <utility>

#include "dpa/diagnosis.h"
#include "dpa/endless_loop.h"

namespace softdpa::dpa {
namespace {

constexpr u64 card_cycles_per_microsecond = 1800;

std::string title_of(const Activation& activation) {
  return title_of(activation.job());
}

std::string doing_of(const Activation::State& state, bool endless) {
  if (state.block)
    return "waits for " + state.block->condition.describe(state.block->counter->value());
  if (endless) return "is in a loop that nothing can end";
  if (state.activity == engine::Activity::working) return "is at work";
  return state.activity == engine::Activity::polling ? "polls, with a limit or a delay of its own"
                                                     : "spins until something else acts";
}

}  // namespace

Finding Watchdog::Seen::located(Finding finding) const {
  const Job& job = activation->job();
  activation->inspect([&](const Activation::State& now) {
    if (now.hart.pc != 0) add_backtrace(finding, activation->process(), now.hart);
  });
  return finding.add(job.role == Role::thread ? "thread" : "started", job.origin);
}

std::vector<Watchdog::Seen> Watchdog::look_around(Survey& survey) {
  std::vector<Seen> all;
  for (const std::shared_ptr<Process>& process : machine_.processes.all()) {
    if (survey.draws() && process->has_crashed())
      survey.show(Part::device_code, "a DPA context had a fatal error, and runs nothing more");
    for (const std::shared_ptr<Activation>& activation : process->activations()) {
      Seen seen{activation};
      const auto account = accounts_.find(activation);
      const bool is_old = account != accounts_.end();
      if (is_old) seen.account = account->second;
      activation->inspect([&](const Activation::State& state) {
        seen.state = state;
        seen.endless = is_old && !state.block && is_in_endless_loop(*process, state.hart);
      });
      survey.now.device_works |= seen.works();
      survey.now.host_waits |= is_old && activation->job().role == Role::rpc;
      all.push_back(std::move(seen));
    }
  }
  return all;
}

void Watchdog::look(Survey& survey) {
  machine_.eus.begin_survey();
  std::vector<Seen> all = look_around(survey);
  Accounts accounts;
  for (Seen& seen : all) {
    if (survey.occasion == Survey::Occasion::routine) check_limits(survey, seen);
    if (const std::optional<u32> eu = seen.activation->job().eu) check_eu(survey, seen, *eu);
    if (seen.endless && survey.persists(seen.activation.get(), Rule::endless_loop, 0)) {
      survey.raise(seen.located(
          {Rule::endless_loop,
           title_of(*seen.activation) + " is in a loop that reads nothing, so nothing can end it",
           {},
           "if it should poll memory, read through a volatile pointer: the compiler moves any "
           "other load out of the loop"}));
    }
    accounts[seen.activation] = seen.account;
  }
  accounts_ = std::move(accounts);
  if (survey.draws()) draw(survey, all);
}

void Watchdog::check_limits(Survey& survey, Seen& seen) const {
  Account& account = seen.account;
  const u64 retired = std::max(seen.state.hart.retired, account.retired);
  const u64 instructions = retired - std::exchange(account.retired, retired);
  if (!accounts_.contains(seen.activation)) return;
  const Nanoseconds work(instructions * 1000 / card_cycles_per_microsecond);
  const bool others_work = survey.now.device_works || survey.before.device_works;
  if (seen.works() || !others_work)
    account.charged += seen.works() ? std::min(work, survey.elapsed()) : survey.elapsed();

  const Settings& settings = machine_.environment.settings;
  const bool is_rpc = seen.activation->job().role == Role::rpc;
  const auto passes = [&](u64 limit, bool& passed) {
    return account.charged > std::chrono::seconds(limit) && !std::exchange(passed, true);
  };
  const auto overdue = [&](Rule rule, u64 limit, const char* what, const char* advice) {
    return seen.located(
        {rule,
         fmt::format("{} has run for more than {} s, {}; it {}", title_of(*seen.activation), limit,
                     what, doing_of(seen.state, seen.endless)),
         {},
         advice});
  };
  if (is_rpc && passes(settings.rpc_timeout, account.past_rpc_timeout)) {
    machine_.environment.findings.raise(
        overdue(Rule::rpc_timeout, settings.rpc_timeout, "when a card's host gives up",
                "launch long work as a kernel, and wait for its event"));
    if (settings.strict) seen.activation->desert();
  }
  if (!passes(settings.watchdog, account.past_watchdog)) return;
  const Finding finding = overdue(Rule::watchdog, settings.watchdog, "when a card may end it",
                                  "split the work, or reschedule and go on at the next event");
  if (settings.strict) {
    seen.activation->process().crash(finding, seen.activation.get());
  } else if (!account.past_rpc_timeout) {
    machine_.environment.findings.raise(finding);
  }
}

void Watchdog::check_eu(Survey& survey, const Seen& seen, u32 eu) const {
  if (!accounts_.contains(seen.activation)) return;
  if (machine_.eus.confirm(eu, !seen.works() || seen.account.past_watchdog)) return;
  const card::EuSet eus = card::EuSet().set(eu);
  if (const std::optional<EuPool::Holder> holder = machine_.eus.stuck_holder(eus);
      holder && survey.persists(seen.activation.get(), Rule::eu_starved, 0)) {
    survey.raise(seen.located(starved_finding(title_of(*seen.activation), eus)),
                 holder->reference());
  }
}

/// The ranks of a launch that are at the same line, doing the same, are shown as one.
void Watchdog::draw(Survey& survey, const std::vector<Seen>& all) {
  struct Group {
    const Seen* first = nullptr;
    std::vector<Detail> details;
    size_t others = 0;
  };
  std::map<std::string, Group> groups;
  for (const Seen& seen : all) {
    const Job& job = seen.activation->job();
    std::vector<Detail> details = seen.located({}).details;
    const SourceFrame at = details.empty() ? SourceFrame{} : details[0].frame;
    Group& group =
        groups[job.role == Role::launched
                   ? fmt::format("{} {} {}:{} {}", job.function->name, job.origin.return_address,
                                 at.file, at.line, doing_of(seen.state, seen.endless))
                   : fmt::format(" {:10} {}", job.thread_id, static_cast<const void*>(&seen))];
    if (group.first != nullptr) ++group.others;
    if (group.first == nullptr || job.rank < group.first->activation->job().rank)
      group = {&seen, std::move(details), group.others};
  }
  for (const auto& [key, group] : groups) {
    const Seen& seen = *group.first;
    const Job& job = seen.activation->job();
    if (job.role == Role::rpc && job.origin.function != nullptr && !seen.state.deserted) {
      survey
          .show(Part::host_calls,
                fmt::format("{} waits for RPC {}", job.origin.function, job.function->name))
          .add("at", job.origin);
    }
    Sight& sight = survey.show(
        Part::device_code,
        fmt::format(
            "{}{} {}{}", title_of(*seen.activation),
            job.eu ? fmt::format(" on EU {}", *job.eu) : "", doing_of(seen.state, seen.endless),
            group.others != 0 ? fmt::format(", like {} more of its ranks", group.others) : ""));
    sight.details = group.details;
    if (job.eu) sight.key = EuPool::Holder::key(*job.eu);
  }
}

}  // namespace softdpa::dpa
