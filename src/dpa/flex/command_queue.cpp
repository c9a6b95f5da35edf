#include "dpa/flex/command_queue.h"

#include "dpa/flex/thread_context.h"

namespace softdpa::dpa {

CommandQueue::CommandQueue(std::shared_ptr<Process> process, std::vector<Worker> workers)
    : process_(std::move(process)), workers_(std::move(workers)), activations_(workers_.size()) {
  for (size_t worker = workers_.size(); worker-- != 0;) idle_.push_back(worker);
}

void CommandQueue::add(Job task) {
  Lock lock(mutex_);
  tasks_.push_back(std::move(task));
  start_tasks(std::move(lock));
}

void CommandQueue::release() {
  Lock lock(mutex_);
  released_ = true;
  start_tasks(std::move(lock));
}

bool CommandQueue::is_empty() const {
  const Lock lock(mutex_);
  return process_->has_crashed() || (tasks_.empty() && idle_.size() == workers_.size());
}

void CommandQueue::close() {
  Lock lock(mutex_);
  tasks_.clear();
  lock.unlock();
  let_settle(process_->machine(), [this] { return running(); });
  for (const std::shared_ptr<Activation>& activation : running()) activation->cancel();
}

void CommandQueue::start_tasks(Lock lock) {
  std::vector<std::shared_ptr<Activation>> started;
  for (; released_ && !tasks_.empty() && !idle_.empty(); tasks_.pop_front(), idle_.pop_back()) {
    const size_t worker = idle_.back();
    Job& job = tasks_.front();
    job.context = workers_[worker].context;
    job.thread_id = job.context->id();
    job.local_storage = workers_[worker].local_storage;
    started.push_back(Activation::create(
        process_, std::move(job),
        [self = shared_from_this(), worker](Ending, u64 /*result*/) { self->on_end(worker); }));
    activations_[worker] = started.back();
  }
  lock.unlock();
  for (std::shared_ptr<Activation>& activation : started)
    process_->machine().scheduler.submit(std::move(activation));
}

void CommandQueue::on_end(size_t worker) {
  Lock lock(mutex_);
  activations_[worker].reset();
  idle_.push_back(worker);
  if (process_->has_crashed()) tasks_.clear();
  start_tasks(std::move(lock));
}

std::vector<std::shared_ptr<Activation>> CommandQueue::running() const {
  std::vector<std::shared_ptr<Activation>> all;
  const Lock lock(mutex_);
  for (const std::weak_ptr<Activation>& each : activations_) {
    if (std::shared_ptr<Activation> activation = each.lock()) all.push_back(std::move(activation));
  }
  return all;
}

}  // namespace softdpa::dpa
