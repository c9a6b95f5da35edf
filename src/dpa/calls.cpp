#include "dpa/calls.h"

#include "base/status.h"
#include "base/survey.h"

namespace softdpa::dpa {
namespace {

class RunningLaunch : public std::enable_shared_from_this<RunningLaunch> {
 public:
  RunningLaunch(std::shared_ptr<Process> process, Launch request)
      : process_(std::move(process)),
        request_(std::move(request)),
        unfinished_(request_.job.ranks) {}

  /// Until start().
  void watch() {
    watch_.emplace([this](Survey& survey) { look(survey); });
  }

  void start() {
    watch_.reset();
    Job job = request_.job;
    for (job.rank = 0; job.rank < job.ranks; ++job.rank) {
      process_->machine().scheduler.submit(Activation::create(
          process_, job, [self = shared_from_this()](Ending ending, u64 /*result*/) {
            self->on_rank_end(ending);
          }));
    }
  }

  void report_never_ready() {
    watch_.reset();
    if (process_->has_crashed()) return;
    process_->machine().environment.findings.raise(
        never_ready().add("given up", current_host_call()));
  }

 private:
  Finding never_ready() const {
    Finding finding{
        Rule::launch_never_ready,
        fmt::format("kernel {} never ran: its wait event is {}, and the threshold is {}",
                    request_.job.function->name, request_.wait->value(), request_.threshold)};
    finding.advice = "raise the event to the threshold, or launch with no wait event";
    return finding.add("launched", request_.job.origin);
  }

  /// A program may launch long before it means to raise the event, so routine looks say nothing.
  void look(Survey& survey) const {
    const u64 value = request_.wait->value();
    if (survey.is_impatient() && survey.persists(this, Rule::launch_never_ready, value))
      survey.raise(never_ready());
    if (!survey.draws()) return;
    const Condition ready{Condition::Relation::at_least, request_.threshold};
    survey
        .show(Part::device_code, fmt::format("a launch of kernel {} waits for {}",
                                             request_.job.function->name, ready.describe(value)))
        .add("launched", request_.job.origin);
  }

  void on_rank_end(Ending ending) {
    if (ending == Ending::cancelled || --unfinished_ != 0 || !request_.completion) return;
    if (request_.adds) {
      request_.completion->add(request_.count);
    } else {
      request_.completion->set(request_.count);
    }
  }

  const std::shared_ptr<Process> process_;
  const Launch request_;
  std::atomic<u32> unfinished_;
  std::optional<Watch> watch_;
};

}  // namespace

u64 call(const std::shared_ptr<Process>& process, Job job) {
  struct Answer : Signal {
    std::optional<u64> result;
    bool overdue = false;
  };
  const auto answer = std::make_shared<Answer>();
  const std::string& name = job.function->name;
  Scheduler& scheduler = process->machine().scheduler;
  scheduler.run_here(
      Activation::create(process, std::move(job), [answer](Ending ending, u64 result) {
        answer->overdue = ending == Ending::overdue;
        if (ending != Ending::cancelled) answer->result = result;
        answer->raise();
      }));
  scheduler.drive_until(*answer);
  if (answer->overdue) {
    fail(Status::timed_out,
         "RPC {} did not finish within {} s (the rpc_timeout setting), and runs on", name,
         process->machine().environment.settings.rpc_timeout);
  }
  if (!answer->result) {
    fail(Status::driver, "RPC {} did not finish: its context {}", name,
         process->has_crashed() ? "had a fatal error" : "was stopped");
  }
  return *answer->result;
}

void launch(const std::shared_ptr<Process>& process, Launch request) {
  process->count_threads(0, request.job.ranks);
  const std::shared_ptr<Counter> wait = request.wait;
  const Condition ready{Condition::Relation::at_least, request.threshold};
  if (request.completion) process->attach(request.completion);
  const auto running = std::make_shared<RunningLaunch>(process, std::move(request));
  if (!wait) return running->start();
  process->attach(wait);
  if (!ready.holds(wait->value())) running->watch();
  wait->when(ready, process.get(), [running](bool reached) {
    reached ? running->start() : running->report_never_ready();
  });
}

}  // namespace softdpa::dpa
