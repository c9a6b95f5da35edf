#include "dpa/local_queue.h"

#include <utility>

#include <fmt/core.h>

namespace softdpa::dpa {

/// Goes on with what was flushed. A counter may call back under the NIC's lock, where no copy can
/// be made, so it only submits this. So does a seeded run: a card works while its poster goes on.
class LocalQueue::Resumption final : public Task {
 public:
  explicit Resumption(std::weak_ptr<LocalQueue> queue) : queue_(std::move(queue)) {}

  Slice run() override {
    if (const std::shared_ptr<LocalQueue> queue = queue_.lock()) {
      const std::lock_guard lock(queue->mutex_);
      queue->advance();
    }
    return {};
  }

 private:
  const std::weak_ptr<LocalQueue> queue_;
};

void LocalQueue::post(LocalOperation operation, bool flush) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  // It is not the poster's fault if the scheduler has not come round to us.
  if (operations_.size() == size_) advance();
  if (operations_.size() == size_) {
    Finding finding{
        Rule::queue_overrun,
        fmt::format("the {} queue of {} operations is full, and is given another", name_, size_)};
    finding.add("counts",
                fmt::format("{} flushed and waiting, {} not flushed", flushed_, size_ - flushed_));
    finding.advice =
        "flush, and wait for completions before posting more; or make the queue larger";
    throw DeviceError(finding.add("started", made_));
  }
  operations_.push_back(std::move(operation));
  unflushed_.add();
  if (!flush) return;
  unflushed_.flush();
  flushed_ = operations_.size();
  if (sleep_ || is_deferred_) return;
  const Director* const director = machine_.environment.director;
  if (director == nullptr || director->temperament().longest_delay == 0) return advance();
  is_deferred_ = true;
  machine_.scheduler.submit(std::make_shared<Resumption>(weak_from_this()));
}

void LocalQueue::close() {
  const std::lock_guard lock(mutex_);
  if (is_deferred_) advance();
  closed_ = true;
  end_sleep();
  unflushed_.report_at_end(machine_.environment.findings);
  operations_.clear();
  flushed_ = 0;
}

void LocalQueue::advance() {
  is_deferred_ = false;
  for (; flushed_ != 0; --flushed_) {
    LocalOperation& operation = operations_.front();
    // A wait is over once its condition has held, even if that no longer does.
    if (const Answer answer = sleep_ ? sleep_->answer.load() : Answer::none;
        answer != Answer::none) {
      if (std::exchange(operation.wait, std::nullopt) && answer == Answer::never)
        failure_ = nic::Syndrome::flushed;
      sleep_.reset();
    }
    if (failure_ == nic::Syndrome::none) {
      if (const std::optional<Block> block = attempt(operation)) return sleep_on(*block);
    }
    end_sleep();
    retire(operation);
    operations_.pop_front();
  }
}

std::optional<Block> LocalQueue::attempt(LocalOperation& operation) {
  if (operation.wait && !operation.wait->condition.holds(operation.wait->counter->value()))
    return operation.wait;
  operation.wait.reset();

  const Copy copy = std::exchange(operation.copy, {});
  if (const nic::Refusal refusal = machine_.mapped.copy(copy)) {
    fail(nic::Syndrome::local_protection,
         fmt::format("a copy of {} bytes from {:#x} to {:#x} failed: {}", copy.length,
                     copy.from.address, copy.to.address, refusal));
    return std::nullopt;
  }

  Mailbox* const recipient = operation.recipient.get();
  if (recipient == nullptr) return std::nullopt;
  if (recipient->is_closed()) {
    fail(nic::Syndrome::remote_operation,
         "a message could not be sent: its consumer is not running");
  } else if (operation.message.length > recipient->max_length()) {
    fail(nic::Syndrome::local_length,
         fmt::format("a message of {} bytes could not be sent: its consumer takes {}",
                     operation.message.length, recipient->max_length()));
  } else {
    return recipient->offer(operation.message);
  }
  return std::nullopt;
}

void LocalQueue::fail(nic::Syndrome syndrome, const std::string& why) {
  failure_ = syndrome;
  Finding finding{Rule::completion_error, why};
  if (!operations_.front().fails_alone) {
    finding.advice =
        fmt::format("later operations of this {} queue fail too, until it is started again", name_);
  }
  machine_.environment.findings.raise(finding.add("started", made_));
}

void LocalQueue::retire(const LocalOperation& operation) {
  const u16 counter = retired_++;
  const bool failed = failure_ != nic::Syndrome::none;
  if (!failed && !operation.reports) return;
  const nic::CqeOpcode opcode = failed ? nic::CqeOpcode::request_error : nic::CqeOpcode::request;
  sink_({.timestamp = failed ? static_cast<u64>(failure_)
                             : static_cast<u64>(machine_.environment.clock.now().count()),
         .wqe_counter = counter,
         .opcode_and_owner = static_cast<u8>(static_cast<u8>(opcode) << 4)});
  if (failed) failure_ = operation.fails_alone ? nic::Syndrome::none : nic::Syndrome::flushed;
}

void LocalQueue::sleep_on(const Block& block) {
  if (sleep_ && sleep_->counter == block.counter) return;
  end_sleep();
  sleep_ = std::make_shared<Sleep>();
  sleep_->counter = block.counter;
  block.counter->when(
      block.condition, this,
      [&machine = machine_, queue = weak_from_this(), own = std::weak_ptr(sleep_)](bool reached) {
        const std::shared_ptr<Sleep> sleep = own.lock();
        if (!sleep) return;
        sleep->answer = reached ? Answer::reached : Answer::never;
        machine.scheduler.submit(std::make_shared<Resumption>(queue));
      });
}

void LocalQueue::end_sleep() {
  if (!sleep_) return;
  const std::shared_ptr<Counter> counter = sleep_->counter;
  sleep_.reset();  // First, so that the counter's last call finds nobody to wake.
  counter->forget(this);
}

void LocalQueue::look(Survey& survey) {
  unflushed_.look(survey);
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  const u64 completed = unflushed_.flushed() - flushed_;
  const auto counts = [&] {
    return fmt::format("{} posted, {} flushed, {} completed", unflushed_.posted(),
                       unflushed_.flushed(), completed);
  };
  const LocalOperation* const stuck = sleep_ ? &operations_.front() : nullptr;
  if (stuck != nullptr && !stuck->wait &&
      survey.persists(this, Rule::receiver_not_ready, completed)) {
    Finding finding{
        Rule::receiver_not_ready,
        fmt::format("a message in the {} queue waits, because its consumer has no receive posted",
                    name_),
        {},
        "post one receive for each message: a task on the host, or doca_dpa_dev_comch_consumer_ack "
        "on the DPA"};
    survey.raise(finding.add("counts", counts())
                     .add("sender", made_)
                     .add("receiver", stuck->recipient->made()));
  }
  if (!survey.draws()) return;
  const std::string doing =
      stuck == nullptr ? ""
      : stuck->wait ? "; it waits for " + stuck->wait->condition.describe(sleep_->counter->value())
                    : "; it waits for its consumer's receive";
  survey.show(Part::queues, fmt::format("{} queue: {}{}", name_, counts(), doing))
      .add("started", made_);
}

LocalQueue::Sink report_to(std::shared_ptr<CompletionContext> completions, u32 user_data) {
  return [completions = std::move(completions), user_data](nic::Cqe entry) {
    entry.user_index = user_data;
    if (completions) completions->push(entry);
  };
}

}  // namespace softdpa::dpa
