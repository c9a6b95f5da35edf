// An activation's slice under a debugger. Services are not called from within translated code, so
// that the thread can be stopped right after any of them.
#include "dpa/activation.h"

namespace softdpa::dpa {
namespace {

constexpr i64 debugged_spinner_quantum = 4 * KiB;
constexpr i64 debugged_step_cost = 32;

}  // namespace

void Activation::run_debugged(Aftermath& after) {
  const engine::Engine& engine = process_->program().engine();
  const i64 quantum = activity_ == engine::Activity::working ? quantum_ : debugged_spinner_quantum;
  while (after.cost < quantum && !after.is_final() && !after.yielded && is_admitted(after)) {
    i64 budget = quantum - after.cost;
    const engine::Stop stop = after.single_steps ? engine.step(hart_, process_->memory())
                                                 : engine.run(hart_, process_->memory(), budget);
    after.cost = quantum - budget + debugged_step_cost;
    handle(stop, after);
    conclude(after);
  }
}

bool Activation::is_admitted(Aftermath& after) {
  if (after.debugger == nullptr) return true;
  const Debugger::Leave leave = after.debugger->admit(*this, hart_);
  after.single_steps = leave == Debugger::Leave::one_instruction;
  after.held_back = leave == Debugger::Leave::none;
  return !after.held_back;
}

void Activation::conclude(Aftermath& after) {
  if (after.debugger == nullptr) return;
  after.debugger->conclude(*this, {hart_, after.block.has_value(), after.ending.has_value()},
                           after.crash);
}

bool Activation::try_hold(const std::function<void(const HeldThread& thread)>& use) {
  const std::unique_lock lock(slice_mutex_, std::try_to_lock);
  if (lock) use({hart_, block_.has_value(), false, !on_end_});
  return lock.owns_lock();
}

}  // namespace softdpa::dpa
