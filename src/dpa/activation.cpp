#include "dpa/activation.h"

#include <algorithm>
#include <utility>

#include "dpa/diagnosis.h"
#include "dpa/flex/thread_context.h"

namespace softdpa::dpa {
namespace {

using engine::Activity;
using engine::Stop;

// Quanta, in instructions. They start short, so that a spinner is found before it has cost much,
// and grow, so that a worker pays little for being watched.
constexpr i64 first_quantum = 4 * KiB;
constexpr i64 quantum_after_spinning = 512;
constexpr i64 demoted_quantum = 4 * KiB;
constexpr i64 full_quantum = 256 * KiB;
constexpr i64 service_cost = 128;

// A probe's step takes as long as about fifty translated instructions. It may watch a fixed share
// of each growing quantum; after that it is short, but now and then long enough for a long lap.
constexpr i64 probe_step_cost = 48;
constexpr i64 short_probe = 64;
constexpr i64 long_probe = 16 * KiB;
constexpr u64 long_probe_period = 256;
// A thread that has worked for so many full quanta is probed after only one in so many.
constexpr u64 quanta_to_trust = 16;
constexpr u64 trusted_probe_period = 4;

}  // namespace

std::shared_ptr<Activation> Activation::create(std::shared_ptr<Process> process, Job job,
                                               OnEnd on_end) {
  auto activation =
      std::make_shared<Activation>(std::move(process), std::move(job), std::move(on_end));
  // It ends in its first slice, not here, so that the caller may hold locks that on_end takes.
  if (!activation->process_->enrol(*activation)) activation->cancelled_ = true;
  return activation;
}

Activation::Activation(std::shared_ptr<Process> process, Job job, OnEnd on_end)
    : process_(std::move(process)),
      job_(std::move(job)),
      on_end_(std::move(on_end)),
      quantum_(first_quantum) {
  if (RaceDetector* const races = process_->races()) strand_ = races->begin(job_, name());
  if (ProcessObserver* const observer = process_->observer()) observer_ = observer->observe(job_);
  if (trace::is_on()) [[unlikely]]
    trace_ = std::make_unique<ActivationTrace>(*this);
}

Activation::~Activation() {
  if (on_end_) process_->withdraw(*this);
}

Slice Activation::run() {
  while (const u32 freezes = freezes_.load(std::memory_order_acquire)) [[unlikely]]
    freezes_.wait(freezes);
  std::unique_lock lock(slice_mutex_);
  Aftermath after;
  const bool is_first = stack_ == 0;
  if (cancelled_ || process_->has_crashed()) {
    after.ending = Ending::cancelled;
  } else if (stack_ == 0 && !set_up_stack()) {
    after.crash = Finding{Rule::thread_limit,
                          fmt::format("there is no memory left for the stack of {}", name())};
  } else {
    const nic::Witnessing witnessing(coherence_);
    const WatchedSlice watched(*this, process_->roster(), hart_, trace_, is_first);
    coherence_.start();
    after.debugger = process_->debugger();
    begin_observing();
    if (Director* const director = process_->machine().environment.director) {
      run_seeded(*director, after);
    } else {
      if (activity_ != Activity::waiting)
        after.debugger == nullptr ? run_quantum(after) : run_debugged(after);
      if (!after.is_final()) probe(after);
    }
    end_observing(after.is_final() ? std::nullopt : std::optional(activity_));
  }
  if (windows_ && after.ending && after.ending != Ending::cancelled) windows_->report_dirty();
  if (!after.ending && outlasted_slice_.load() == Nanoseconds::max())
    outlasted_slice_ = process_->machine().environment.clock.after(0);
  if (after.is_final()) activity_ = Activity::working;
  waiting_slices_.store(activity_ == Activity::waiting ? waiting_slices_ + 1 : 0,
                        std::memory_order_release);
  if (!after.ending && on_end_ && !self_) self_ = shared_from_this();
  if (after.block) block_ = after.block;
  const Slice slice{!after.is_final(), activity_, static_cast<u64>(after.cost)};
  after.ending ? end(lock, *after.ending) : lock.unlock();

  if (after.crash) process_->crash(*after.crash, this);
  if (after.block) {
    blocked_ = true;
    after.block->counter->when(
        after.block->condition, process_.get(),
        [self = shared_from_this()](bool reached) { self->resume(reached); });
  }
  return slice;
}

// Once the condition has held, the wait is over, whatever the counter does next. Otherwise the
// service runs again, and finds out what became of the counter.
void Activation::resume(bool reached) {
  std::unique_lock lock(slice_mutex_);
  if (reached) {
    begin_observing();
    finish_service();
    end_observing(activity_);
  }
  if (trace_) trace_->wake();
  block_.reset();
  lock.unlock();
  blocked_ = false;
  process_->machine().scheduler.submit(shared_from_this());
}

bool Activation::set_up_stack() {
  if (job_.context && job_.context->resume(hart_, stack_)) return true;
  stack_ = process_->take_stack();
  if (stack_ == 0) return false;
  const u64 top = stack_ + align_up(isa::stack_bytes, 16);
  hart_.stack_low = top - isa::stack_bytes;
  hart_.x[isa::sp] = top;
  hart_.x[isa::ra] = engine::exit_address;
  hart_.x[isa::a0] = job_.arguments ? top : job_.argument;
  hart_.pc = job_.arguments ? job_.function->thunk : job_.function->function;
  if (job_.arguments) std::ranges::copy(*job_.arguments, process_->memory().host(top));
  return true;
}

void Activation::run_quantum(Aftermath& after) {
  struct Server final : engine::Services {
    Server(Activation& activation, Aftermath& aftermath) : self(activation), after(aftermath) {}
    bool serve() override {
      self.call_service(after);
      return !after.is_final() && !after.yielded;
    }
    Activation& self;
    Aftermath& after;
  } server(*this, after);

  const engine::Engine& engine = process_->program().engine();
  const i64 quantum = activity_ == Activity::working ? quantum_ : demoted_quantum;
  while (after.cost < quantum && !after.is_final() && !after.yielded) {
    i64 budget = quantum - after.cost;
    const Stop stop = engine.run(hart_, process_->memory(), budget, &server);
    after.cost = quantum - budget + service_cost;
    handle(stop, after);
  }
}

i64 Activation::probe_length() {
  if (activity_ == Activity::waiting) return long_probe;
  if (activity_ != Activity::working) return 4 * short_probe;
  if (quantum_ < full_quantum) return std::max(short_probe, quantum_ / 64);
  const bool is_trusted =
      full_quanta_ >= quanta_to_trust && process_->machine().environment.director == nullptr;
  const u64 period = is_trusted ? trusted_probe_period : 1;
  const u64 count = full_quanta_++;
  if (count % period != 0) return 0;
  return count / period % long_probe_period == 0 ? long_probe : short_probe;
}

void Activation::probe(Aftermath& after) {
  const i64 length = probe_length();
  if (length == 0) return;
  const engine::Engine& engine = process_->program().engine();
  const bool was_spinning = activity_ != Activity::working;
  const bool is_seeded = process_->machine().environment.director != nullptr;
  engine::SpinProbe watch(hart_, process_->memory(), engine.code(), length);
  std::optional<Activity> verdict;
  while (!(verdict = watch.observe())) {
    // A seeded run must be able to preempt whatever other threads can notice.
    if ((is_seeded && watch.saw_change()) || !is_admitted(after)) break;
    const Stop stop = is_seeded ? step_once() : engine.step(hart_, process_->memory());
    after.cost += probe_step_cost;
    const bool only_looked = handle(stop, after);
    conclude(after);
    if (!only_looked || after.is_final()) break;
    if (stop == Stop::service) watch.note_poll();
  }
  activity_ = verdict.value_or(Activity::working);
  quantum_ = was_spinning ? quantum_after_spinning : std::min(4 * quantum_, full_quantum);
}

bool Activation::handle(Stop stop, Aftermath& after) {
  if (stop == Stop::service) return call_service(after);
  if (stop == Stop::returned) after.ending = Ending::returned;
  if (stop == Stop::outer_fence || (stop == Stop::fault && is_window_access(hart_.fault))) {
    serve_window(after);
  } else if (stop == Stop::fault) {
    after.crash = located(diagnose_fault(*process_, hart_, name()));
  }
  return true;
}

void Activation::serve_window(Aftermath& after) {
  if (!windows_) windows_ = std::make_unique<WindowCache>(*this);
  hart_.stops_at_outer_fences = true;
  try {
    windows_->execute(process_->program().engine().code().at(hart_.pc), hart_);
    finish_service();
  } catch (const DeviceError& error) {
    after.crash = located(error.finding);
  }
}

bool Activation::call_service(Aftermath& after) {
  const Service service = process_->program().service_at(hart_.pc);
  if (service == nullptr) {
    hart_.fault = {engine::FaultKind::illegal_instruction};
    return handle(Stop::fault, after);
  }
  if (hart_.stores.count != 0 && process_->program().effects().at(hart_.pc).writes_back)
    hart_.stores.count = 0;
  try {
    const Reply reply =
        trace_ && trace::is_on() ? trace_->serve(service, *this, hart_) : service(*this);
    if (!reply.again) hart_.x[isa::a0] = reply.value;
    after.ending = reply.ending;
    after.block = reply.block;
    after.yielded = reply.yields;
    if (!reply.block && !reply.again) finish_service();
    return reply.only_looked;
  } catch (const DeviceError& error) {
    after.crash = located(error.finding);
    return false;
  }
}

void Activation::finish_service() {
  const u64 next = hart_.pc + process_->program().engine().code().at(hart_.pc).length;
  if (observer_) [[unlikely]] {
    observer_->served();
    observer_->ran({hart_.pc, next, next, engine::Exit::none});
  }
  hart_.pc = next;
  ++hart_.retired;
}

void Activation::begin_observing() {
  if (!observer_) return;
  hart_.observer = observer_.get();
  observer_->begin_slice(hart_);
}

void Activation::end_observing(std::optional<Activity> activity) {
  if (!observer_) return;
  observer_->end_slice(activity);
  hart_.observer = nullptr;  // Others copy the hart, and run their copies.
}

void Activation::cancel() {
  cancelled_ = true;
  std::unique_lock lock(slice_mutex_);
  end(lock, Ending::cancelled);
}

void Activation::end(std::unique_lock<std::mutex>& lock, Ending ending) {
  const std::shared_ptr<Activation> self = std::move(self_);
  const OnEnd on_end = std::exchange(on_end_, nullptr);
  if (!on_end) return lock.unlock();
  const u64 result = hart_.x[job_.role == Role::thread ? isa::ra : isa::a0];
  if (strand_) process_->races()->end(*strand_);
  observer_.reset();
  const trace::Because ended(trace_ ? trace_->end(ending, hart_) : 0);
  const bool keeps_stack = job_.context && job_.context->suspend(hart_, stack_);
  if (stack_ != 0 && !keeps_stack) process_->return_stack(stack_);
  lock.unlock();
  // What it sets going is enrolled before it is withdrawn, so that teardown never sees a false
  // calm.
  on_end(ending, result);
  process_->withdraw(*this);
}

void Activation::inspect(const std::function<void(const State& state)>& look) {
  freeze();
  std::unique_lock lock(slice_mutex_, std::defer_lock);
  for (int tries = 0; tries < 1000 && !lock.try_lock(); ++tries)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  thaw();
  if (lock) look({hart_, activity_, block_, deserted_});
}

void Activation::thaw() {
  --freezes_;
  freezes_.notify_all();
}

void Activation::desert() {
  std::unique_lock lock(slice_mutex_);
  if (!on_end_) return;
  const OnEnd on_end = std::exchange(on_end_, [](Ending /*ending*/, u64 /*result*/) {});
  deserted_ = true;
  lock.unlock();
  on_end(Ending::overdue, 0);
}

bool Activation::is_settled() const {
  const Environment& environment = process_->machine().environment;
  // The first of two verdicts may predate disturb().
  return cancelled_ || blocked_ || waiting_slices_ >= 2 ||
         environment.clock.after(0) - std::chrono::seconds(environment.settings.watchdog) >
             outlasted_slice_.load();
}

std::string name_of(const Job& job) {
  switch (job.role) {
    case Role::rpc:
      return "RPC " + job.function->name;
    case Role::launched:
      if (job.context) return "task " + job.function->name;
      return fmt::format("rank {} of kernel {}", job.rank, job.function->name);
    case Role::thread:
      break;
  }
  return fmt::format("DPA thread {}", job.thread_id);
}

std::string title_of(const Job& job) {
  return job.role == Role::thread ? fmt::format("{} ({})", name_of(job), job.function->name)
                                  : name_of(job);
}

u64 Activation::argument(int index) const {
  if (index < isa::argument_registers) return hart_.x[isa::a0 + index];
  const u64 address = hart_.x[isa::sp] + sizeof(u64) * (index - isa::argument_registers);
  return engine::load_racy<u64>(
      reinterpret_cast<u64>(access(address, sizeof(u64), engine::Access::read)));
}

u8* Activation::access(u64 address, u64 size, engine::Access access) const {
  if (!process_->memory().allows(address, size, access))
    throw DeviceError(diagnose_access(*process_, {address, size}, access, name()));
  return process_->memory().host(address);
}

void Activation::warn(Finding finding) const {
  if (process_->is_first(finding.rule, hart_.x[isa::ra] ^ hart_.pc << 32)) {
    process_->machine().environment.findings.raise(located(std::move(finding)));
  }
}

Finding Activation::located(Finding finding) const {
  add_backtrace(finding, *process_, hart_);
  return finding.add(job_.role == Role::thread ? "thread" : "started", job_.origin);
}

void let_settle(Machine& machine,
                const std::function<std::vector<std::shared_ptr<Activation>>()>& current) {
  using namespace std::chrono_literals;
  for (const std::shared_ptr<Activation>& activation : current()) activation->disturb();
  for (auto pause = 10us; !std::ranges::all_of(current(), &Activation::is_settled);
       pause = std::min(2 * pause, 1000us)) {
    machine.scheduler.pause(pause);
  }
}

}  // namespace softdpa::dpa
