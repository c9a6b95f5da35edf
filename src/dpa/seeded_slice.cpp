// An activation's slice in a seeded run. It is interpreted, and as long as the seed says. Where it
// ends matters only next to what other threads can see, so it ends after an access to shared memory
// or to a window, or after a library call.
#include "base/director.h"
#include "dpa/activation.h"

namespace softdpa::dpa {
namespace {

/// A thread's slices grow with its age, so that long computations do not crawl.
constexpr u64 age_per_slice = 16;
constexpr u64 longest_seeded_slice = 64 * KiB;
constexpr u64 longest_search_for_sharing = 128;
constexpr u64 instructions_between_probes = 256;

}  // namespace

void Activation::run_seeded(Director& director, Aftermath& after) {
  Random& random = director.random();
  if (activity_ != engine::Activity::working || hart_.retired >= next_probe_) {
    probe(after);
    next_probe_ = hart_.retired + instructions_between_probes;
    if (after.is_final() || activity_ == engine::Activity::waiting || random.one_in(2)) return;
  }

  const engine::Engine& engine = process_->program().engine();
  const u64 start = hart_.retired;
  const u64 most = std::max(director.temperament().longest_slice, start / age_per_slice);
  const u64 end = start + random.spread(std::min(most, longest_seeded_slice)) - 1;
  for (bool goes_on = true; goes_on && !after.is_final() && !after.yielded && is_admitted(after);) {
    const u64 before = hart_.retired;
    engine::Stop stop = engine::Stop::budget;
    if (before < end && !strand_) {
      i64 budget = after.single_steps ? 1 : static_cast<i64>(end - before);
      stop = engine.run(hart_, process_->memory(), budget);
      director.advance(static_cast<i64>(hart_.retired - before) * Director::instruction_time);
    } else {
      goes_on = before < end || (before < end + longest_search_for_sharing && !is_about_to_share());
      stop = step_once();
    }
    handle(stop, after);
    conclude(after);
    if (stop != engine::Stop::budget && (before >= end || random.one_in(2))) goes_on = false;
  }
  after.cost += static_cast<i64>(hart_.retired - start);
  if (after.yielded) next_probe_ = 0;
}

bool Activation::is_about_to_share() const {
  const isa::Instruction& next = process_->program().engine().code().at(hart_.pc);
  return next.info().accesses_memory() &&
         hart_.x[next.rs1] + next.imm - hart_.stack_low > isa::stack_bytes;
}

engine::Stop Activation::step_once() {
  if (strand_) {
    if (std::optional<Finding> race = process_->races()->observe(*strand_, hart_))
      process_->machine().environment.findings.raise(located(std::move(*race)));
  }
  const engine::Stop stop = process_->program().engine().step(hart_, process_->memory());
  if (strand_) process_->races()->conclude(*strand_);
  if (Director* const director = process_->machine().environment.director)
    director->advance(Director::instruction_time);
  return stop;
}

}  // namespace softdpa::dpa
