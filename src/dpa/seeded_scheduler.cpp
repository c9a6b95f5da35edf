// The part of the scheduler that only seeded runs use.
#include <algorithm>

#include "dpa/scheduler.h"

namespace softdpa::dpa {

bool Scheduler::take_step() {
  Lock lock(mutex_);
  return step(lock, true).value_or(engine::Activity::waiting) < engine::Activity::spinning;
}

Director::Actor::Outlook Scheduler::outlook() {
  using enum engine::Activity;
  const Lock lock(mutex_);
  const bool has_work = !queue(working).empty() || !queue(polling).empty();
  return {queue(spinning).size() + queue(waiting).size(),
          has_work ? Nanoseconds::zero() : Nanoseconds::max()};
}

bool Scheduler::has_unfinished_work() {
  const Lock lock(mutex_);
  return running_ != 0 || !std::ranges::all_of(queues_, &Queue::empty);
}

void Scheduler::set_free() {
  const Lock lock(mutex_);
  is_directed_ = false;
  share_work(0);
}

size_t Scheduler::shuffle(size_t due_rank) {
  Random& random = director_->random();
  if (!random.one_in(director_->temperament().slices_per_switch) && due_rank == 0) {
    // The last in the queue has just run, or has just been woken.
    std::swap(queues_[0].front(), queues_[0].back());
    return 0;
  }
  // A spinner may notice its flag at once, however much work the others have.
  const size_t drawn = random.below(queues_.size());
  const size_t rank = queues_[drawn].empty() ? due_rank : drawn;
  Queue& tasks = queues_[rank];
  if (rank == 0) std::swap(tasks.front(), tasks[random.below(tasks.size())]);
  return rank;
}

}  // namespace softdpa::dpa
