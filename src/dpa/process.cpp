#include "dpa/process.h"

#include <softdpa/app.h>

#include <algorithm>

#include "dpa/activation.h"
#include "dpa/flex/state.h"

namespace softdpa::dpa {

std::shared_ptr<Process> Process::create(Machine& machine, const isa::Image& image, Output output,
                                         const ApiWords& words) {
  std::shared_ptr<Process> process(new Process(machine, image, std::move(output), words));
  machine.processes.insert(process);
  if (machine.supervisor != nullptr) machine.supervisor->started(process, image.app_name);
  return process;
}

Process::Process(Machine& machine, const isa::Image& image, Output output, const ApiWords& words)
    : machine_(machine),
      program_(image, machine),
      output_(std::move(output)),
      memory_(program_.elf()),
      heap_(memory_, machine.environment.settings.heap_size, machine.next_process++),
      objects_(machine),
      flex_(std::make_unique<FlexState>()),
      words_(words),
      roster_(*this, image.app_name) {
  observer_ = observe_with(machine.instruments, *this, image.app_name);
}

Process::~Process() = default;

void Process::crash(Finding finding, const Activation* culprit) {
  finding.fatal = true;
  // A second thread that crashes waits here, so that nobody learns of the crash before its report
  // is out.
  std::call_once(first_crash_, [&] {
    if (Debugger* const attached = debugger()) attached->before_end(&finding);
    const std::vector<std::shared_ptr<Activation>> frozen = activations();
    for (const std::shared_ptr<Activation>& activation : frozen) activation->freeze();
    if (machine_.supervisor != nullptr) machine_.supervisor->crashed(*this, culprit, finding);
    machine_.environment.findings.raise(finding);
    flex_->fate.seal(finding);
    crashed_.store(true, std::memory_order_release);
    for (const std::shared_ptr<Activation>& activation : frozen) activation->thaw();
  });
  close();
  give_up_waits();
  abandon_counters();
}

void Process::finish() {
  std::call_once(first_crash_, [&] {
    flex_->fate.seal(std::nullopt);
    crashed_.store(true, std::memory_order_release);
  });
}

void Process::abandon_counters() {
  const std::vector<std::shared_ptr<Process>> processes = machine_.processes.all();
  for (const std::shared_ptr<Counter>& counter : counters_.all()) {
    const bool has_other_user =
        std::ranges::any_of(processes, [&](const std::shared_ptr<Process>& other) {
          return !other->has_crashed() && other->counters_.contains(counter);
        });
    if (!has_other_user)
      counter->abandon("a DPA context that uses this sync event had a fatal error");
  }
}

void Process::halt() {
  halting_ = true;
  let_settle(machine_, [this] { return activations(); });
  if (Debugger* const attached = debugger()) attached->before_end(nullptr);
  close();
  give_up_waits();
  objects_.clear();
  roster_.announce_end();
}

void Process::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  lock.unlock();
  for (const std::shared_ptr<Activation>& activation : activations()) activation->cancel();
}

void Process::attach(const std::shared_ptr<Counter>& counter) {
  counters_.insert(counter);
  counter->revive();
  if (has_crashed()) abandon_counters();
}

void Process::give_up_waits() {
  for (const std::shared_ptr<Counter>& counter : counters_.all()) counter->forget(this);
}

void Process::count_threads(int change, u32 ranks) {
  const u32 total = (threads_ += change) + ranks;
  if (change < 0 || total <= card::max_eus || !is_first(Rule::thread_limit, 0)) return;
  Finding finding{Rule::thread_limit, fmt::format("the {} now has {} threads, and a card allows {}",
                                                  words_.process, total, card::max_eus)};
  finding.advice =
      "start fewer threads, or launch fewer ranks; a card does not check this, and misbehaves";
  machine_.environment.findings.raise(finding.add("at", current_host_call()));
}

bool Process::is_first(Rule rule, u64 pc) {
  const std::lock_guard lock(mutex_);
  return seen_.emplace(rule, pc).second;
}

bool Process::enrol(Activation& activation) {
  if (halting_ && activation.job().role == Role::thread) return false;
  const std::lock_guard lock(mutex_);
  if (closed_) return false;
  activations_.push_back(&activation);
  activation.place_in_process = activations_.size() - 1;
  return true;
}

void Process::withdraw(Activation& activation) {
  const std::lock_guard lock(mutex_);
  const size_t place = activation.place_in_process;
  if (place >= activations_.size() || activations_[place] != &activation) return;
  activations_[place] = activations_.back();
  activations_[place]->place_in_process = place;
  activations_.pop_back();
}

std::vector<std::shared_ptr<Activation>> Process::activations() {
  std::vector<std::shared_ptr<Activation>> all;
  const std::lock_guard lock(mutex_);
  all.reserve(activations_.size());
  for (Activation* const activation : activations_) {
    if (std::shared_ptr<Activation> alive = activation->weak_from_this().lock())
      all.push_back(std::move(alive));
  }
  return all;
}

u64 Process::take_stack() {
  std::unique_lock lock(mutex_);
  if (spare_stacks_.empty()) {
    lock.unlock();
    return heap_
        .allocate(align_up(isa::stack_bytes, 16) + SOFTDPA_MAX_ARGUMENT_BYTES,
                  Allocation::Use::stack)
        .value_or(0);
  }
  const u64 stack = spare_stacks_.back();
  spare_stacks_.pop_back();
  return stack;
}

void Process::return_stack(u64 stack) {
  const std::lock_guard lock(mutex_);
  spare_stacks_.push_back(stack);
}

}  // namespace softdpa::dpa
